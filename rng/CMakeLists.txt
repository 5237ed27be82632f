# The generators stand alone: they need numerics/'s headers and, to build, Boost.Random's table of Sobol numbers.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(lockstep_rng STATIC ${sources})
add_library(lockstep::rng ALIAS lockstep_rng)
target_link_libraries(lockstep_rng PRIVATE $<BUILD_INTERFACE:Boost::headers>)
target_compile_features(lockstep_rng PUBLIC cxx_std_17)
target_include_directories(lockstep_rng PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
# The same bits need these wherever the headers are compiled.
target_compile_options(lockstep_rng PUBLIC
  "$<$<COMPILE_LANGUAGE:CXX>:-fno-fast-math;-ffp-contract=off;-fno-math-errno>" "$<$<COMPILE_LANGUAGE:CUDA>:-fmad=false>")

add_executable(find_mt2203 EXCLUDE_FROM_ALL ../scripts/tables/mt2203.cpp)
target_link_libraries(find_mt2203 PRIVATE lockstep_rng)
