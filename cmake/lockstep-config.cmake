# What find_package(lockstep) reads. It defines lockstep::lockstep and lockstep::rng, which need no other package.
include(${CMAKE_CURRENT_LIST_DIR}/lockstep-targets.cmake)
