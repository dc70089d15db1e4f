# What a wait analysis has measured. Times are in nanoseconds, and add up all executions.
pathItems:
  runs-run-waits:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getWaits
      tags: [results]
      summary: Waits by reason, lock, system call, call site and thread
      x-role: viewer
      parameters:
        - name: limit
          in: query
          schema: {type: integer, maximum: 1000, default: 100}
          description: The most rows of each list.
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
          description: Always of wait-time. Each list is by falling total, and is empty in other runs.
          content: {application/json: {schema: {$ref: "#/schemas/Waits"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

schemas:
  Idle:
    description: Null unless the metric weighs waits.
    type: [object, "null"]
    required: [total, included]
    properties:
      total: {type: number, description: Idle waits that the rest of the selection takes.}
      included: {type: boolean, description: Whether the answer has them too.}

  WaitSum:
    type: object
    required: [total, waits, mean_ns, longest_ns]
    properties:
      total: {type: number}
      waits: {type: number, description: "How many, in whole or in part."}
      mean_ns: {type: [number, "null"]}
      longest_ns: {type: number}

  WaitSite:
    description: A line that waited for one reason. `file` and `line` are the call's.
    allOf:
      - {$ref: "results.yaml#/schemas/KnownFunction"}
      - {$ref: "#/schemas/WaitSum"}
    type: object
    required: [reason, syscall]
    properties:
      reason: {type: string}
      syscall: {type: [string, "null"], description: Null unless all its waits were in one.}

  WaitGroup:
    allOf:
      - {$ref: "#/schemas/WaitSum"}
    type: object
    required: [idle_ns, threads, within, sites, site_count]
    properties:
      reason: {type: string, description: "Of a reason's row, and a system call's largest."}
      syscall: {type: string}
      lock: {type: [string, "null"], description: Null for locks whose names are not known.}
      idle_ns: {type: number, description: "What is idle of it, whether or not the total has that."}
      threads: {type: integer, description: How many waited.}
      within: {type: string, description: Selects these waits.}
      sites: {type: array, items: {$ref: "#/schemas/WaitSite"}, description: At most ten.}
      site_count: {type: integer}

  ThreadTimes:
    type: object
    required: [lifetime_ns, running_ns, runnable_ns, blocked_ns, unknown_ns, idle_ns, delays,
      mean_delay_ns, longest_delay_ns]
    properties:
      lifetime_ns: {type: number}
      running_ns: {type: number}
      runnable_ns: {type: number}
      blocked_ns: {type: number}
      unknown_ns: {type: number, description: "The rest of the lifetime, whose records were lost."}
      idle_ns: {type: number, description: The idle part of blocked_ns.}
      delays: {type: number, description: How many waits for a CPU.}
      mean_delay_ns: {type: [number, "null"]}
      longest_delay_ns: {type: number}

  WaitingThread:
    allOf:
      - {$ref: "#/schemas/ThreadTimes"}
    type: object
    required: [thread, process, thread_id, pid, tid, execution, within, total, waits, reasons]
    properties:
      thread: {type: [string, "null"]}
      process: {type: [string, "null"]}
      thread_id: {type: integer}
      pid: {type: [integer, "null"]}
      tid: {type: [integer, "null"]}
      execution: {type: [integer, "null"]}
      within: {type: string}
      total: {type: number}
      waits: {type: number}
      reasons:
        type: object
        additionalProperties: {type: number}
        description: The parts of the total.

  Waits:
    allOf:
      - {$ref: "results.yaml#/schemas/Selected"}
    type: object
    required: [waits, states, reasons, locks, lock_count, syscalls, syscall_count, sites,
      site_count, threads, thread_count]
    properties:
      waits: {type: number, description: "How many, in whole or in part."}
      states: {anyOf: [{$ref: "#/schemas/ThreadTimes"}, {type: "null"}]}
      reasons: {type: array, items: {$ref: "#/schemas/WaitGroup"}}
      locks: {type: array, items: {$ref: "#/schemas/WaitGroup"}}
      lock_count: {type: integer}
      syscalls: {type: array, items: {$ref: "#/schemas/WaitGroup"}}
      syscall_count: {type: integer}
      sites: {type: array, items: {$ref: "#/schemas/WaitSite"}}
      site_count: {type: integer}
      threads: {type: array, items: {$ref: "#/schemas/WaitingThread"}}
      thread_count: {type: integer}

  ComparedReason:
    type: object
    required: [reason, baseline, candidate, noise, significant]
    properties:
      reason: {type: string}
      baseline: {type: number}
      candidate: {type: number}
      noise: {type: [number, "null"]}
      significant: {type: boolean}

  ComparedIdle:
    description: Null unless both runs are weighed by waits.
    type: [object, "null"]
    required: [baseline, candidate, included]
    properties:
      baseline: {type: number}
      candidate: {type: number}
      included: {type: boolean}
