# Counted events, and the metrics that are worked out from them.
pathItems:
  runs-run-counters:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getCounters
      tags: [results]
      summary: Metrics and their events, in all, over time, by thread and by execution
      x-role: viewer
      parameters:
        - {$ref: "common.yaml#/parameters/execution"}
        - name: region
          in: query
          schema: {type: string}
          description: Only what was counted in this marked region.
        - name: buckets
          in: query
          schema: {type: integer, maximum: 4000, default: 200}
          description: The most points in time to give.
        - name: limit
          in: query
          schema: {type: integer, maximum: 1000, default: 100}
          description: The most threads to give.
      responses:
        "200":
          description: Counts add up the executions. Any run answers, with what it has counted.
          content: {application/json: {schema: {$ref: "#/schemas/Counters"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

schemas:
  Outcome:
    type: object
    required: [value, state, source, note]
    properties:
      value: {type: [number, "null"], description: Null unless the state is `ok`.}
      state:
        type: string
        enum: [ok, unavailable]
        description: A formula that would divide by zero is unavailable, but keeps its `source`.
      source: {$ref: "common.yaml#/schemas/ValueSource"}
      note: {type: [string, "null"], description: "Why it has no value, or what limits it."}

  MetricDefinition:
    type: object
    required: [name, category, label, unit, formula, meaning, better, high]
    properties:
      name: {type: string}
      category: {type: string}
      label: {type: string}
      unit:
        type: string
        description: >-
          `share` (0 to 1, shown as a percentage), `ratio` (a bare number), `count`, `ns`, `bytes`,
          or words to put after the number.
      formula: {type: string}
      meaning: {type: [string, "null"]}
      better: {type: [string, "null"], enum: [lower, higher, null]}
      high: {type: [number, "null"], description: From this value on it deserves a look.}

  ExecutionSpread:
    description: Of the values of single executions. Null unless there are several.
    type: [object, "null"]
    required: [mean, least, most, deviation]
    properties:
      mean: {type: number}
      least: {type: number}
      most: {type: number}
      deviation: {type: number, description: The sample's standard deviation.}

  CountedMetric:
    allOf:
      - {$ref: "#/schemas/MetricDefinition"}
      - {$ref: "#/schemas/Outcome"}
    type: object
    required: [events, spread]
    properties:
      events:
        type: array
        description: What the formula was given, from one group. The run's `events` say more of each.
        items:
          type: object
          required: [name, value]
          properties:
            name: {type: string}
            value: {type: [number, "null"]}
      spread: {$ref: "#/schemas/ExecutionSpread"}

  MetricCategory:
    type: object
    required: [name, label, meaning, metrics]
    properties:
      name: {type: string}
      label: {type: string}
      meaning: {type: [string, "null"]}
      metrics: {type: array, items: {$ref: "#/schemas/CountedMetric"}}

  CountedEvent:
    allOf:
      - {$ref: "#/schemas/Outcome"}
    type: object
    required: [name, meaning, unit, coverage, chosen, can_sample, has_samples, spread]
    properties:
      name: {type: string}
      meaning: {type: [string, "null"]}
      unit: {type: string}
      coverage:
        type: [number, "null"]
        description: The share of the time in which it had a counter. Under 1, it was scaled up.
      chosen: {type: boolean, description: The task asked for it by name.}
      can_sample: {type: boolean, description: A hotspot task can take this name as its `event`.}
      has_samples: {type: boolean, description: This run's own views take it as their `metric`.}
      spread: {$ref: "#/schemas/ExecutionSpread"}

  CountedValues:
    description: Values by name. One that is unavailable is null.
    type: object
    required: [metrics, events]
    properties:
      metrics: {type: object, additionalProperties: {type: [number, "null"]}}
      events: {type: object, additionalProperties: {type: [number, "null"]}}

  CountedExecution:
    allOf:
      - {$ref: "#/schemas/CountedValues"}
    type: object
    required: [execution, elapsed_ns]
    properties:
      execution: {type: integer, description: From 1.}
      elapsed_ns: {type: [number, "null"]}

  CountedThread:
    allOf:
      - {$ref: "#/schemas/CountedValues"}
    type: object
    required: [thread_id, thread, tid, process, pid, execution]
    properties:
      thread_id: {type: integer}
      thread: {type: string}
      tid: {type: integer}
      process: {type: string}
      pid: {type: integer}
      execution: {type: integer}

  CountsOverTime:
    description: Null for a region, and for a run without series of events, such as a simulated one.
    type: [object, "null"]
    required: [duration_ns, bucket_ns, execution_starts_ns, metrics, events]
    properties:
      duration_ns: {type: number}
      bucket_ns: {type: number, description: The last bucket runs to the end.}
      execution_starts_ns: {type: array, items: {type: number}}
      metrics:
        type: object
        description: A value for each bucket. A plain count is for each second.
        additionalProperties: {type: array, items: {type: [number, "null"]}}
      events:
        type: object
        description: For each bucket, the count for each second.
        additionalProperties: {type: array, items: {type: [number, "null"]}}

  Counters:
    type: object
    required: [simulated, cpu, sets, region, regions, elapsed_ns, categories, events, executions,
      thread_count, threads, over_time]
    properties:
      simulated: {type: boolean}
      cpu: {type: [string, "null"], description: The id by which the sets were chosen.}
      sets: {type: array, items: {type: string}}
      region: {type: [string, "null"]}
      regions: {type: array, items: {type: string}, description: Those that have counts.}
      elapsed_ns:
        type: [number, "null"]
        description: A formula's `seconds`. Null for a simulation, whose time means nothing.
      categories: {type: array, items: {$ref: "#/schemas/MetricCategory"}}
      events: {type: array, items: {$ref: "#/schemas/CountedEvent"}}
      executions:
        type: array
        items: {$ref: "#/schemas/CountedExecution"}
        description: Empty unless there are several.
      thread_count: {type: integer}
      threads:
        type: array
        items: {$ref: "#/schemas/CountedThread"}
        description: The busiest first.
      over_time: {$ref: "#/schemas/CountsOverTime"}

  ComparedMetric:
    description: A comparison's `counter_metrics`. Its `counters` have the events.
    allOf:
      - {$ref: "#/schemas/MetricDefinition"}
    type: object
    required: [category_label, source, note, baseline, candidate, noise, significant]
    properties:
      category_label: {type: string}
      source: {$ref: "common.yaml#/schemas/ValueSource"}
      note: {type: [string, "null"]}
      baseline: {type: [number, "null"]}
      candidate: {type: [number, "null"]}
      noise: {type: [number, "null"], description: Null where nothing tells how runs vary.}
      significant: {type: boolean}
