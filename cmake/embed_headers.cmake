# Writes OUTPUT, a source file that holds the text of HEADERS (paths from ROOT), for NVRTC to include.
set(entries "")
foreach(header IN LISTS HEADERS)
  file(READ ${ROOT}/${header} text)
  string(APPEND entries "{\"${header}\", R\"header(${text})header\"},\n")
endforeach()
file(WRITE ${OUTPUT} "#include \"engine/cuda/compiler.hpp\"
std::span<const lockstep::EmbeddedHeader> lockstep::embedded_headers() {
static constexpr EmbeddedHeader headers[] = {\n${entries}};
return headers;
}
")
