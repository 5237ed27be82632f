# Finds the libraries. scripts/setup.sh names their Debian and Ubuntu packages.
find_package(Threads REQUIRED)
find_package(Boost 1.74 CONFIG REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 REQUIRED NO_MODULE)
find_package(fmt REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_package(yaml-cpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp)  # its name before 0.8
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

set(LOCKSTEP_HAS_CUDA OFF)
if(LOCKSTEP_CUDA)
  find_package(CUDAToolkit 12 QUIET)
  set(LOCKSTEP_HAS_CUDA ${CUDAToolkit_FOUND})
endif()
if(LOCKSTEP_HAS_CUDA)
  message(STATUS "Lockstep: GPU backend with CUDA ${CUDAToolkit_VERSION}")
  # NVRTC is loaded by name at run time, and found through the programs' run path.
  get_filename_component(nvrtc_folder "${CUDA_nvrtc_LIBRARY}" DIRECTORY)
  list(APPEND CMAKE_BUILD_RPATH ${nvrtc_folder})
else()
  message(STATUS "Lockstep: CPU only")
endif()

# The engine compiles its kernels at run time. Only the examples and the benchmarks need nvcc.
if(LOCKSTEP_HAS_CUDA AND (LOCKSTEP_BENCHMARKS OR LOCKSTEP_TESTS))
  set(CMAKE_CUDA_STANDARD 17)  # CMake knows nvcc's flag for C++20 only from 3.25.2
  if(NOT CMAKE_CUDA_COMPILER)
    set(CMAKE_CUDA_COMPILER ${CUDAToolkit_NVCC_EXECUTABLE})
  endif()
  if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
    set(CMAKE_CUDA_ARCHITECTURES 75-virtual 90-real)
  endif()
  enable_language(CUDA)
endif()
