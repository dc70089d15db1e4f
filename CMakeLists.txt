cmake_minimum_required(VERSION 3.22)
project(Perfboard VERSION 0.1.0 LANGUAGES C CXX)

option(PERFBOARD_WERROR "Treat compiler warnings as errors" OFF)
option(PERFBOARD_TESTS "Build the tests" OFF)
option(PERFBOARD_FUZZ "Link the tests' fuzz targets with libFuzzer" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/dependencies.cmake)
include(cmake/embed.cmake)
include(cmake/examples.cmake)
include(cmake/protobuf.cmake)
include(cmake/system_calls.cmake)
include(cmake/ui.cmake)

add_library(perfboard_settings INTERFACE)
target_include_directories(perfboard_settings INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_definitions(perfboard_settings INTERFACE
  _GNU_SOURCE PERFBOARD_VERSION="${PROJECT_VERSION}")
target_compile_options(perfboard_settings INTERFACE
  -Wall -Wextra -Wshadow -Wformat=2 -Wstrict-prototypes -Wmissing-prototypes -Wvla
  -Wno-missing-field-initializers -fstack-protector-strong
  $<$<BOOL:${PERFBOARD_WERROR}>:-Werror>)

# A layer is a library of every C file under its folder, and links only to the layers below it.
function(add_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.c)
  add_library(perfboard_${name} STATIC ${sources})
  target_link_libraries(perfboard_${name} PUBLIC perfboard_settings ${ARGN})
endfunction()

add_layer(core PkgConfig::jansson PkgConfig::libzstd PkgConfig::libprotobuf-c Deflate::Deflate
  Zydis::Zydis Threads::Threads m ${CMAKE_DL_LIBS})
compile_protobuf(perfboard_core core/formats/pprof.proto)
target_include_directories(perfboard_core SYSTEM PRIVATE ${capstone_INCLUDE})
file(GLOB metric_sets CONFIGURE_DEPENDS core/metrics/sets/*.ini)
embed_files(perfboard_core metric_set_files ${metric_sets})
add_layer(store perfboard_core PkgConfig::sqlite3 PkgConfig::libsodium)
add_layer(agent perfboard_core PkgConfig::libdw PkgConfig::libelf PkgConfig::liblzma PkgConfig::zlib
  Deflate::Deflate Iberty::Iberty PkgConfig::libsodium)
target_include_directories(perfboard_agent SYSTEM PRIVATE ${archive_INCLUDE} ${curl_INCLUDE}
  ${pfm_INCLUDE})
embed_examples(perfboard_agent)
list_system_calls(perfboard_agent)
add_layer(tasks perfboard_store)
add_layer(web perfboard_tasks PkgConfig::libmicrohttpd PkgConfig::gnutls PkgConfig::libsodium
  Deflate::Deflate)
embed_web_ui(perfboard_web)
embed_api_description(perfboard_web)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(perfboard ${cli_sources})
target_link_libraries(perfboard PRIVATE perfboard_web perfboard_agent)

include(cmake/install.cmake)
include(cmake/package.cmake)

if(PERFBOARD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
