# The web UI is bundled at build time, so an installed Perfboard needs no Node.js and no network.
find_program(NODE node REQUIRED)
find_program(NPM npm REQUIRED)

set(npm_files .npmrc package.json package-lock.json)
list(TRANSFORM npm_files PREPEND ${PROJECT_SOURCE_DIR}/)
set(npm_install ${NPM} ci --no-audit --no-fund --loglevel=error)

# Bundles static/ and builds the result into `target` as `web_assets`, and what an exported report
# needs as `report_assets`. The work is done in the build folder, with only the packages that the UI itself needs.
function(embed_web_ui target)
  set(work ${PROJECT_BINARY_DIR}/ui)
  set(installed ${work}/node_modules/.package-lock.json)
  set(assets index.html app.js app.css favicon.svg)
  list(TRANSFORM assets PREPEND ${work}/dist/)
  set(report ${work}/dist/report.css ${work}/dist/report.js)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/static/*)
  file(MAKE_DIRECTORY ${work})

  add_custom_command(OUTPUT ${installed}
    COMMAND ${CMAKE_COMMAND} -E copy ${npm_files} .
    COMMAND ${npm_install} --omit=dev
    DEPENDS ${npm_files}
    WORKING_DIRECTORY ${work}
    COMMENT "Installing the web UI's packages"
    VERBATIM)

  # A copy of the sources finds these packages, whatever is installed beside the originals.
  add_custom_command(OUTPUT ${assets} ${report}
    COMMAND ${CMAKE_COMMAND} -E rm -rf static dist
    COMMAND ${CMAKE_COMMAND} -E copy_directory ${PROJECT_SOURCE_DIR}/static static
    COMMAND node_modules/.bin/esbuild static/app.tsx static/app.css static/index.html
      static/favicon.svg static/report.tsx static/report.css
      --bundle --minify --target=es2022 --outdir=dist --log-level=warning
      --loader:.html=copy --loader:.svg=copy --tsconfig=${PROJECT_SOURCE_DIR}/tsconfig.json
    DEPENDS ${installed} ${sources} ${PROJECT_SOURCE_DIR}/tsconfig.json
    WORKING_DIRECTORY ${work}
    COMMENT "Bundling the web UI"
    VERBATIM)

  embed_files(${target} web_assets ${assets})
  embed_files(${target} report_assets ${report})
endfunction()

# Joins docs/openapi/ into one file, and builds that into `target` as `api_description`. It uses the
# packages that embed_web_ui() installs.
function(embed_api_description target)
  set(work ${PROJECT_BINARY_DIR}/ui)
  set(script ${PROJECT_SOURCE_DIR}/cmake/bundle_openapi.mjs)
  file(GLOB sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/docs/openapi/*.yaml)

  add_custom_command(OUTPUT ${work}/openapi.json
    COMMAND ${CMAKE_COMMAND} -E copy ${script} .
    COMMAND ${NODE} bundle_openapi.mjs ${PROJECT_SOURCE_DIR}/docs/openapi openapi.json
    DEPENDS ${work}/node_modules/.package-lock.json ${script} ${sources}
    WORKING_DIRECTORY ${work}
    COMMENT "Joining the API's description"
    VERBATIM)

  embed_files(${target} api_description ${work}/openapi.json)
endfunction()

# The tests and linters run from the source folder, and look for their packages there.
if(PERFBOARD_TESTS)
  add_custom_command(OUTPUT ${PROJECT_BINARY_DIR}/test-packages.stamp
    COMMAND ${npm_install} --include=dev
    COMMAND ${CMAKE_COMMAND} -E touch ${PROJECT_BINARY_DIR}/test-packages.stamp
    DEPENDS ${npm_files}
    WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}
    COMMENT "Installing the tests' packages"
    VERBATIM)
  add_custom_target(test_packages ALL DEPENDS ${PROJECT_BINARY_DIR}/test-packages.stamp)
endif()
