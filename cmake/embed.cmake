# Builds files into `target` as `const struct embedded_file <symbol>[]`, named by their base names.
# The files may be outputs of custom commands.
function(embed_files target symbol)
  set(definitions "")
  set(entries "")
  set(index 0)
  foreach(path IN LISTS ARGN)
    get_filename_component(name "${path}" NAME)
    set(label ${symbol}_${index})
    string(APPEND definitions
      "__asm__(\".pushsection .rodata\\n${label}: .incbin \\\"${path}\\\"\\n\"\n"
      "\t\"${label}_end: .byte 0\\n.popsection\");\n"
      "extern const char ${label}[], ${label}_end[];\n")
    string(APPEND entries "\t{\"${name}\", ${label}, ${label}_end},\n")
    math(EXPR index "${index} + 1")
  endforeach()

  set(source ${PROJECT_BINARY_DIR}/embedded/${symbol}.c)
  file(GENERATE OUTPUT ${source} CONTENT
    "#include \"core/base/embedded.h\"\n${definitions}const struct embedded_file ${symbol}[] = {\n${entries}\t{0},\n};\n")
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${ARGN}")
  target_sources(${target} PRIVATE ${source})
endfunction()
