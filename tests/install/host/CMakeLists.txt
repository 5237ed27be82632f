# A host that does what it can to change the engine's bits. It takes Lockstep from LOCKSTEP_URL, or else as installed.
cmake_minimum_required(VERSION 3.22)
project(host LANGUAGES CXX)

string(APPEND CMAKE_CXX_FLAGS " -Ofast -ffast-math -march=native")
set(CMAKE_CXX_VISIBILITY_PRESET hidden)

if(LOCKSTEP_URL)
  include(FetchContent)
  FetchContent_Declare(lockstep GIT_REPOSITORY ${LOCKSTEP_URL} GIT_TAG ${LOCKSTEP_COMMIT})
  FetchContent_MakeAvailable(lockstep)
else()
  find_package(lockstep REQUIRED)
endif()
find_package(Eigen3 REQUIRED NO_MODULE)

add_executable(host host.cpp)
set_target_properties(host PROPERTIES ENABLE_EXPORTS ON CXX_VISIBILITY_PRESET default)
target_link_libraries(host PRIVATE lockstep::lockstep Eigen3::Eigen)
