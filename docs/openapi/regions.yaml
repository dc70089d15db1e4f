# The regions that a program marked with perfboard.h. Times are in nanoseconds, and add up all executions.
pathItems:
  runs-run-regions:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getRegions
      tags: [results]
      summary: Marked regions with their calls, times, counters and threads
      x-role: viewer
      parameters:
        - name: limit
          in: query
          schema: {type: integer, default: 1024}
          description: How many of the longest to list. It gives no more than the default.
        - name: brief
          in: query
          schema: {type: boolean}
          description: Leaves out counters, metrics, threads and repeats.
        - {$ref: "common.yaml#/parameters/execution"}
        - {$ref: "common.yaml#/parameters/threads"}
        - {$ref: "common.yaml#/parameters/region"}
      responses:
        "200":
          description: The list is empty if the program marked none.
          content: {application/json: {schema: {$ref: "#/schemas/Regions"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

schemas:
  RegionPart:
    description: Those that are available add up to the wall time.
    type: object
    required: [name, ns, share, source, note]
    properties:
      name: {type: string, description: "`running` without stalls, `memory-stall`, or a reason for waiting."}
      ns: {type: [number, "null"]}
      share: {type: [number, "null"]}
      source: {$ref: "common.yaml#/schemas/ValueSource"}
      note: {type: [string, "null"]}

  RegionTimes:
    type: object
    required: [calls, recursive_calls, cut_calls, wall_ns, per_call_ns, source, note, parts]
    properties:
      calls: {type: number}
      recursive_calls: {type: number, description: Those begun while it was open already.}
      cut_calls: {type: number, description: Those whose beginning or end was not seen.}
      wall_ns: {type: [number, "null"], description: With the regions inside it. Summed over threads.}
      per_call_ns: {type: [number, "null"], description: For each call that is not recursive.}
      source: {$ref: "common.yaml#/schemas/ValueSource"}
      note: {type: [string, "null"]}
      parts: {type: array, items: {$ref: "#/schemas/RegionPart"}}

  RegionThread:
    allOf:
      - {$ref: "#/schemas/RegionTimes"}
    type: object
    required: [thread_id, thread, process, pid, tid, execution]
    properties:
      thread_id: {type: integer}
      thread: {type: [string, "null"]}
      process: {type: [string, "null"]}
      pid: {type: [integer, "null"]}
      tid: {type: [integer, "null"]}
      execution: {type: integer}

  RegionFigure:
    description: An event's count in a region, or a metric that is worked out from those.
    type: object
    required: [name, value, unit, source, note]
    properties:
      name: {type: string}
      label: {type: string}
      formula: {type: string}
      value: {type: [number, "null"]}
      unit: {type: string}
      source: {$ref: "common.yaml#/schemas/ValueSource"}
      note: {type: [string, "null"]}

  Region:
    allOf:
      - {$ref: "#/schemas/RegionTimes"}
    type: object
    required: [name, parent, depth, share, thread_count, longest_thread_ns]
    properties:
      name: {type: string}
      parent: {type: [string, "null"], description: The region that it was first seen inside.}
      depth: {type: integer, description: In this list.}
      share: {type: [number, "null"], description: Of the elapsed time. Null if it had several threads.}
      thread_count: {type: integer, description: The most in one execution.}
      longest_thread_ns: {type: number}
      counters: {type: array, items: {$ref: "#/schemas/RegionFigure"}}
      metrics: {type: array, items: {$ref: "#/schemas/RegionFigure"}}
      threads: {type: array, items: {$ref: "#/schemas/RegionThread"}, description: The 100 longest.}
      thread_rows: {type: integer, description: Before that limit.}
      repeats: {anyOf: [{$ref: "results.yaml#/schemas/Figure"}, {type: "null"}]}

  RegionList:
    description: Each follows its parent, and siblings are by falling wall time.
    type: array
    items: {$ref: "#/schemas/Region"}

  Regions:
    type: object
    required: [regions, region_count, executions, problems]
    properties:
      regions: {$ref: "#/schemas/RegionList"}
      region_count: {type: integer, description: Before the limit.}
      executions: {type: integer, description: How many are added up.}
      problems: {type: array, items: {$ref: "common.yaml#/schemas/Problem"}}

  ComparedRegionHalf:
    description: Null if that run lacks the region.
    type: [object, "null"]
    required: [calls, cut_calls, per_call_ns, thread_count, parts]
    properties:
      calls: {type: number, description: In one execution.}
      cut_calls: {type: number}
      per_call_ns: {type: [number, "null"]}
      thread_count: {type: integer}
      parts: {type: array, items: {$ref: "#/schemas/RegionPart"}}

  ComparedRegion:
    description: A region's wall time in both runs, on the scale of the comparison's `measure`.
    type: object
    required: [name, depth, baseline, candidate, noise, significant, estimated, baseline_details,
      candidate_details]
    properties:
      name: {type: string}
      depth: {type: integer}
      baseline: {type: [number, "null"]}
      candidate: {type: [number, "null"]}
      noise: {type: [number, "null"]}
      significant: {type: boolean}
      estimated: {type: boolean}
      baseline_details: {$ref: "#/schemas/ComparedRegionHalf"}
      candidate_details: {$ref: "#/schemas/ComparedRegionHalf"}
