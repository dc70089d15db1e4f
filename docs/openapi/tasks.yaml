# Requests to analyse something.
pathItems:
  task-options:
    get:
      operationId: listTaskOptions
      tags: [tasks]
      summary: The fields of the form for a new task
      x-role: viewer
      responses:
        "200":
          description: In the form's order.
          content:
            application/json:
              schema:
                type: object
                required: [options]
                properties:
                  options: {type: array, items: {$ref: "#/schemas/TaskOption"}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}

  tasks:
    get:
      operationId: listTasks
      tags: [tasks]
      summary: Tasks, the newest first
      x-role: viewer
      parameters:
        - name: search
          in: query
          schema: {type: string}
          description: Words that must all occur in a name, command line, owner, note or tag.
        - {name: state, in: query, schema: {$ref: "runs.yaml#/schemas/State"}}
        - {name: owner, in: query, schema: {type: string}}
        - name: project
          in: query
          schema: {type: string}
          description: A project's name, or `-` for tasks without one.
        - {$ref: "common.yaml#/parameters/node"}
        - {$ref: "common.yaml#/parameters/offset"}
        - {name: limit, in: query, schema: {type: integer, maximum: 1000, default: 100}}
      responses:
        "200":
          description: A page, and how many tasks fit.
          content:
            application/json:
              schema:
                type: object
                required: [tasks, total]
                properties:
                  tasks: {type: array, items: {$ref: "#/schemas/Task"}}
                  total: {type: integer}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
    post:
      operationId: createTask
      tags: [tasks]
      summary: Check a task, and queue a run on each of its nodes
      x-role: member
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/NewTask"}}}
      responses:
        "200":
          description: The task.
          content: {application/json: {schema: {$ref: "#/schemas/Task"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  tasks-task:
    parameters:
      - {$ref: "common.yaml#/parameters/task_in_path"}
    get:
      operationId: getTask
      tags: [tasks]
      summary: One task, with its history
      x-role: viewer
      parameters:
        - name: history
          in: query
          description: How many of its latest runs the history has.
          schema: {type: integer, maximum: 10000, default: 100}
        - {name: run, in: query, description: Its round is there too., schema: {type: integer}}
      responses:
        "200":
          description: The task.
          content: {application/json: {schema: {$ref: "#/schemas/Task"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
    patch:
      operationId: moveTask
      tags: [tasks]
      summary: File a task under a project
      x-role: owner
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [project]
              properties:
                project: {type: [string, "null"]}
        description: A new name makes a project, and null means none.
      responses:
        "200":
          description: The task.
          content: {application/json: {schema: {$ref: "#/schemas/Task"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
    delete:
      operationId: deleteTask
      tags: [tasks]
      summary: Remove a task that is not running, with its runs
      x-role: owner
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {type: object, properties: {}}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  tasks-task-stop:
    parameters:
      - {$ref: "common.yaml#/parameters/task_in_path"}
    post:
      operationId: stopTask
      tags: [tasks]
      summary: End its programs and keep the data, or withdraw queued runs
      x-role: owner
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                give_up: {type: boolean}
        description: With `give_up`, a run on an offline node ends with what has arrived.
      responses:
        "200":
          description: At once. A run stays `running` until its processes are gone.
          content: {application/json: {schema: {$ref: "#/schemas/Task"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}

  tasks-task-run:
    parameters:
      - {$ref: "common.yaml#/parameters/task_in_path"}
    post:
      operationId: runTask
      tags: [tasks]
      summary: Run a task again, as the caller
      x-role: owner
      responses:
        "200":
          description: The task.
          content: {application/json: {schema: {$ref: "#/schemas/Task"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  tasks-task-trend:
    parameters:
      - {$ref: "common.yaml#/parameters/task_in_path"}
    get:
      operationId: getTrend
      tags: [tasks]
      summary: One figure across a task's runs
      x-role: viewer
      parameters:
        - name: metric
          in: query
          schema: {type: string}
          description: A metric, elapsed, user-time, system-time or a counter.
        - name: scale
          in: query
          schema: {type: string, enum: [execution, second, work], default: execution}
        - {$ref: "common.yaml#/parameters/label"}
        - {$ref: "common.yaml#/parameters/node"}
        - {$ref: "common.yaml#/parameters/offset"}
        - name: limit
          in: query
          schema: {type: integer, maximum: 10000, default: 200}
          description: How many of the latest runs.
      responses:
        "200":
          description: The oldest run first.
          content: {application/json: {schema: {$ref: "#/schemas/Trend"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  examples:
    post:
      operationId: queueExamples
      tags: [tasks]
      summary: Queue a pair of example programs
      x-role: member
      parameters:
        - {name: pair, in: query, schema: {type: string, enum: [cache, lock, sync, transpose, branch, sharing], default: cache}}
        - {$ref: "common.yaml#/parameters/node"}
      responses:
        "200":
          description: The slow one first.
          content:
            application/json:
              schema:
                type: object
                required: [tasks]
                properties:
                  tasks: {type: array, items: {$ref: "#/schemas/Task"}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "429": {$ref: "common.yaml#/responses/Busy"}

schemas:
  Amount:
    type: [number, string, "null"]
    description: A number, or text as it is typed, such as "2m" or "10 kHz".

  Spec:
    description: >-
      Only a target is required: `command`, `pids`, `process_name`, `container` or `unit`, or for
      admins any of `system`, `cpus` and `cgroup`. Null or blank text means the default.
    type: object
    properties:
      analysis: {type: [string, "null"], enum: [hotspot, wait, system, counters, memory, null]}
      command:
        anyOf: [{type: array, items: {type: string}}, {type: string}, {type: "null"}]
        description: The words, or the program's path.
      arguments: {type: [string, "null"], description: "More arguments, quoted as in a shell."}
      pids:
        anyOf:
          - {type: array, items: {type: integer}}
          - {type: integer}
          - {type: string}
          - {type: "null"}
      process_name: {type: [string, "null"]}
      container: {type: [string, "null"]}
      unit: {type: [string, "null"]}
      system: {type: [boolean, "null"]}
      cpus:
        anyOf:
          - {type: array, items: {type: integer}}
          - {type: integer}
          - {type: string}
          - {type: "null"}
      cgroup: {type: [string, "null"]}
      while_command:
        anyOf: [{type: array, items: {type: string}}, {type: string}, {type: "null"}]
        description: The recording lasts as long as this command.
      name: {type: [string, "null"]}
      working_dir: {type: [string, "null"]}
      environment:
        anyOf:
          - {type: object, additionalProperties: {type: string}}
          - {type: string}
          - {type: "null"}
        description: An object, or NAME=VALUE lines.
      duration_s: {$ref: "#/schemas/Amount"}
      delay_s: {$ref: "#/schemas/Amount"}
      repeat: {$ref: "#/schemas/Amount"}
      work_count: {$ref: "#/schemas/Amount"}
      work_unit: {type: [string, "null"]}
      frequency_hz: {$ref: "#/schemas/Amount"}
      call_stack: {type: [string, "null"], enum: [dwarf, fp, none, null]}
      range: {type: [string, "null"], enum: [all, user, kernel, null]}
      event: {type: [array, string, "null"], items: {type: string}}
      metrics: {type: [array, string, "null"], items: {type: string}}
      metric_file: {type: [string, "null"]}
      simulate: {type: [boolean, "null"]}
      source_dir: {type: [string, "null"]}
      symbol_dir: {type: [string, "null"]}
      size_limit_mb: {$ref: "#/schemas/Amount"}
      perf_maps: {type: [boolean, "null"]}
      debuginfod: {type: [boolean, "null"]}

  ShownSpec:
    allOf:
      - {$ref: "#/schemas/Spec"}
    type: object
    properties:
      environment_names:
        type: array
        items: {type: string}
        description: In place of `environment`, for all but the owner and admins.

  PlacedSpec:
    allOf:
      - {$ref: "#/schemas/Spec"}
    type: object
    properties:
      node:
        type: [integer, string, "null"]
        description: A name or an id. By default the built-in node, or else the only one.
      nodes: {type: array, items: {type: [integer, string]}}
      project: {type: [string, "null"]}

  NewTask:
    allOf:
      - {$ref: "#/schemas/PlacedSpec"}
    type: object
    properties:
      template: {type: [integer, string], description: Fills in the fields that are not given.}
      schedule: {anyOf: [{$ref: "schedules.yaml#/schemas/Timing"}, {type: "null"}]}
      labels: {$ref: "runs.yaml#/schemas/Labels", description: For the runs of its first round.}

  Task:
    allOf:
      - {$ref: "common.yaml#/schemas/Reference"}
    type: object
    required: [target, owner, project, created_at, can_manage, is_upload, series, nodes, state,
      run_count, runs, latest_run, latest_runs, tags, pinned_runs, schedule, spec]
    properties:
      target: {type: string}
      owner: {type: string}
      project: {type: [string, "null"]}
      created_at: {type: integer, format: int64}
      can_manage: {type: boolean}
      is_upload: {type: boolean}
      series: {type: [string, "null"]}
      nodes: {type: array, items: {$ref: "common.yaml#/schemas/Reference"}}
      state:
        $ref: "runs.yaml#/schemas/State"
        description: Running or queued while any run is; else the worst of its latest round.
      run_count: {type: integer}
      runs:
        type: array
        items: {type: integer}
        description: The oldest first. A list has only the latest 100.
      latest_run: {$ref: "runs.yaml#/schemas/Run"}
      latest_runs:
        type: array
        items: {$ref: "runs.yaml#/schemas/RunOutline"}
        description: Its latest round.
      history: {type: array, items: {$ref: "runs.yaml#/schemas/Run"}, description: Not in lists.}
      tags: {type: array, items: {type: string}}
      pinned_runs: {type: integer}
      schedule: {anyOf: [{$ref: "schedules.yaml#/schemas/Schedule"}, {type: "null"}]}
      spec: {$ref: "#/schemas/ShownSpec"}

  TaskOption:
    type: object
    required: [field, kind, label, help, targets, analyses, advanced, initial]
    properties:
      field: {type: string}
      kind: {type: string}
      label: {type: string}
      help: {type: string}
      targets: {type: array, items: {type: string, enum: [launch, attach, system]}}
      analyses: {type: array, items: {type: string}}
      advanced: {type: boolean}
      initial: {}
      choices:
        type: array
        items:
          type: object
          required: [value, label, help]
          properties:
            value: {type: string}
            label: {type: string}
            help: {type: [string, "null"]}

  TrendMetric:
    type: object
    required: [name, unit]
    properties:
      name: {type: string}
      unit: {type: [string, "null"]}

  TrendPoint:
    type: object
    required: [run, value, noise, executions, source, processor, reason]
    properties:
      run: {$ref: "runs.yaml#/schemas/Run"}
      value: {type: [number, "null"], description: The mean of its executions.}
      noise: {type: [number, "null"], description: Half the width of the confidence interval.}
      executions: {type: [integer, "null"]}
      source: {type: [string, "null"]}
      processor: {type: [string, "null"]}
      reason: {type: [string, "null"], description: Why there is no value.}

  Trend:
    type: object
    required: [metric, metrics, scale, confidence, total, labels, pending, points]
    properties:
      metric: {$ref: "#/schemas/TrendMetric"}
      metrics: {type: array, items: {$ref: "#/schemas/TrendMetric"}}
      scale: {type: string, enum: [execution, second, work]}
      confidence: {type: number}
      total: {type: integer, description: How many runs there are.}
      labels:
        type: array
        items:
          type: object
          required: [key, values]
          properties:
            key: {type: string}
            values:
              type: array
              items:
                type: object
                required: [value, runs]
                properties:
                  value: {type: string}
                  runs: {type: integer}
        description: Of all its runs.
      pending: {type: integer, description: Points that are not worked out yet.}
      points: {type: array, items: {$ref: "#/schemas/TrendPoint"}}
