find_package(benchmark REQUIRED)

add_executable(lockstep_bench pricing.cpp embedding.cpp risk.cpp desk_book.cpp morning.cpp exposure.cpp precision.cpp calibration.cpp
  boost_peer.cpp generators.cpp generator_peers.cpp)
lockstep_unite_folders(lockstep_bench)
add_dependencies(lockstep_bench lockstep_cli)  # some benchmarks time the commands
if(TARGET lockstep_mpi)
  add_dependencies(lockstep_bench lockstep_mpi)
endif()
target_link_libraries(lockstep_bench PRIVATE lockstep_core lockstep_internals benchmark::benchmark_main)
target_compile_definitions(lockstep_bench PRIVATE LOCKSTEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
# The peers get what their authors would give them: this machine's instructions, and fused multiply-adds.
set_source_files_properties(boost_peer.cpp generator_peers.cpp PROPERTIES COMPILE_OPTIONS "-march=native;-ffp-contract=fast")

# These two are optional, and static where they can be, so that the program runs on machines without them.
find_library(LOCKSTEP_QUANTLIB NAMES libQuantLib.a QuantLib)
find_package(OpenMP QUIET COMPONENTS CXX)  # Debian builds QuantLib with it
if(LOCKSTEP_QUANTLIB AND OpenMP_CXX_FOUND)
  target_sources(lockstep_bench PRIVATE quantlib_peer.cpp quantlib_fits.cpp)
  target_link_libraries(lockstep_bench PRIVATE ${LOCKSTEP_QUANTLIB} OpenMP::OpenMP_CXX)
endif()
find_library(LOCKSTEP_GSL NAMES libgsl.a gsl)
if(LOCKSTEP_GSL)
  target_compile_definitions(lockstep_bench PRIVATE LOCKSTEP_HAS_GSL)
  target_link_libraries(lockstep_bench PRIVATE ${LOCKSTEP_GSL})
endif()

if(LOCKSTEP_HAS_CUDA)
  # Apart from ours, so that they keep nvcc's own floating-point flags.
  add_library(curand_peers OBJECT curand_peer.cu curand_generators.cu)
  target_include_directories(curand_peers PRIVATE ${PROJECT_SOURCE_DIR})
  add_library(gpu_generators OBJECT gpu_generators.cu limits.cu)
  target_link_libraries(gpu_generators PRIVATE lockstep::rng)
  target_link_libraries(lockstep_bench PRIVATE curand_peers gpu_generators CUDA::curand)
endif()
