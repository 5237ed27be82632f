find_package(GTest REQUIRED)
find_program(LOCKSTEP_PYTEST NAMES pytest-3 pytest)  # without it, that test fails

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/tests/(driver|fuzz|install)/")
if(NOT LOCKSTEP_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "/cuda/")
endif()
lockstep_instruction_sets(sources)

add_executable(lockstep_tests ${sources})
lockstep_unite_folders(lockstep_tests calibration+exercise+exposure checkpoint+cuda+run+support currencies+market+trade
  greeks+program instruments+morning+script)
target_link_libraries(lockstep_tests PRIVATE lockstep_core lockstep_internals GTest::gtest_main GTest::gmock ${CMAKE_DL_LIBS})
target_compile_definitions(lockstep_tests PRIVATE
  LOCKSTEP_SOURCE_DIR="${PROJECT_SOURCE_DIR}" LOCKSTEP_COMPILER="${CMAKE_CXX_COMPILER}")
# The engine does the work, so a light optimisation of the tests themselves is enough, and builds faster.
target_compile_options(lockstep_tests PRIVATE -O1)

# Without LOCKSTEP_FUZZ (see scripts/fuzz) the fuzz targets are only compiled.
foreach(target job script)
  if(LOCKSTEP_FUZZ)
    add_executable(fuzz_${target} fuzz/${target}.cpp)
    target_link_options(fuzz_${target} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${target} OBJECT fuzz/${target}.cpp)
  endif()
  target_link_libraries(fuzz_${target} PRIVATE lockstep_core lockstep_internals)
endforeach()

# It stands in for NVIDIA's driver in the tests of the command that put its folder in LD_LIBRARY_PATH.
if(LOCKSTEP_HAS_CUDA)
  add_library(fake_driver SHARED driver/fake_driver.cpp)
  target_link_libraries(fake_driver PRIVATE lockstep_internals)
  set_target_properties(fake_driver PROPERTIES
    OUTPUT_NAME cuda SOVERSION 1 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fake-driver)
endif()

include(GoogleTest)
gtest_discover_tests(lockstep_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
add_test(NAME command_line COMMAND ${LOCKSTEP_PYTEST} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/cli)
set_tests_properties(command_line PROPERTIES
  ENVIRONMENT "LOCKSTEP=$<TARGET_FILE:lockstep_cli>;LOCKSTEP_LIBRARY=$<TARGET_FILE:lockstep_core>:$<TARGET_FILE:lockstep_rng>")

add_test(NAME source COMMAND ${LOCKSTEP_PYTEST} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/source)
set_tests_properties(source PROPERTIES ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER}")

add_test(NAME install COMMAND ${LOCKSTEP_PYTEST} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/install)
set_tests_properties(install PROPERTIES
  ENVIRONMENT "LOCKSTEP=$<TARGET_FILE:lockstep_cli>;LOCKSTEP_BUILD=${PROJECT_BINARY_DIR};CXX=${CMAKE_CXX_COMPILER}")

# With this build's compiler and launcher, ccache has the engine's objects already.
add_test(NAME python COMMAND ${PROJECT_SOURCE_DIR}/scripts/test-python)
set_tests_properties(python PROPERTIES
  ENVIRONMENT "CXX=${CMAKE_CXX_COMPILER};CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER}")

# The long ones start first, so that no core waits for them at the end.
set_tests_properties(command_line install python PROPERTIES COST 60)
