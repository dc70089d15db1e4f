# The results of tasks, and uploads.
pathItems:
  runs:
    get:
      operationId: findRuns
      tags: [runs]
      summary: Runs, the newest first
      x-role: viewer
      parameters:
        - {name: series, in: query, schema: {type: string}}
        - {$ref: "common.yaml#/parameters/label"}
        - {name: state, in: query, schema: {$ref: "#/schemas/State"}}
        - {name: task, in: query, schema: {type: integer}}
        - {$ref: "common.yaml#/parameters/node"}
        - {$ref: "common.yaml#/parameters/offset"}
        - {name: limit, in: query, schema: {type: integer, maximum: 1000, default: 100}}
      responses:
        "200":
          description: A page, and how many runs fit.
          content:
            application/json:
              schema:
                type: object
                required: [runs, total]
                properties:
                  runs: {type: array, items: {$ref: "#/schemas/Run"}}
                  total: {type: integer}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
    post:
      operationId: uploadRun
      tags: [runs]
      summary: Upload a run file, or import another tool's profile
      x-role: member
      parameters:
        - name: series
          in: query
          schema: {type: string}
          description: Uploads of one series make one task.
        - {$ref: "common.yaml#/parameters/label"}
        - {name: name, in: query, schema: {type: string}, description: For a run outside a series.}
        - {name: project, in: query, schema: {type: string}}
        - {name: file, in: query, schema: {type: string}, description: The file's name.}
        - {name: one_column, in: query, schema: {type: boolean}, description: Folded stacks are never differential.}
      requestBody:
        required: true
        content: {application/octet-stream: {}}
        description: The file itself, not a form.
      responses:
        "200":
          description: The run.
          content: {application/json: {schema: {$ref: "#/schemas/Run"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  upload-options:
    get:
      operationId: getUploadOptions
      tags: [runs]
      summary: What the caller can upload
      x-role: member
      parameters:
        - name: series
          in: query
          description: Fails as an upload to this series would.
          schema: {type: string}
      responses:
        "200":
          description: The size limit, and the series that the caller can add to.
          content:
            application/json:
              schema:
                type: object
                required: [limit_bytes, series]
                properties:
                  limit_bytes: {type: integer, format: int64}
                  series: {type: array, items: {type: string}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}

  runs-run:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getRun
      tags: [runs]
      summary: One run
      x-role: viewer
      responses:
        "200":
          description: The run.
          content: {application/json: {schema: {$ref: "#/schemas/Run"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
    patch:
      operationId: changeRun
      tags: [runs]
      summary: Set a run's note, tags, labels or work count
      x-role: owner
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/Remarks"}}}
      responses:
        "200":
          description: The run.
          content: {application/json: {schema: {$ref: "#/schemas/Run"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
    delete:
      operationId: deleteRun
      tags: [runs]
      summary: Remove a run that has ended
      x-role: owner
      responses:
        "200":
          description: A task goes with its last run.
          content:
            application/json:
              schema:
                type: object
                required: [task_deleted]
                properties:
                  task_deleted: {type: boolean}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  runs-run-pin:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    post:
      operationId: pinRun
      tags: [runs]
      summary: Spare a run from retention
      x-role: owner
      responses:
        "200":
          description: The run.
          content: {application/json: {schema: {$ref: "#/schemas/Run"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  runs-run-unpin:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    post:
      operationId: unpinRun
      tags: [runs]
      summary: Let retention remove a run
      x-role: owner
      responses:
        "200":
          description: The run.
          content: {application/json: {schema: {$ref: "#/schemas/Run"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  runs-run-output:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getOutput
      tags: [runs]
      summary: What the program printed
      x-role: owner
      responses:
        "200":
          description: Its start and its end.
          content: {application/json: {schema: {$ref: "#/schemas/Output"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  runs-run-file:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: downloadRun
      tags: [runs]
      summary: The run file
      x-role: viewer
      parameters:
        - {$ref: "exchange.yaml#/parameters/source"}
      responses:
        "200":
          description: A file that the command line reads too.
          content: {application/octet-stream: {}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "429": {$ref: "common.yaml#/responses/Busy"}

schemas:
  State: {type: string, enum: [queued, running, done, stopped, failed]}

  Labels: {type: object, additionalProperties: {type: string}}

  RunOutline:
    type: object
    required: [id, number, node, created_at, due_at, state, phase, has_data, ending, status]
    properties:
      id: {type: integer}
      number: {type: integer, description: "Its place among its task's runs, from 1."}
      node:
        anyOf: [{$ref: "common.yaml#/schemas/Reference"}, {type: "null"}]
        description: Null for an upload.
      created_at: {type: integer, format: int64}
      due_at: {type: [integer, "null"], format: int64}
      state: {$ref: "#/schemas/State"}
      phase:
        type: [string, "null"]
        enum: [starting, delay, recording, finishing, unreachable, null]
      has_data: {type: boolean}
      ending: {anyOf: [{$ref: "common.yaml#/schemas/Ending"}, {type: "null"}]}
      status: {type: [integer, "null"], description: "The exit code, or the signal's number."}

  Run:
    allOf:
      - {$ref: "#/schemas/RunOutline"}
    type: object
    required: [task, name, url, round, upload, series, started_at, finished_at, can_manage,
      is_pinned, size_bytes, duration_s, elapsed_s, execution_elapsed_s, repeat,
      finished_executions, samples, error, note, tags, labels, work]
    properties:
      task: {type: integer}
      name: {type: string}
      url: {type: string}
      round: {type: integer, description: Runs that were asked for together share it.}
      upload:
        type: [object, "null"]
        required: [user, file, host]
        properties:
          user: {type: [string, "null"]}
          file: {type: [string, "null"]}
          host: {type: [string, "null"]}
      series: {type: [string, "null"]}
      started_at: {type: [integer, "null"], format: int64}
      finished_at: {type: [integer, "null"], format: int64}
      can_manage: {type: boolean}
      is_pinned: {type: boolean}
      size_bytes: {type: [integer, "null"], format: int64}
      duration_s: {type: [number, "null"]}
      elapsed_s: {type: [number, "null"]}
      execution_elapsed_s: {type: [number, "null"]}
      repeat: {type: integer}
      finished_executions: {type: [integer, "null"]}
      samples: {type: [integer, "null"]}
      error:
        anyOf: [{$ref: "common.yaml#/schemas/Error"}, {type: "null"}]
        description: Why it failed.
      note: {type: [string, "null"]}
      tags: {type: array, items: {type: string}}
      labels: {$ref: "#/schemas/Labels"}
      work: {anyOf: [{$ref: "common.yaml#/schemas/Work"}, {type: "null"}]}

  Remarks:
    description: Those that are given are replaced. Null or blank text clears one.
    type: object
    properties:
      note: {type: [string, "null"]}
      tags: {anyOf: [{type: array, items: {type: string}}, {type: string}, {type: "null"}]}
      labels: {anyOf: [{$ref: "#/schemas/Labels"}, {type: "null"}]}
      work_count: {$ref: "tasks.yaml#/schemas/Amount"}
      work_unit: {type: [string, "null"]}

  Output:
    type: object
    required: [head, tail, total_bytes, dropped_bytes]
    properties:
      head: {type: string}
      tail: {type: string}
      total_bytes: {type: integer, format: int64}
      dropped_bytes: {type: integer, format: int64, description: Left out between the two.}
