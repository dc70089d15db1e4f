# Lists the system calls in the target's kernel headers, as lines of SYSTEM_CALL(name).
function(list_system_calls target)
  separate_arguments(flags UNIX_COMMAND "${CMAKE_C_FLAGS}")
  if(CMAKE_C_COMPILER_TARGET)
    list(APPEND flags --target=${CMAKE_C_COMPILER_TARGET})
  endif()
  if(CMAKE_SYSROOT)
    list(APPEND flags --sysroot=${CMAKE_SYSROOT})
  endif()
  execute_process(
    COMMAND ${CMAKE_C_COMPILER} ${flags} -E -dM -include asm/unistd.h -x c /dev/null
    OUTPUT_VARIABLE macros COMMAND_ERROR_IS_FATAL ANY)
  string(REGEX MATCHALL "#define __NR_[a-z0-9_]+" calls "${macros}")
  list(TRANSFORM calls REPLACE "#define __NR_(.*)" "SYSTEM_CALL(\\1)\n")
  # These two are bounds, which the generic table has.
  list(FILTER calls EXCLUDE REGEX "\\((syscalls|arch_specific_syscall)\\)")
  list(SORT calls)
  string(JOIN "" lines ${calls})
  file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/generated/agent/waiting/system_calls.inc
    CONTENT "${lines}")
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated)
endfunction()
