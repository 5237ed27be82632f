# The extension module, and the command that the wheel carries with it.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

# The stable ABI is used only where the wheel is asked to have it.
nanobind_add_module(_native STABLE_ABI module.cpp errors.cpp results.cpp)
target_link_libraries(_native PRIVATE lockstep_core)
# The engine's symbols stay inside, where no other module's copy of a template can replace them.
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL LINKER:-Bsymbolic)
target_include_directories(_native PRIVATE ${PROJECT_SOURCE_DIR})

install(TARGETS _native DESTINATION lockstep COMPONENT python)
# Beside the module, the command finds NVRTC in the same way. python/lockstep_command.py starts it.
install(TARGETS lockstep_cli DESTINATION lockstep COMPONENT python)
install(FILES lockstep_command.py DESTINATION . COMPONENT python)
if(LOCKSTEP_NOTICES)  # a folder with the licences of what is linked in
  install(DIRECTORY ${LOCKSTEP_NOTICES}/ DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled COMPONENT python)
  file(GLOB_RECURSE nanobind_licence ${nanobind_ROOT}/../../nanobind-*.dist-info/LICENSE)
  install(FILES ${nanobind_licence} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/bundled/nanobind COMPONENT python)
endif()
