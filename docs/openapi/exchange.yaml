# Exports, and symbols and source that come after a run.
pathItems:
  runs-run-export:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: exportRun
      tags: [runs]
      summary: The selection, as a file for another tool
      x-role: viewer
      parameters:
        - name: format
          in: query
          required: true
          schema: {type: string, enum: [pprof, folded, speedscope, csv, svg, sqlite, html]}
        - {$ref: "#/parameters/source"}
        - name: output
          in: query
          schema: {type: boolean}
          description: Puts the program's output into an HTML report. For its owner and admins.
        - {name: by, in: query, schema: {type: string}, description: "The rows of CSV, as in a report."}
        - {$ref: "common.yaml#/parameters/metric"}
        - {$ref: "common.yaml#/parameters/execution"}
        - {$ref: "common.yaml#/parameters/from_ns"}
        - {$ref: "common.yaml#/parameters/to_ns"}
        - {$ref: "common.yaml#/parameters/threads"}
        - {$ref: "common.yaml#/parameters/focus"}
        - {$ref: "common.yaml#/parameters/drop"}
        - {$ref: "common.yaml#/parameters/labels"}
        - {$ref: "common.yaml#/parameters/region"}
        - {$ref: "common.yaml#/parameters/idle"}
        - {$ref: "common.yaml#/parameters/hide"}
        - {$ref: "common.yaml#/parameters/fold_inlined"}
        - {$ref: "common.yaml#/parameters/fold_libraries"}
        - {$ref: "common.yaml#/parameters/recursion"}
      responses:
        "200":
          description: The file.
          content:
            application/octet-stream: {}
            application/json: {}
            application/vnd.sqlite3: {}
            image/svg+xml: {}
            text/csv: {}
            text/html: {}
            text/plain: {}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  compare-export:
    get:
      operationId: exportComparison
      tags: [comparing]
      summary: A comparison as one HTML file
      x-role: viewer
      parameters:
        - {name: format, in: query, required: true, schema: {type: string, enum: [html]}}
        - {$ref: "#/parameters/source"}
        - {$ref: "comparing.yaml#/parameters/baseline"}
        - {$ref: "comparing.yaml#/parameters/candidate"}
        - {$ref: "comparing.yaml#/parameters/judged_metric"}
        - {$ref: "comparing.yaml#/parameters/scale"}
      responses:
        "200":
          description: The report.
          content: {text/html: {}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  runs-run-resolve:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    post:
      operationId: resolveRun
      tags: [runs]
      summary: Add symbols and source to a run that has ended
      x-role: owner
      parameters:
        - {name: file, in: query, schema: {type: string}, description: The name of a file that is no archive.}
      requestBody:
        required: true
        content: {application/octet-stream: {}}
        description: A binary, a debug file, a source file, or a tar or zip archive of any of them.
      responses:
        "200":
          description: What the run has gained. Its functions now have other ids.
          content:
            application/json:
              schema:
                type: object
                required: [modules, source_files, problems]
                properties:
                  modules:
                    type: array
                    items:
                      type: object
                      required: [module, names]
                      properties:
                        module: {type: string}
                        names: {type: string, enum: [exported, symbols, debug]}
                  source_files: {type: integer}
                  problems: {type: array, items: {type: object}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

parameters:
  source:
    name: source
    in: query
    schema: {type: boolean, default: true}
    description: Whether the text of source files is included.

schemas:
  LabelTotals:
    description: The heaviest values of each label of an imported profile.
    type: array
    items:
      type: object
      required: [key, value_count, values]
      properties:
        key: {type: string}
        value_count: {type: integer}
        values:
          type: array
          items:
            type: object
            required: [value, total]
            properties:
              value: {type: string}
              total: {type: number}
