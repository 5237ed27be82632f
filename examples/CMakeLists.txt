add_executable(rng_host rng_host.cpp)
target_link_libraries(rng_host PRIVATE lockstep::rng)

if(LOCKSTEP_HAS_CUDA)
  add_executable(rng_kernel rng_kernel.cu)
  target_link_libraries(rng_kernel PRIVATE lockstep::rng)
endif()
