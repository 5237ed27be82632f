find_package(benchmark REQUIRED)

add_executable(lockstep_bench pricing.cpp boost_peer.cpp)
target_link_libraries(lockstep_bench PRIVATE lockstep fmt::fmt Boost::headers benchmark::benchmark_main)
target_include_directories(lockstep_bench PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(lockstep_bench PRIVATE LOCKSTEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The peers get what their authors would give them: this machine's instructions, and fused multiply-adds.
set_source_files_properties(boost_peer.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")

# Static where it can be, so that the program runs on machines without it.
find_library(LOCKSTEP_QUANTLIB NAMES libQuantLib.a QuantLib)
find_package(OpenMP QUIET)  # Debian builds QuantLib with it
if(LOCKSTEP_QUANTLIB AND OpenMP_FOUND)
  target_sources(lockstep_bench PRIVATE quantlib_peer.cpp)
  target_link_libraries(lockstep_bench PRIVATE ${LOCKSTEP_QUANTLIB} OpenMP::OpenMP_CXX)
endif()

if(LOCKSTEP_HAS_CUDA)
  # A target of its own in C++17, since CMake knows nvcc's flag for C++20 only from 3.25.2.
  add_library(curand_peer OBJECT curand_peer.cu)
  target_include_directories(curand_peer PRIVATE ${PROJECT_SOURCE_DIR})
  set_target_properties(curand_peer PROPERTIES CUDA_STANDARD 17)
  target_link_libraries(lockstep_bench PRIVATE curand_peer)
endif()
