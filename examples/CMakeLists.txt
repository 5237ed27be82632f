# The examples. This folder also builds on its own, against an installed Lockstep.
cmake_minimum_required(VERSION 3.22)
project(lockstep_examples LANGUAGES C CXX)

if(PROJECT_IS_TOP_LEVEL)
  find_package(lockstep 0.1 REQUIRED)
endif()
set(CMAKE_BUILD_WITH_INSTALL_RPATH OFF)  # they are never installed, and need the library where it is

add_executable(price_cpp price.cpp)
target_link_libraries(price_cpp PRIVATE lockstep::lockstep)

add_executable(price_c price.c)
target_link_libraries(price_c PRIVATE lockstep::lockstep)

add_executable(rng_host rng_host.cpp)
target_link_libraries(rng_host PRIVATE lockstep::rng)

if(CMAKE_CUDA_COMPILER_LOADED)
  add_executable(rng_kernel rng_kernel.cu)
  target_link_libraries(rng_kernel PRIVATE lockstep::rng)
endif()
