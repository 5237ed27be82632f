file(GLOB sources CONFIGURE_DEPENDS
  ../numerics/*.cpp ../models/*.cpp
  *.cpp cpu/*.cpp instruments/*.cpp job/*.cpp plan/*.cpp program/*.cpp read/*.cpp report/*.cpp script/*.cpp
  cuda/source.cpp)

lockstep_instruction_sets(sources)

add_library(lockstep STATIC ${sources})
add_library(lockstep::lockstep ALIAS lockstep)
target_compile_features(lockstep PUBLIC cxx_std_20)
target_include_directories(lockstep PUBLIC include)
target_link_libraries(lockstep PRIVATE
  lockstep_internals Eigen3::Eigen nlohmann_json::nlohmann_json OpenSSL::Crypto yaml-cpp::yaml-cpp)

if(LOCKSTEP_HAS_CUDA)
  # Every header that a kernel can reach.
  file(GLOB kernel_headers CONFIGURE_DEPENDS RELATIVE ${PROJECT_SOURCE_DIR}
    ../numerics/*.hpp ../rng/*.hpp ../models/*.hpp cuda/kernel/* plan/tally.hpp program/operation.hpp)
  list(TRANSFORM kernel_headers PREPEND ${PROJECT_SOURCE_DIR}/ OUTPUT_VARIABLE kernel_header_files)
  set(embed ${PROJECT_SOURCE_DIR}/cmake/embed_headers.cmake)
  add_custom_command(OUTPUT embedded_headers.cpp DEPENDS ${embed} ${kernel_header_files} VERBATIM
    COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} "-DHEADERS=${kernel_headers}" -DOUTPUT=embedded_headers.cpp
            -P ${embed})
  target_sources(lockstep PRIVATE
    cuda/backend.cpp cuda/compiler.cpp cuda/launch_twisters.cpp cuda/launcher.cpp cuda/libraries.cpp
    embedded_headers.cpp)
  target_link_libraries(lockstep PRIVATE ${CMAKE_DL_LIBS})
else()
  target_sources(lockstep PRIVATE cuda/absent.cpp)
endif()
