# Writes OUTPUT, a source file that holds the report's page: ROOT/page.html with its style and its SCRIPTS put in.
cmake_minimum_required(VERSION 3.22)
file(READ ${ROOT}/page.html page)
file(READ ${ROOT}/page.css style)
set(scripts "")
foreach(script IN LISTS SCRIPTS)
  file(READ ${ROOT}/${script} text)
  string(APPEND scripts "${text}")
endforeach()
string(REPLACE "@style@" "${style}" page "${page}")
string(REPLACE "@scripts@" "${scripts}" page "${page}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace lockstep {
std::string_view blank_page() { return R\"page(${page})page\"; }
}
")
