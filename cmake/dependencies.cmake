# Every C library comes from the distribution.
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)

foreach(package jansson libzstd sqlite3 libdw libelf liblzma zlib libmicrohttpd gnutls libsodium
    libprotobuf-c)
  pkg_check_modules(${package} REQUIRED IMPORTED_TARGET ${package})
endforeach()

# Zydis's own CMake package has changed its name between releases, and the others may have none.
function(import_library target library header)
  find_library(${library}_LIBRARY ${library} REQUIRED)
  find_path(${library}_INCLUDE ${header} REQUIRED)
  add_library(${target} UNKNOWN IMPORTED)
  set_target_properties(${target} PROPERTIES
    IMPORTED_LOCATION ${${library}_LIBRARY}
    INTERFACE_INCLUDE_DIRECTORIES ${${library}_INCLUDE})
endfunction()

import_library(Zydis::Zydis Zydis Zydis/Zydis.h)
import_library(Deflate::Deflate deflate libdeflate.h)
import_library(Iberty::Iberty iberty libiberty/demangle.h)

# Only their headers: each library is loaded when it is needed.
find_path(debuginfod_INCLUDE elfutils/debuginfod.h REQUIRED)
find_path(capstone_INCLUDE capstone/capstone.h REQUIRED)
find_path(archive_INCLUDE archive_entry.h REQUIRED)
find_path(curl_INCLUDE curl/curl.h REQUIRED)
find_path(pfm_INCLUDE perfmon/pfmlib.h REQUIRED)
