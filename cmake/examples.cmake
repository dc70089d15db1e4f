# Builds the examples as their header comments say, and embeds them with their sources in `target`.
function(embed_examples target)
  set(sources "")
  set(programs "")
  foreach(name column_sum row_sum lock_wide lock_narrow sync_each sync_batch
      transpose_naive transpose_tiled filter_branchy filter_branchless
      counters_adjacent counters_padded)
    set(flags -O2 -pthread)
    set(compiler ${CMAKE_C_COMPILER})
    set(file ${name}.c)
    if(name MATCHES "^counters_")
      set(compiler ${CMAKE_CXX_COMPILER})
      set(file ${name}.cpp)
    endif()
    if(name MATCHES "_sum$")
      set(flags "")
    endif()
    set(source ${PROJECT_SOURCE_DIR}/examples/${file})
    set(program ${PROJECT_BINARY_DIR}/examples/${name})
    # Debug info with relative paths finds the source wherever the two are unpacked.
    add_custom_command(OUTPUT ${program}
      COMMAND ${CMAKE_COMMAND} -E make_directory ${PROJECT_BINARY_DIR}/examples
      COMMAND ${compiler} ${flags} -g -fdebug-prefix-map=${PROJECT_SOURCE_DIR}/examples=.
        ${file} -o ${program}
      WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/examples
      DEPENDS ${source}
      VERBATIM)
    list(APPEND sources ${source})
    list(APPEND programs ${program})
  endforeach()
  embed_files(${target} example_files ${sources} ${programs})
endfunction()
