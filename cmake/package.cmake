# `cpack` in the build folder makes a .deb, an .rpm and a tarball, in packages/.
set(PERFBOARD_PACKAGER "Perfboard maintainers <maintainers@perfboard.invalid>"
  CACHE STRING "Who answers for the packages")

set(CPACK_GENERATOR DEB RPM TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_NAME perfboard)
set(CPACK_PACKAGE_VENDOR Perfboard)
set(CPACK_PACKAGE_CONTACT ${PERFBOARD_PACKAGER})
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Linux profiler with a web dashboard")
set(CPACK_PACKAGE_DESCRIPTION
"Perfboard samples programs, and shows their hot functions, flame graphs and
source lines in a browser or a terminal. This package has the command line, a
server for a team, and the agent that makes a machine one of its nodes.")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/packages)
set(CPACK_PACKAGE_FILE_NAME perfboard-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_PRE_BUILD_SCRIPTS ${PROJECT_SOURCE_DIR}/cmake/package_layout.cmake)

set(KEPT_DATA_NOTICE
"Perfboard's data and accounts are kept. To delete them too, with every run:
  sudo rm -r /var/lib/perfboard /var/lib/perfboard-agent /var/lib/perfboard-guest
  sudo userdel perfboard; sudo userdel perfboard-guest; sudo groupdel perfboard-users")
set(scripts ${PROJECT_BINARY_DIR}/package-scripts)
configure_file(deploy/debian/postrm ${scripts}/postrm @ONLY)
configure_file(deploy/rpm/postun.sh ${scripts}/postun.sh @ONLY)

# The linked libraries are found by the packaging tools. Those that are loaded later are named here.
file(STRINGS ${capstone_INCLUDE}/capstone/capstone.h capstone_major REGEX "define CS_API_MAJOR")
string(REGEX MATCH "[0-9]+" capstone_major "${capstone_major}")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "libarchive13 | libarchive13t64, libcapstone${capstone_major}, libcurl4 | libcurl3-gnutls, passwd")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "ca-certificates, libpfm4, tzdata, valgrind")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS libdebuginfod1)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA conffiles postinst prerm)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${PROJECT_SOURCE_DIR}/deploy/debian/)
list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${scripts}/postrm)

set(CPACK_RPM_FILE_NAME RPM-DEFAULT)
set(CPACK_RPM_PACKAGE_LICENSE Apache-2.0)
set(CPACK_RPM_PACKAGE_GROUP Development/Tools)
set(CPACK_RPM_PACKAGE_DESCRIPTION ${CPACK_PACKAGE_DESCRIPTION})
set(CPACK_RPM_PACKAGE_RELOCATABLE OFF)
set(CPACK_PACKAGE_RELOCATABLE OFF)
set(CPACK_RPM_PACKAGE_REQUIRES
  "libcapstone.so.${capstone_major}()(64bit), libcurl.so.4()(64bit), libarchive.so.13()(64bit), tzdata")
set(CPACK_RPM_PACKAGE_REQUIRES_POST "/usr/sbin/useradd, /usr/sbin/groupadd, coreutils, grep, sed")
set(CPACK_RPM_POST_INSTALL_SCRIPT_FILE ${PROJECT_SOURCE_DIR}/deploy/rpm/post.sh)
set(CPACK_RPM_PRE_UNINSTALL_SCRIPT_FILE ${PROJECT_SOURCE_DIR}/deploy/rpm/preun.sh)
set(CPACK_RPM_POST_UNINSTALL_SCRIPT_FILE ${scripts}/postun.sh)
set(CPACK_RPM_USER_FILELIST
  "%config(noreplace) /etc/perfboard/agent.conf" "%config(noreplace) /etc/perfboard/server.conf")
set(CPACK_RPM_SPEC_MORE_DEFINE "%define _build_id_links none")
# Other packages own these.
set(CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION sbin lib/systemd lib/systemd/system share/man
  share/man/man1 share/man/man8 share/bash-completion share/bash-completion/completions share/zsh
  share/zsh/site-functions)
list(TRANSFORM CPACK_RPM_EXCLUDE_FROM_AUTO_FILELIST_ADDITION PREPEND /usr/)

include(CPack)
