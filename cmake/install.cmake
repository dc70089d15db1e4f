# What `cmake --install` and the packages hold. Everything is under the prefix.
install(TARGETS perfboard)
install(FILES include/perfboard.h TYPE INCLUDE)
install(PROGRAMS deploy/perfboard-setup TYPE SBIN)
install(DIRECTORY deploy/systemd/ DESTINATION lib/systemd/system)
install(DIRECTORY deploy/config/ DESTINATION ${CMAKE_INSTALL_DATADIR}/perfboard)

# GNUInstallDirs would spell the project's name with its capital.
set(doc_folder ${CMAKE_INSTALL_DATADIR}/doc/perfboard)
install(FILES README.md LICENSE DESTINATION ${doc_folder})
install(DIRECTORY docs examples DESTINATION ${doc_folder})
install(FILES deploy/nginx.conf DESTINATION ${doc_folder}/deploy)

# The manual pages and the completion come from --help, so the program has to run here.
if(NOT CMAKE_CROSSCOMPILING)
  find_program(NODE node REQUIRED)
  string(TIMESTAMP today %Y-%m-%d UTC)
  file(GLOB generator CONFIGURE_DEPENDS deploy/manuals/*.mjs)
  set(manuals ${PROJECT_BINARY_DIR}/manuals)
  set(setup ${PROJECT_SOURCE_DIR}/deploy/perfboard-setup)
  set(outputs perfboard.1 perfboard-setup.8 perfboard.bash _perfboard)
  list(TRANSFORM outputs PREPEND ${manuals}/)

  add_custom_command(OUTPUT ${outputs}
    COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/deploy/manuals/generate.mjs $<TARGET_FILE:perfboard>
      ${setup} ${today} ${PROJECT_VERSION} ${manuals}
    DEPENDS perfboard ${setup} ${generator}
    COMMENT "Writing the manual pages and the completion"
    VERBATIM)
  add_custom_target(manuals ALL DEPENDS ${outputs})

  install(FILES ${manuals}/perfboard.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
  install(FILES ${manuals}/perfboard-setup.8 DESTINATION ${CMAKE_INSTALL_MANDIR}/man8)
  install(FILES ${manuals}/perfboard.bash RENAME perfboard
    DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
  install(FILES ${manuals}/_perfboard DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)
endif()
