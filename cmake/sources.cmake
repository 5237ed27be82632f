# How source files become units of compilation.

# Each instruction set is one file, named like *_avx2.cpp, built with its own flags and reached only through a table
# of functions. Those of other processors leave the list.
function(lockstep_instruction_sets list_name)
  foreach(file IN LISTS ${list_name})
    if(file MATCHES "_avx2.cpp$")
      set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
    elseif(file MATCHES "_avx512.cpp$")
      set_source_files_properties(${file} PROPERTIES
        COMPILE_OPTIONS "-mavx512f;-mavx512dq;-mavx512vl;-mfma;-mprefer-vector-width=512;-Wno-uninitialized")
    endif()
    if(NOT LOCKSTEP_UNITY AND file MATCHES "_avx(2|512).cpp$")
      # All their code is inlined by force, and compiles faster when it is optimised.
      set_property(SOURCE ${file} APPEND PROPERTY COMPILE_OPTIONS -O3)
    endif()
  endforeach()
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(FILTER ${list_name} EXCLUDE REGEX "_avx(2|512).cpp$")
  endif()
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64")
    list(FILTER ${list_name} EXCLUDE REGEX "_neon.cpp$")
  endif()
  set(${list_name} ${${list_name}} PARENT_SCOPE)
endfunction()

# Parsing headers is most of the time that a file takes. Instruction sets stay apart, as do files with their own flags.
# Further arguments, like book+trade, make one unit of several small folders.
function(lockstep_unite_folders target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${LOCKSTEP_UNITY} UNITY_BUILD_MODE GROUP)
  get_target_property(files ${target} SOURCES)
  list(FILTER files EXCLUDE REGEX "_(scalar|avx2|avx512|neon).cpp$")
  foreach(file IN LISTS files)
    cmake_path(ABSOLUTE_PATH file NORMALIZE)
    cmake_path(RELATIVE_PATH file BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE place)
    if(place MATCHES "^(models)/" OR place MATCHES "([a-z_]+)/[^/]+$")  # the models' own folders are small
      set(unit ${CMAKE_MATCH_1})
      foreach(folders IN LISTS ARGN)
        if(folders MATCHES "(^|\\+)${unit}(\\+|$)")
          string(REPLACE "+" "_" unit ${folders})
        endif()
      endforeach()
      set_source_files_properties(${file} PROPERTIES UNITY_GROUP ${unit})
    endif()
  endforeach()
endfunction()
