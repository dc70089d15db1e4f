# CPack runs this between installing and packing, to put files where a distribution expects them.
if(NOT CPACK_GENERATOR MATCHES "^(DEB|RPM)$")
  return()
endif()

set(root ${CPACK_TEMPORARY_DIRECTORY})
set(share ${root}/usr/share)
set(docs ${share}/doc/perfboard)
set(debian ${CMAKE_CURRENT_LIST_DIR}/../deploy/debian)

function(compress)
  execute_process(COMMAND gzip -9 --no-name ${ARGN} COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(MAKE_DIRECTORY ${root}/etc)
file(RENAME ${share}/perfboard ${root}/etc/perfboard)
file(GLOB pages ${share}/man/*/*)
compress(${pages})

if(CPACK_GENERATOR STREQUAL DEB)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  file(REMOVE ${docs}/LICENSE)
  file(COPY ${debian}/copyright DESTINATION ${docs})
  set(ENV{LC_ALL} C)
  string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
  file(WRITE ${docs}/changelog "perfboard (${CPACK_PACKAGE_VERSION}) stable; urgency=medium\n\n"
    "  * Perfboard ${CPACK_PACKAGE_VERSION}. Its changes are in its git history.\n\n"
    " -- ${CPACK_PACKAGE_CONTACT}  ${now}\n")
  compress(${docs}/changelog)
endif()

# Whatever the builder's umask is.
execute_process(COMMAND chmod -R u=rwX,go=rX ${root} COMMAND_ERROR_IS_FATAL ANY)
