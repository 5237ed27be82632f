# Each instruction set is one file, named *_avx2.cpp or *_avx512.cpp, built with its own flags and reached only through
# a table of functions. On other processors those files leave the list.
function(lockstep_instruction_sets list_name)
  foreach(file IN LISTS ${list_name})
    if(file MATCHES "_avx2.cpp$")
      set_source_files_properties(${file} PROPERTIES COMPILE_OPTIONS "-mavx2;-mfma")
    elseif(file MATCHES "_avx512.cpp$")
      set_source_files_properties(${file} PROPERTIES
        COMPILE_OPTIONS "-mavx512f;-mavx512dq;-mavx512vl;-mfma;-mprefer-vector-width=512;-Wno-uninitialized")
    endif()
  endforeach()
  if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(FILTER ${list_name} EXCLUDE REGEX "_avx(2|512).cpp$")
    set(${list_name} ${${list_name}} PARENT_SCOPE)
  endif()
endfunction()
