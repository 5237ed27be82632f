cmake_minimum_required(VERSION 3.22)
project(lockstep VERSION 0.1.0 LANGUAGES CXX)

option(LOCKSTEP_CUDA "Build the GPU backend if the CUDA Toolkit is found" ON)
option(LOCKSTEP_TESTS "Build the tests (needs GoogleTest)" OFF)
option(LOCKSTEP_BENCHMARKS "Build the benchmarks (needs Google Benchmark)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

include(cmake/dependencies.cmake)

# For everything that includes the engine's own headers. The same bits depend on the floating-point flags.
add_library(lockstep_internals INTERFACE)
target_include_directories(lockstep_internals INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(lockstep_internals INTERFACE
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-ffp-contract=off;-fno-math-errno;-Wall;-Wextra>"
  "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false;-Xcompiler=-ffp-contract=off>")
target_link_libraries(lockstep_internals INTERFACE fmt::fmt Boost::headers Threads::Threads)

add_subdirectory(engine)
add_subdirectory(cli)
if(LOCKSTEP_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(LOCKSTEP_BENCHMARKS)
  add_subdirectory(bench)
endif()
