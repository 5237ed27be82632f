# Where the programs and the library look for shared libraries, and so for NVRTC, which is loaded by name.

# Otherwise CMake pads the run path with empty entries, to rewrite on installation, and those mean the current folder.
set(CMAKE_BUILD_WITH_INSTALL_RPATH ON)

if(SKBUILD)  # NVIDIA's Python packages for CUDA 13 and 12, beside ours
  list(APPEND CMAKE_INSTALL_RPATH $ORIGIN/../nvidia/cu13/lib $ORIGIN/../nvidia/cuda_nvrtc/lib)
endif()
if(NOT LOCKSTEP_PORTABLE)
  set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)
  if(LOCKSTEP_HAS_CUDA AND CUDA_nvrtc_LIBRARY)
    get_filename_component(nvrtc_folder "${CUDA_nvrtc_LIBRARY}" DIRECTORY)
    list(APPEND CMAKE_INSTALL_RPATH ${nvrtc_folder})
  endif()
endif()
