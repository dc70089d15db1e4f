# What a run has measured. Values are in the metric's unit, and add up all executions.
pathItems:
  runs-run-summary:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getSummary
      tags: [results]
      summary: A run at a glance
      x-role: viewer
      parameters:
        - {$ref: "common.yaml#/parameters/metric"}
        - {$ref: "common.yaml#/parameters/execution"}
        - {$ref: "common.yaml#/parameters/from_ns"}
        - {$ref: "common.yaml#/parameters/to_ns"}
        - {$ref: "common.yaml#/parameters/threads"}
        - {$ref: "common.yaml#/parameters/focus"}
        - {$ref: "common.yaml#/parameters/drop"}
        - {$ref: "common.yaml#/parameters/within"}
        - {$ref: "common.yaml#/parameters/labels"}
        - {$ref: "common.yaml#/parameters/region"}
        - {$ref: "common.yaml#/parameters/idle"}
        - {$ref: "common.yaml#/parameters/hide"}
        - {$ref: "common.yaml#/parameters/fold_inlined"}
        - {$ref: "common.yaml#/parameters/fold_libraries"}
        - {$ref: "common.yaml#/parameters/recursion"}
      responses:
        "200":
          description: The summary.
          content: {application/json: {schema: {$ref: "#/schemas/Summary"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  runs-run-report:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getReport
      tags: [results]
      summary: The hotspot table
      x-role: viewer
      parameters:
        - name: by
          in: query
          schema:
            type: string
            enum: [function, line, file, module, thread, process, cpu, reason, syscall, lock]
            default: function
        - name: search
          in: query
          schema: {type: string}
          description: Words that must all occur in a row's names or file.
        - name: sort
          in: query
          schema: {type: string, default: "-self"}
          description: >-
            One of self, total, samples, name, module, file and the names of columns, with `-`
            before it to fall.
        - {$ref: "columns.yaml#/parameters/columns"}
        - {name: limit, in: query, schema: {type: integer}, description: The most rows to give.}
        - name: own
          in: query
          schema: {type: boolean}
          description: Keeps only the rows of the program's own functions.
        - name: brief
          in: query
          schema: {type: boolean}
          description: Leaves out what describes the whole run.
        - {$ref: "common.yaml#/parameters/metric"}
        - {$ref: "common.yaml#/parameters/execution"}
        - {$ref: "common.yaml#/parameters/from_ns"}
        - {$ref: "common.yaml#/parameters/to_ns"}
        - {$ref: "common.yaml#/parameters/threads"}
        - {$ref: "common.yaml#/parameters/focus"}
        - {$ref: "common.yaml#/parameters/drop"}
        - {$ref: "common.yaml#/parameters/within"}
        - {$ref: "common.yaml#/parameters/labels"}
        - {$ref: "common.yaml#/parameters/region"}
        - {$ref: "common.yaml#/parameters/idle"}
        - {$ref: "common.yaml#/parameters/hide"}
        - {$ref: "common.yaml#/parameters/fold_inlined"}
        - {$ref: "common.yaml#/parameters/fold_libraries"}
        - {$ref: "common.yaml#/parameters/recursion"}
      responses:
        "200":
          description: The same as `perfboard report --json`.
          content: {application/json: {schema: {$ref: "#/schemas/Report"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  runs-run-tree:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getTree
      tags: [results]
      summary: The call tree
      x-role: viewer
      parameters:
        - {$ref: "common.yaml#/parameters/inverted"}
        - {$ref: "common.yaml#/parameters/path"}
        - {$ref: "common.yaml#/parameters/depth"}
        - {$ref: "common.yaml#/parameters/tree_search"}
        - {$ref: "common.yaml#/parameters/toward"}
        - {$ref: "common.yaml#/parameters/tree_limit"}
        - {$ref: "common.yaml#/parameters/metric"}
        - {$ref: "common.yaml#/parameters/execution"}
        - {$ref: "common.yaml#/parameters/from_ns"}
        - {$ref: "common.yaml#/parameters/to_ns"}
        - {$ref: "common.yaml#/parameters/threads"}
        - {$ref: "common.yaml#/parameters/focus"}
        - {$ref: "common.yaml#/parameters/drop"}
        - {$ref: "common.yaml#/parameters/within"}
        - {$ref: "common.yaml#/parameters/labels"}
        - {$ref: "common.yaml#/parameters/region"}
        - {$ref: "common.yaml#/parameters/idle"}
        - {$ref: "common.yaml#/parameters/hide"}
        - {$ref: "common.yaml#/parameters/fold_inlined"}
        - {$ref: "common.yaml#/parameters/fold_libraries"}
        - {$ref: "common.yaml#/parameters/recursion"}
      responses:
        "200":
          description: The heaviest nodes.
          content: {application/json: {schema: {$ref: "#/schemas/Tree"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  runs-run-calls:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getCalls
      tags: [results]
      summary: A function's callers and callees
      x-role: viewer
      parameters:
        - name: function
          in: query
          required: true
          schema: {type: integer}
          description: A `function_id`.
        - {name: limit, in: query, schema: {type: integer}, description: The most of each to give.}
        - {$ref: "common.yaml#/parameters/metric"}
        - {$ref: "common.yaml#/parameters/execution"}
        - {$ref: "common.yaml#/parameters/from_ns"}
        - {$ref: "common.yaml#/parameters/to_ns"}
        - {$ref: "common.yaml#/parameters/threads"}
        - {$ref: "common.yaml#/parameters/focus"}
        - {$ref: "common.yaml#/parameters/drop"}
        - {$ref: "common.yaml#/parameters/within"}
        - {$ref: "common.yaml#/parameters/labels"}
        - {$ref: "common.yaml#/parameters/region"}
        - {$ref: "common.yaml#/parameters/idle"}
        - {$ref: "common.yaml#/parameters/hide"}
        - {$ref: "common.yaml#/parameters/fold_inlined"}
        - {$ref: "common.yaml#/parameters/fold_libraries"}
        - {$ref: "common.yaml#/parameters/recursion"}
      responses:
        "200":
          description: Both by falling total.
          content: {application/json: {schema: {$ref: "#/schemas/Calls"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  runs-run-timeline:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getTimeline
      tags: [results]
      summary: Cost over time, for each thread
      x-role: viewer
      parameters:
        - {name: buckets, in: query, schema: {type: integer, maximum: 4000, default: 400}}
        - name: function
          in: query
          schema: {type: integer}
          description: The `function_id` whose part to mark.
        - name: limit
          in: query
          schema: {type: integer, maximum: 1000, default: 50}
          description: The most threads to give.
        - {$ref: "common.yaml#/parameters/metric"}
        - {$ref: "common.yaml#/parameters/execution"}
        - {$ref: "common.yaml#/parameters/from_ns"}
        - {$ref: "common.yaml#/parameters/to_ns"}
        - {$ref: "common.yaml#/parameters/threads"}
        - {$ref: "common.yaml#/parameters/focus"}
        - {$ref: "common.yaml#/parameters/drop"}
        - {$ref: "common.yaml#/parameters/within"}
        - {$ref: "common.yaml#/parameters/labels"}
        - {$ref: "common.yaml#/parameters/region"}
        - {$ref: "common.yaml#/parameters/idle"}
        - {$ref: "common.yaml#/parameters/hide"}
        - {$ref: "common.yaml#/parameters/fold_inlined"}
        - {$ref: "common.yaml#/parameters/fold_libraries"}
        - {$ref: "common.yaml#/parameters/recursion"}
      responses:
        "200":
          description: The tracks.
          content: {application/json: {schema: {$ref: "#/schemas/Timeline"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  runs-run-source:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getSource
      tags: [results]
      summary: A function's source, with the cost of each line
      x-role: viewer
      parameters:
        - name: function
          in: query
          required: true
          schema: {type: integer}
          description: A `function_id`.
        - {$ref: "columns.yaml#/parameters/columns"}
        - {$ref: "common.yaml#/parameters/metric"}
        - {$ref: "common.yaml#/parameters/execution"}
        - {$ref: "common.yaml#/parameters/from_ns"}
        - {$ref: "common.yaml#/parameters/to_ns"}
        - {$ref: "common.yaml#/parameters/threads"}
        - {$ref: "common.yaml#/parameters/focus"}
        - {$ref: "common.yaml#/parameters/drop"}
        - {$ref: "common.yaml#/parameters/within"}
        - {$ref: "common.yaml#/parameters/labels"}
        - {$ref: "common.yaml#/parameters/region"}
        - {$ref: "common.yaml#/parameters/idle"}
        - {$ref: "common.yaml#/parameters/hide"}
        - {$ref: "common.yaml#/parameters/fold_inlined"}
        - {$ref: "common.yaml#/parameters/fold_libraries"}
        - {$ref: "common.yaml#/parameters/recursion"}
      responses:
        "200":
          description: Its own file first.
          content: {application/json: {schema: {$ref: "#/schemas/Source"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

schemas:
  Metric:
    type: object
    required: [name, unit, source]
    properties:
      name: {type: string}
      unit: {type: string}
      source: {$ref: "common.yaml#/schemas/ValueSource"}

  MetricTotal:
    allOf:
      - {$ref: "#/schemas/Metric"}
    type: object
    required: [total, samples]
    properties:
      total: {type: number}
      samples: {type: integer}

  Selected:
    description: What the selection holds.
    type: object
    required: [metric, total, samples]
    properties:
      metric: {$ref: "#/schemas/Metric"}
      region: {type: [string, "null"], description: The marked region that is selected.}
      idle: {$ref: "waits.yaml#/schemas/Idle"}
      total: {type: number}
      samples: {type: integer}

  FunctionName:
    type: object
    required: [function, signature, module, file, line]
    properties:
      function: {type: string}
      signature: {type: [string, "null"]}
      module: {type: [string, "null"]}
      file: {type: [string, "null"]}
      line: {type: [integer, "null"]}

  KnownFunction:
    allOf:
      - {$ref: "#/schemas/FunctionName"}
    type: object
    required: [function_id, kernel]
    properties:
      function_id: {type: integer, description: It holds within its run.}
      kernel: {type: boolean}

  Row:
    description: What a grouping does not tell apart is null or absent.
    type: object
    required: [function, signature, module, file, function_id, line, inlined, self, total, samples]
    properties:
      values: {$ref: "columns.yaml#/schemas/Values"}
      function: {type: [string, "null"]}
      signature: {type: [string, "null"]}
      module: {type: [string, "null"]}
      file: {type: [string, "null"]}
      function_id: {type: [integer, "null"]}
      line: {type: [integer, "null"]}
      inlined: {type: boolean}
      kernel: {type: boolean}
      self: {type: number}
      total: {type: number}
      samples: {type: integer, description: Of its self cost.}
      within: {type: string, description: Selects those samples.}
      thread: {type: [string, "null"]}
      process: {type: [string, "null"]}
      thread_id: {type: [integer, "null"]}
      pid: {type: [integer, "null"]}
      tid: {type: [integer, "null"]}
      execution: {type: [integer, "null"]}
      cpu: {type: [integer, "null"]}
      reason: {type: [string, "null"]}
      syscall: {type: [string, "null"]}
      lock: {type: [string, "null"]}

  Quality:
    type: object
    required: [lost_samples, complete_stacks, named_samples, problems, warnings]
    properties:
      events: {type: array, items: {$ref: "columns.yaml#/schemas/SampledEvent"}}
      lost_samples: {type: [integer, "null"]}
      throttles: {type: [integer, "null"]}
      complete_stacks: {type: [number, "null"]}
      named_samples: {type: [number, "null"]}
      steal_share: {type: [number, "null"]}
      sampled_ns: {type: [number, "null"], description: The CPU time that the samples stand for.}
      accounted_ns:
        type: [number, "null"]
        description: The kernel's own count, in the sampled modes.
      recorder_cpu_ns: {type: [number, "null"]}
      recorder_peak_bytes: {type: [number, "null"]}
      waits:
        type: [object, "null"]
        description: How whole a wait analysis is; null in any other.
        properties:
          switches: {type: [number, "null"], description: "Off a CPU, as recorded."}
          counted_switches:
            type: [number, "null"]
            description: The kernel's own count, where the account may have it.
          lost_records: {type: [number, "null"], description: Of switches and wake-ups.}
          lost_stacks: {type: [number, "null"]}
          unseen_wakeups:
            type: [number, "null"]
            description: Wake-ups whose wait for a CPU counts as blocked time.
          unknown_ns: {type: [number, "null"], description: Thread time in no known state.}
          estimated_ns: {type: [number, "null"], description: Waiting whose stack is estimated.}
          unseen_ns: {type: [number, "null"], description: Waiting without a stack.}
          unsampled_cpu_ns: {type: [number, "null"]}
          delays:
            type: [string, "null"]
            description: Where the delay after a wake-up is from; wakeups, totals or none.
      modules_without_debug_info:
        type: [array, "null"]
        items:
          type: object
          required: [module, share]
          properties:
            module: {type: string}
            share: {type: number}
      problems: {type: array, items: {$ref: "common.yaml#/schemas/Problem"}}
      warnings: {type: array, items: {type: string}, description: The problems as sentences.}

  Counter:
    type: object
    required: [name, value, unit, note, source]
    properties:
      name: {type: string}
      value: {type: [number, "null"]}
      unit: {type: [string, "null"]}
      note: {type: [string, "null"]}
      source: {$ref: "common.yaml#/schemas/ValueSource"}

  Repeats:
    type: object
    required: [planned, finished, executions, figures]
    properties:
      planned: {type: integer}
      finished: {type: integer}
      executions:
        type: array
        items:
          type: object
          required: [ending, status, text, finished]
          properties:
            ending: {$ref: "common.yaml#/schemas/Ending"}
            status: {type: [integer, "null"]}
            text: {type: string}
            finished: {type: boolean}
      figures: {type: array, items: {$ref: "#/schemas/Figure"}}

  Figure:
    description: A time, a metric or a counter over a run's executions.
    type: object
    required: [name, unit, kind, source, values, count, mean, minimum, maximum, deviation, noise]
    properties:
      name: {type: string}
      unit: {type: [string, "null"]}
      kind: {type: string, enum: [metric, time, counter]}
      source: {$ref: "common.yaml#/schemas/ValueSource"}
      values: {type: array, items: {type: [number, "null"]}}
      count: {type: integer, description: How many executions the rest is of.}
      mean: {type: number}
      minimum: {type: number}
      maximum: {type: number}
      deviation: {type: [number, "null"]}
      noise:
        type: [number, "null"]
        description: Half the width of the mean's confidence interval.

  WholeRun:
    description: The same whatever is selected.
    type: object
    properties:
      metrics: {type: array, items: {$ref: "#/schemas/MetricTotal"}}
      quality: {$ref: "#/schemas/Quality"}
      counters: {type: array, items: {$ref: "#/schemas/Counter"}}
      repeats: {anyOf: [{$ref: "#/schemas/Repeats"}, {type: "null"}]}
      work: {anyOf: [{$ref: "common.yaml#/schemas/Work"}, {type: "null"}]}
      triage: {anyOf: [{$ref: "triage.yaml#/schemas/Triage"}, {type: "null"}]}

  Report:
    allOf:
      - {$ref: "#/schemas/Selected"}
      - {$ref: "#/schemas/WholeRun"}
    type: object
    required: [row_count, rows]
    properties:
      columns: {$ref: "columns.yaml#/schemas/Columns"}
      row_count: {type: integer, description: Before the limit.}
      rows: {type: array, items: {$ref: "#/schemas/Row"}}
      system: {$ref: "system.yaml#/schemas/System"}
      counted: {$ref: "counters.yaml#/schemas/Counters"}
      memory: {$ref: "memory.yaml#/schemas/Memory"}
      regions: {$ref: "regions.yaml#/schemas/RegionList"}
      region_count: {type: integer}
      findings: {type: array, items: {$ref: "findings.yaml#/schemas/Finding"}}

  Summary:
    allOf:
      - {$ref: "#/schemas/Selected"}
      - {$ref: "#/schemas/WholeRun"}
    type: object
    required: [run, task, recording, machine, execution, ipc, processes, threads]
    properties:
      run: {type: [object, "null"], description: Facts from the run file.}
      task: {type: [object, "null"], description: Facts from the run file.}
      recording: {type: [object, "null"], description: Facts from the run file.}
      machine: {anyOf: [{$ref: "common.yaml#/schemas/Machine"}, {type: "null"}]}
      execution: {anyOf: [{$ref: "#/schemas/Execution"}, {type: "null"}]}
      ipc: {type: [number, "null"]}
      processes: {type: [integer, "null"]}
      threads: {type: [integer, "null"]}
      findings: {type: array, items: {$ref: "findings.yaml#/schemas/Finding"}}
      regions: {$ref: "regions.yaml#/schemas/RegionList"}
      region_count: {type: integer}
      labels: {$ref: "exchange.yaml#/schemas/LabelTotals"}
      top_functions: {type: array, items: {$ref: "#/schemas/Row"}}
      timeline: {anyOf: [{$ref: "#/schemas/CpusBusy"}, {type: "null"}]}

  Execution:
    type: object
    required: [elapsed_ns, user_ns, system_ns, ending, status, text]
    properties:
      elapsed_ns: {type: [number, "null"]}
      user_ns: {type: [number, "null"]}
      system_ns: {type: [number, "null"]}
      ending: {$ref: "common.yaml#/schemas/Ending"}
      status: {type: [integer, "null"], description: "The exit code, or the signal's number."}
      text: {type: string}

  CpusBusy:
    type: object
    required: [bucket_ns, user, kernel]
    properties:
      bucket_ns: {type: [number, "null"]}
      user: {type: array, items: {type: number}}
      kernel: {type: array, items: {type: number}}

  TreeShape:
    description: Columns with an entry for each node. Node 0 is the whole selection.
    type: object
    required: [parent, function, inlined, omitted]
    properties:
      parent: {type: array, items: {type: integer}}
      function: {type: array, items: {type: integer}, description: Positions in `functions`.}
      inlined: {type: array, items: {type: integer}, description: "0 or 1."}
      omitted: {type: array, items: {type: integer}, description: How many children are left out.}

  TreeNodes:
    allOf:
      - {$ref: "#/schemas/TreeShape"}
    type: object
    required: [self, total]
    properties:
      self: {type: array, items: {type: number}}
      total: {type: array, items: {type: number}}

  TreeFunction:
    allOf:
      - {$ref: "#/schemas/KnownFunction"}
    type: object
    required: [matches]
    properties:
      matches: {type: boolean}

  Tree:
    allOf:
      - {$ref: "#/schemas/Selected"}
    type: object
    required: [matched, root, functions, nodes]
    properties:
      matched: {type: [number, "null"], description: The cost of stacks that fit `search`.}
      root: {type: integer, description: The node that `path` leads to.}
      functions: {type: array, items: {$ref: "#/schemas/TreeFunction"}}
      nodes: {$ref: "#/schemas/TreeNodes"}

  Call:
    allOf:
      - {$ref: "#/schemas/KnownFunction"}
    type: object
    required: [inlined, total]
    properties:
      inlined: {type: boolean}
      total: {type: number}

  OfFunction:
    type: object
    required: [function, metric, total]
    properties:
      function: {$ref: "#/schemas/Row"}
      metric: {$ref: "#/schemas/Metric"}
      region: {type: [string, "null"], description: The marked region that is selected.}
      idle: {$ref: "waits.yaml#/schemas/Idle"}
      total: {type: number}
      samples: {type: integer}

  Calls:
    allOf:
      - {$ref: "#/schemas/OfFunction"}
    type: object
    required: [callers, callees, caller_count, callee_count]
    properties:
      callers: {type: array, items: {$ref: "#/schemas/Call"}}
      callees: {type: array, items: {$ref: "#/schemas/Call"}}
      caller_count: {type: integer}
      callee_count: {type: integer}

  Track:
    type: object
    required: [total, values, marked]
    properties:
      total: {type: number}
      values: {type: array, items: {type: number}, description: The cost in each bucket.}
      marked:
        type: [array, "null"]
        items: {type: number}
        description: The part of each under `function`.
      states:
        type: [object, "null"]
        additionalProperties: {type: array, items: {type: number}}
        description: In a wait run, the time in each bucket for each state that occurs.

  ThreadTrack:
    allOf:
      - {$ref: "#/schemas/Track"}
    type: object
    required: [thread, process, thread_id, pid, tid, execution]
    properties:
      thread: {type: [string, "null"]}
      process: {type: [string, "null"]}
      thread_id: {type: [integer, "null"]}
      pid: {type: [integer, "null"]}
      tid: {type: [integer, "null"]}
      execution: {type: [integer, "null"]}

  Timeline:
    allOf:
      - {$ref: "#/schemas/Selected"}
    type: object
    required: [metrics, functions, duration_ns, from_ns, to_ns, bucket_ns, executions, thread_count,
      all, others, threads]
    properties:
      metrics: {type: array, items: {$ref: "#/schemas/MetricTotal"}}
      functions:
        type: array
        items: {$ref: "#/schemas/KnownFunction"}
        description: Those that the parameters name.
      duration_ns: {type: [number, "null"], description: Of the longest execution.}
      from_ns: {type: number}
      to_ns: {type: number}
      bucket_ns: {type: [number, "null"]}
      executions: {type: integer}
      thread_count: {type: integer}
      all: {$ref: "#/schemas/Track"}
      others:
        anyOf: [{$ref: "#/schemas/Track"}, {type: "null"}]
        description: The threads past the limit.
      threads: {type: array, items: {$ref: "#/schemas/ThreadTrack"}}

  SourceText:
    type: object
    required: [path, status, text, self, total]
    properties:
      path: {type: string}
      status: {type: string, enum: [found, newer, missing, ambiguous, too-large]}
      text: {type: [string, "null"]}
      self: {type: number}
      total: {type: number}

  SourceFile:
    allOf:
      - {$ref: "#/schemas/SourceText"}
    type: object
    required: [found_path, hottest_line, lines]
    properties:
      found_path: {type: [string, "null"]}
      hottest_line: {type: [integer, "null"]}
      lines:
        type: array
        items:
          type: object
          required: [line, self, total]
          properties:
            line: {type: integer}
            self: {type: number}
            total: {type: number}
            values: {$ref: "columns.yaml#/schemas/Values"}

  Source:
    allOf:
      - {$ref: "#/schemas/OfFunction"}
    type: object
    required: [exact, skid_corrected, columns, self_without_line, files, problems]
    properties:
      exact: {type: boolean}
      columns: {$ref: "columns.yaml#/schemas/Columns"}
      skid_corrected: {type: boolean}
      self_without_line: {type: number}
      files: {type: array, items: {$ref: "#/schemas/SourceFile"}}
      problems: {type: array, items: {$ref: "common.yaml#/schemas/Problem"}}
