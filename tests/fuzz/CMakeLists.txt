add_custom_target(fuzzers DEPENDS unpack_run)

add_library(fuzz_support STATIC support.c asking.c importing.c)
target_link_libraries(fuzz_support PUBLIC ${layers})

add_executable(unpack_run unpack_run.c)
target_link_libraries(unpack_run PRIVATE fuzz_support)

# Each *_fuzz.c is a libFuzzer target. In other builds it is a test of the files in cases/.
file(GLOB targets CONFIGURE_DEPENDS *_fuzz.c)
foreach(source IN LISTS targets)
  get_filename_component(target ${source} NAME_WE)
  string(REPLACE _fuzz "" name ${target})
  add_executable(${target} ${source})
  target_link_libraries(${target} PRIVATE fuzz_support)
  if(PERFBOARD_FUZZ)
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  else()
    target_sources(${target} PRIVATE replay.c)
    file(GLOB cases CONFIGURE_DEPENDS cases/${name}/*)
    add_test(NAME fuzz/${name} COMMAND ${target} ${cases})
    set_tests_properties(fuzz/${name} PROPERTIES
      ENVIRONMENT FUZZ_RUN=${PROJECT_SOURCE_DIR}/tests/fixtures/1/runs/1.perfboard)
  endif()
  add_dependencies(fuzzers ${target})
endforeach()
