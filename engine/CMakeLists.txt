# The engine is compiled once. The project's own programs link the archive, and everyone else the shared library.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS ../numerics/*.cpp ../models/*.cpp *.cpp)

# Planning, writing and caching kernels need no toolkit. The rest of cuda/ does, and absent.cpp stands in for it.
file(GLOB_RECURSE needs_cuda CONFIGURE_DEPENDS cuda/*.cpp)
list(FILTER needs_cuda EXCLUDE REGEX "/(source[^/]*|convoys|kernel_cache|rates|absent)\\.cpp$")
if(LOCKSTEP_HAS_CUDA)
  list(REMOVE_ITEM sources ${CMAKE_CURRENT_SOURCE_DIR}/cuda/absent.cpp)
else()
  list(REMOVE_ITEM sources ${needs_cuda})
endif()
lockstep_instruction_sets(sources)
set_source_files_properties(api/c_interface.cpp page/page.cpp
  PROPERTIES COMPILE_DEFINITIONS LOCKSTEP_VERSION="${PROJECT_VERSION}")

add_library(lockstep_core STATIC ${sources})
lockstep_unite_folders(lockstep_core api+base+document+read book+trade exercise+exposure+run page+write plan+program)
target_compile_features(lockstep_core PUBLIC cxx_std_20)
target_include_directories(lockstep_core PUBLIC ${PROJECT_SOURCE_DIR}/include)
target_link_libraries(lockstep_core PRIVATE
  lockstep_internals Eigen3::Eigen nlohmann_json::nlohmann_json OpenSSL::Crypto yaml-cpp::yaml-cpp ${CMAKE_DL_LIBS})

# The report's page. Its scripts share one scope, and run in this order.
set(page_scripts
  text.js elements.js axes.js charts.js paths.js heat_map.js greeks.js scenarios.js summary.js exposure.js
  trades.js fits.js run.js main.js)
file(GLOB page_files CONFIGURE_DEPENDS page/web/*)
set(embed_page ${PROJECT_SOURCE_DIR}/cmake/embed_page.cmake)
add_custom_command(OUTPUT embedded_page.cpp DEPENDS ${embed_page} ${page_files} VERBATIM
  COMMAND ${CMAKE_COMMAND} -DROOT=${CMAKE_CURRENT_SOURCE_DIR}/page/web "-DSCRIPTS=${page_scripts}"
          -DOUTPUT=embedded_page.cpp -P ${embed_page})
target_sources(lockstep_core PRIVATE embedded_page.cpp)

if(LOCKSTEP_HAS_CUDA)
  # Every header that a kernel can reach.
  file(GLOB kernel_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    ../numerics/*.hpp ../rng/*.hpp ../rng/*.cuh ../models/*.hpp ../models/*/*.hpp cuda/kernel/*
    plan/panel_layout.hpp plan/regression.hpp plan/sweep_layout.hpp plan/tally.hpp program/operation.hpp)
  list(TRANSFORM kernel_headers PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE kernel_header_files)
  set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake)
  add_custom_command(OUTPUT embedded_headers.cpp DEPENDS ${embed} ${kernel_header_files} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DHEADERS=${kernel_headers}" -DOUTPUT=embedded_headers.cpp
            -P ${embed})
  target_sources(lockstep_core PRIVATE embedded_headers.cpp)
endif()

# A linker keeps any one copy of an inline function or a template, so a host's copy, built with other flags, could
# replace ours. Here every call is bound inside the library, and only Lockstep's own names are visible.
add_library(lockstep SHARED $<TARGET_OBJECTS:lockstep_core>)
add_library(lockstep::lockstep ALIAS lockstep)
set(exports ${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_target_properties(lockstep PROPERTIES
  VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} LINK_DEPENDS ${exports})
target_link_options(lockstep PRIVATE LINKER:--version-script=${exports} LINKER:-Bsymbolic)
target_link_libraries(lockstep PRIVATE lockstep_core)
target_compile_features(lockstep INTERFACE cxx_std_20)
target_include_directories(lockstep INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
