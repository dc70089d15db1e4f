find_program(PROTOC_C protoc-c REQUIRED)

# Builds the reader and writer of a .proto file into `target`. Its users include NAME.pb-c.h.
function(compile_protobuf target source)
  get_filename_component(name ${source} NAME_WE)
  get_filename_component(folder ${PROJECT_SOURCE_DIR}/${source} DIRECTORY)
  set(work ${PROJECT_BINARY_DIR}/protobuf)
  file(MAKE_DIRECTORY ${work})

  add_custom_command(OUTPUT ${work}/${name}.pb-c.c ${work}/${name}.pb-c.h
    COMMAND ${PROTOC_C} --proto_path=${folder} --c_out=${work} ${name}.proto
    DEPENDS ${source}
    VERBATIM)
  target_sources(${target} PRIVATE ${work}/${name}.pb-c.c)
  target_include_directories(${target} SYSTEM PUBLIC ${work})
endfunction()
