find_package(GTest REQUIRED)
find_program(LOCKSTEP_PYTEST NAMES pytest-3 pytest)  # without it, that test fails

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/fuzz/")
if(NOT LOCKSTEP_HAS_CUDA)
  list(FILTER sources EXCLUDE REGEX "/cuda/")
endif()
lockstep_instruction_sets(sources)

add_executable(lockstep_tests ${sources})
target_link_libraries(lockstep_tests PRIVATE lockstep lockstep_internals GTest::gtest_main GTest::gmock ${CMAKE_DL_LIBS})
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
  target_link_libraries(fuzz_${target} PRIVATE lockstep lockstep_internals)
endforeach()

include(GoogleTest)
gtest_discover_tests(lockstep_tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES)
add_test(NAME command_line COMMAND ${LOCKSTEP_PYTEST} -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/cli)
set_tests_properties(command_line PROPERTIES
  ENVIRONMENT "LOCKSTEP=$<TARGET_FILE:lockstep_cli>;LOCKSTEP_LIBRARY=$<TARGET_FILE:lockstep>:$<TARGET_FILE:lockstep_rng>")
