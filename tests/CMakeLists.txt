pkg_check_modules(cmocka REQUIRED IMPORTED_TARGET cmocka)

# Each unit/*_test.c is a cmocka program. The other C files there are helpers that all may use.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*_test.c)
file(GLOB unit_helpers CONFIGURE_DEPENDS unit/*.c)
list(FILTER unit_helpers EXCLUDE REGEX "_test\\.c$")
get_target_property(layers perfboard LINK_LIBRARIES)

add_library(unit_helpers STATIC ${unit_helpers})
target_link_libraries(unit_helpers PUBLIC ${layers} PkgConfig::cmocka)

set(PERFBOARD_OPTIMISED "" CACHE PATH "The build folder for the tests that get no sanitizer")

foreach(source IN LISTS unit_tests)
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE unit_helpers)
  set(program $<TARGET_FILE:${name}>)
  # It only repeats, thousands of times, what the other tests of comparisons run.
  if(PERFBOARD_OPTIMISED AND name STREQUAL noise_test)
    set(program ${PERFBOARD_OPTIMISED}/tests/${name})
  endif()
  add_test(NAME unit/${name} COMMAND ${program})
endforeach()

add_subdirectory(fuzz)

# The differential test of the unwinder, which the benchmark runs too.
add_executable(unwind_compare bench/unwind_compare.c bench/sample_store.c)
target_link_libraries(unwind_compare PRIVATE perfboard_agent)

# Makes the runs of the viewer's benchmark.
add_executable(large_run bench/large_run.c)
target_link_libraries(large_run PRIVATE perfboard_store)

# These hold a program's CPU time against what is expected, or profile a runtime that behaves
# otherwise when it is kept waiting. Only what has idle priority may run beside them.
set(serial record_accuracy record_differential record_languages record_quality)
list(TRANSFORM serial PREPEND e2e/)

# These measure elapsed time or the whole machine, or need two threads to run at once.
set(alone compare record_sharing record_targets server_targets system_agreement verdict_cpu)
list(TRANSFORM alone PREPEND e2e/)
list(APPEND alone browser/memory)

# A sanitizer changes what the recorder measures, passes any cap on memory, and is in no package. So
# these get the optimised binary, if the preset names one.
set(optimised counters_agreement install limits package record_triage record_waits regions_times)
list(TRANSFORM optimised PREPEND e2e/)
list(APPEND optimised ${serial} ${alone})

# Each *.test.mjs is a node:test file that drives the real binary.
file(GLOB scripts CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */*.test.mjs)
foreach(script IN LISTS scripts)
  string(REPLACE ".test.mjs" "" name ${script})
  # Two browser tests make the requests of all pages. The others look at the UI, and save a third.
  if(name MATCHES "^browser/" AND NOT name MATCHES "/(every_page|story)$")
    list(APPEND optimised ${name})
  endif()
  add_test(NAME ${name} COMMAND ${NODE} ${CMAKE_CURRENT_SOURCE_DIR}/${script})
  set(binary $<TARGET_FILE:perfboard>)
  if(PERFBOARD_OPTIMISED AND name IN_LIST optimised)
    set(binary ${PERFBOARD_OPTIMISED}/perfboard)
  endif()
  set_tests_properties(${name} PROPERTIES ENVIRONMENT PERFBOARD=${binary} TIMEOUT 600)
  if(name IN_LIST alone)
    set_tests_properties(${name} PROPERTIES LABELS alone RUN_SERIAL ON)
  elseif(name IN_LIST serial)
    set_tests_properties(${name} PROPERTIES LABELS serial RUN_SERIAL ON)
  endif()
endforeach()
