# The extension module, and the command that the wheel carries with it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

nanobind_add_module(_native module.cpp errors.cpp)
target_link_libraries(_native PRIVATE lockstep_core)
# The engine's symbols stay inside, where no other module's copy of a template can replace them.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR})

install(TARGETS _native DESTINATION lockstep COMPONENT python)
install(TARGETS lockstep_cli DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
