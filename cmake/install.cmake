# Installs the libraries, their headers, and what CMake and pkg-config need to find them. It can all be moved afterwards.
include(CMakePackageConfigHelpers)

if(LOCKSTEP_COMMAND)
  install(TARGETS lockstep_cli)
endif()
if(TARGET lockstep_mpi)
  install(TARGETS lockstep_mpi)
endif()

install(TARGETS lockstep EXPORT lockstep INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/lockstep TYPE INCLUDE)

# The generators' headers are included as rng/... and numerics/..., names too common for a shared include folder.
set(rng_headers ${CMAKE_INSTALL_INCLUDEDIR}/lockstep-rng)
set_target_properties(lockstep_rng PROPERTIES EXPORT_NAME rng)
install(TARGETS lockstep_rng EXPORT lockstep INCLUDES DESTINATION ${rng_headers})
install(DIRECTORY rng numerics DESTINATION ${rng_headers} FILES_MATCHING PATTERN *.hpp PATTERN *.cuh PATTERN exact_sum.hpp EXCLUDE)

set(cmake_files ${CMAKE_INSTALL_LIBDIR}/cmake/lockstep)
install(EXPORT lockstep NAMESPACE lockstep:: FILE lockstep-targets.cmake DESTINATION ${cmake_files})
write_basic_package_version_file(lockstep-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/lockstep-config.cmake ${PROJECT_BINARY_DIR}/lockstep-config-version.cmake DESTINATION ${cmake_files})

file(RELATIVE_PATH libraries_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/lockstep.pc.in lockstep.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/lockstep.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(FILES LICENSE README.md DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/lockstep)
install(DIRECTORY configs docs examples DESTINATION ${CMAKE_INSTALL_DATAROOTDIR}/doc/lockstep)
