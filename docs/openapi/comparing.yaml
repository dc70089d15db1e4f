# Two runs side by side. A `noise` is half the width of the confidence interval of a difference.
pathItems:
  compare:
    get:
      operationId: compare
      tags: [comparing]
      summary: The verdict, and each function's cost in both runs
      x-role: viewer
      parameters:
        - {$ref: "#/parameters/baseline"}
        - {$ref: "#/parameters/candidate"}
        - {$ref: "#/parameters/judged_metric"}
        - {$ref: "#/parameters/scale"}
        - {$ref: "#/parameters/baseline_work"}
        - {$ref: "#/parameters/candidate_work"}
        - {$ref: "common.yaml#/parameters/labels"}
        - {$ref: "common.yaml#/parameters/region"}
        - {$ref: "common.yaml#/parameters/idle"}
        - {$ref: "common.yaml#/parameters/fold_inlined"}
        - {$ref: "common.yaml#/parameters/fold_libraries"}
        - {$ref: "common.yaml#/parameters/recursion"}
        - name: search
          in: query
          schema: {type: string}
          description: Words that must all occur in a row's function, module or file.
        - name: only
          in: query
          schema: {type: string, enum: [significant, total-significant, new, vanished]}
        - {name: id, in: query, schema: {type: integer}, description: Keeps one row.}
        - name: sort
          in: query
          schema: {type: string, default: "-change"}
          description: >-
            One of change, total_change, difference, total_difference, baseline, candidate,
            baseline_total, candidate_total, name, module and file, with `-` before it to fall.
        - {name: limit, in: query, schema: {type: integer}, description: The most rows to give.}
      responses:
        "200":
          description: The same as `perfboard compare --json`.
          content: {application/json: {schema: {$ref: "#/schemas/Comparison"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  compare-tree:
    get:
      operationId: compareTrees
      tags: [comparing]
      summary: Both call trees in one
      x-role: viewer
      parameters:
        - {$ref: "#/parameters/baseline"}
        - {$ref: "#/parameters/candidate"}
        - {$ref: "#/parameters/judged_metric"}
        - {$ref: "#/parameters/scale"}
        - {$ref: "#/parameters/baseline_work"}
        - {$ref: "#/parameters/candidate_work"}
        - {$ref: "common.yaml#/parameters/labels"}
        - {$ref: "common.yaml#/parameters/region"}
        - {$ref: "common.yaml#/parameters/idle"}
        - {$ref: "common.yaml#/parameters/fold_inlined"}
        - {$ref: "common.yaml#/parameters/fold_libraries"}
        - {$ref: "common.yaml#/parameters/recursion"}
        - {$ref: "common.yaml#/parameters/inverted"}
        - {$ref: "common.yaml#/parameters/path"}
        - {$ref: "common.yaml#/parameters/depth"}
        - {$ref: "common.yaml#/parameters/tree_search"}
        - {$ref: "common.yaml#/parameters/toward"}
        - {$ref: "common.yaml#/parameters/tree_limit"}
      responses:
        "200":
          description: A node weighs as much as its heavier side.
          content: {application/json: {schema: {$ref: "#/schemas/ComparedTree"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  compare-source:
    get:
      operationId: compareSource
      tags: [comparing]
      summary: A function's source in both runs
      x-role: viewer
      parameters:
        - {$ref: "#/parameters/baseline"}
        - {$ref: "#/parameters/candidate"}
        - {$ref: "#/parameters/judged_metric"}
        - {$ref: "#/parameters/scale"}
        - {$ref: "#/parameters/baseline_work"}
        - {$ref: "#/parameters/candidate_work"}
        - {$ref: "common.yaml#/parameters/labels"}
        - {$ref: "common.yaml#/parameters/region"}
        - {$ref: "common.yaml#/parameters/idle"}
        - {$ref: "common.yaml#/parameters/fold_inlined"}
        - {$ref: "common.yaml#/parameters/fold_libraries"}
        - {$ref: "common.yaml#/parameters/recursion"}
        - name: function
          in: query
          required: true
          schema: {type: integer}
          description: A row's `id`.
        - name: against
          in: query
          schema: {type: integer}
          description: The row to show beside a function that only one run has.
      responses:
        "200":
          description: Lines are laid out in rows by a diff.
          content: {application/json: {schema: {$ref: "#/schemas/ComparedSource"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

parameters:
  baseline:
    name: baseline
    in: query
    required: true
    schema: {type: integer}
    description: A run's id.
  candidate:
    name: candidate
    in: query
    required: true
    schema: {type: integer}
    description: A run's id.
  judged_metric:
    name: metric
    in: query
    schema: {type: string}
    description: "What to judge: a metric, elapsed, user-time, system-time or a counter."
  scale: {name: scale, in: query, schema: {$ref: "#/schemas/Scale"}}
  baseline_work:
    name: baseline_work
    in: query
    schema: {type: number}
    description: Units of work in one execution, in place of the run's own count.
  candidate_work:
    name: candidate_work
    in: query
    schema: {type: number}
    description: The same for the candidate.

schemas:
  Scale:
    type: string
    enum: [execution, share, second, work]
    description: What costs are divided by.

  ComparedValue:
    type: object
    required: [name, label, unit, note, source, baseline, candidate, noise]
    properties:
      name: {type: string}
      label: {type: string}
      unit: {type: [string, "null"]}
      note: {type: [string, "null"]}
      source: {$ref: "common.yaml#/schemas/ValueSource"}
      baseline: {type: [number, "null"]}
      candidate: {type: [number, "null"]}
      noise: {type: [number, "null"]}

  Measure:
    description: What the verdict is about.
    allOf:
      - {$ref: "#/schemas/ComparedValue"}
    type: object
    required: [scale, baseline_values, candidate_values]
    properties:
      scale: {$ref: "#/schemas/Scale"}
      baseline_values: {type: array, items: {type: [number, "null"]}}
      candidate_values: {type: array, items: {type: [number, "null"]}}

  ComparedCounter:
    allOf:
      - {$ref: "#/schemas/ComparedValue"}
    type: object
    required: [significant]
    properties:
      significant: {type: boolean}

  ComparedCosts:
    type: object
    required: [baseline, candidate, baseline_total, candidate_total, noise, total_noise]
    properties:
      baseline: {type: number}
      candidate: {type: number}
      baseline_total: {type: number}
      candidate_total: {type: number}
      noise: {type: [number, "null"]}
      total_noise: {type: [number, "null"]}

  PairedFunction:
    allOf:
      - {$ref: "results.yaml#/schemas/FunctionName"}
    type: object
    required: [id, baseline_id, candidate_id]
    properties:
      id: {type: integer, description: Names the function in this pair of runs.}
      baseline_id: {type: [integer, "null"]}
      candidate_id: {type: [integer, "null"]}

  ComparedRow:
    allOf:
      - {$ref: "#/schemas/PairedFunction"}
      - {$ref: "#/schemas/ComparedCosts"}
    type: object
    required: [significant, total_significant, status]
    properties:
      significant: {type: boolean}
      total_significant: {type: boolean}
      status: {type: string, enum: [both, new, vanished, rare, moved, unmatched]}

  Difference:
    type: object
    required: [kind, name, label, baseline, candidate]
    properties:
      kind: {type: string, enum: [setting, machine, binary]}
      name: {type: string}
      label: {type: string}
      baseline: {type: [string, "null"]}
      candidate: {type: [string, "null"]}

  Comparison:
    type: object
    required: [verdict, text, reasons, notes, change, noise, confidence, noise_source, measure,
      measures, executions, work, differences, counters, counter_scale, scale, scales, metric,
      baseline_total, candidate_total, baseline, candidate, row_count, counts, rows]
    properties:
      verdict:
        type: string
        enum: [faster, slower, within-noise, not-comparable, different]
        description: Only two system runs can be `different`.
      system: {$ref: "system.yaml#/schemas/ComparedSystems"}
      text: {type: string}
      reasons: {type: array, items: {type: string}, description: Why the runs cannot be compared.}
      notes: {type: array, items: {type: string}}
      change: {type: [number, "null"], description: As a share of the baseline's measure.}
      noise: {type: [number, "null"], description: As a share of the baseline's measure.}
      confidence: {type: number}
      noise_source: {type: [string, "null"], enum: [repeats, one-side, sampling, assumed, time, null]}
      measure: {$ref: "#/schemas/Measure"}
      measures:
        type: array
        items: {type: string}
        description: What the parameter `metric` may be.
      executions:
        type: object
        required: [baseline, candidate]
        properties:
          baseline: {type: integer}
          candidate: {type: integer}
      work:
        type: object
        required: [unit, baseline, candidate]
        properties:
          unit: {type: [string, "null"]}
          baseline: {type: [number, "null"]}
          candidate: {type: [number, "null"]}
      differences: {type: array, items: {$ref: "#/schemas/Difference"}}
      counters: {type: array, items: {$ref: "#/schemas/ComparedCounter"}}
      counter_metrics: {type: array, items: {$ref: "counters.yaml#/schemas/ComparedMetric"}}
      counter_scale: {$ref: "#/schemas/Scale"}
      scale: {$ref: "#/schemas/Scale"}
      scales: {type: array, items: {$ref: "#/schemas/Scale"}}
      metric: {$ref: "results.yaml#/schemas/Metric"}
      baseline_total: {type: number}
      candidate_total: {type: number}
      baseline: {$ref: "results.yaml#/schemas/Summary"}
      candidate: {$ref: "results.yaml#/schemas/Summary"}
      region: {type: [string, "null"], description: The marked region that all else is of.}
      regions: {type: array, items: {$ref: "regions.yaml#/schemas/ComparedRegion"}}
      findings: {type: array, items: {$ref: "findings.yaml#/schemas/ComparedFinding"}}
      wait_reasons: {type: [array, "null"], items: {$ref: "waits.yaml#/schemas/ComparedReason"}}
      idle: {$ref: "waits.yaml#/schemas/ComparedIdle"}
      row_count: {type: integer}
      counts:
        type: object
        required: [significant, total_significant, new, vanished]
        properties:
          significant: {type: integer}
          total_significant: {type: integer}
          new: {type: integer}
          vanished: {type: integer}
      rows: {type: array, items: {$ref: "#/schemas/ComparedRow"}}

  ComparedTreeFunction:
    allOf:
      - {$ref: "#/schemas/PairedFunction"}
    type: object
    required: [kernel, matches]
    properties:
      kernel: {type: boolean}
      matches: {type: boolean}

  ComparedNodes:
    allOf:
      - {$ref: "results.yaml#/schemas/TreeShape"}
    type: object
    required: [baseline_self, baseline_total, candidate_self, candidate_total]
    properties:
      baseline_self: {type: array, items: {type: number}}
      baseline_total: {type: array, items: {type: number}}
      candidate_self: {type: array, items: {type: number}}
      candidate_total: {type: array, items: {type: number}}

  ComparedTree:
    type: object
    required: [metric, scale, root, baseline_samples, candidate_samples, baseline_total,
      candidate_total, baseline_matched, candidate_matched, noise, functions, nodes]
    properties:
      metric: {$ref: "results.yaml#/schemas/Metric"}
      scale: {$ref: "#/schemas/Scale"}
      root: {type: integer}
      baseline_samples: {type: integer}
      candidate_samples: {type: integer}
      baseline_total: {type: number}
      candidate_total: {type: number}
      baseline_matched: {type: [number, "null"]}
      candidate_matched: {type: [number, "null"]}
      noise: {type: [number, "null"]}
      functions: {type: array, items: {$ref: "#/schemas/ComparedTreeFunction"}}
      nodes: {$ref: "#/schemas/ComparedNodes"}

  ComparedHalf:
    allOf:
      - {$ref: "results.yaml#/schemas/FunctionName"}
    type: object
    required: [id, function_id, self, total, self_without_line, skid_corrected, problems]
    properties:
      id: {type: integer}
      function_id: {type: integer}
      self: {type: number}
      total: {type: number}
      self_without_line: {type: number}
      skid_corrected: {type: boolean}
      problems: {type: array, items: {$ref: "common.yaml#/schemas/Problem"}}

  FileVersion:
    allOf:
      - {$ref: "results.yaml#/schemas/SourceText"}
    type: object
    required: [index]
    properties:
      index:
        type: [integer, "null"]
        description: Its place among the files of the run's own source.

  DiffRow:
    type: object
    required: [row, baseline_line, candidate_line]
    properties:
      row: {type: integer}
      baseline_line: {type: [integer, "null"]}
      candidate_line: {type: [integer, "null"]}

  DiffBlock:
    allOf:
      - {$ref: "#/schemas/DiffRow"}
    type: object
    required: [kind, count]
    properties:
      kind: {type: string, enum: [same, spaced, edited, replaced, removed, added, unknown]}
      count: {type: integer}

  ComparedLine:
    allOf:
      - {$ref: "#/schemas/DiffRow"}
      - {$ref: "#/schemas/ComparedCosts"}
    type: object
    properties: {}

  ComparedFile:
    type: object
    required: [baseline, candidate, same_text, aligned_by, moved, blocks, lines]
    properties:
      baseline: {anyOf: [{$ref: "#/schemas/FileVersion"}, {type: "null"}]}
      candidate: {anyOf: [{$ref: "#/schemas/FileVersion"}, {type: "null"}]}
      same_text: {type: boolean, description: "If so, only the baseline has `text`."}
      aligned_by: {type: [string, "null"], enum: [text, rough-text, number, null]}
      moved: {type: boolean}
      blocks: {type: array, items: {$ref: "#/schemas/DiffBlock"}}
      lines: {type: array, items: {$ref: "#/schemas/ComparedLine"}}

  ComparedSource:
    type: object
    required: [metric, scale, baseline, candidate, files]
    properties:
      metric: {$ref: "results.yaml#/schemas/Metric"}
      scale: {$ref: "#/schemas/Scale"}
      baseline: {anyOf: [{$ref: "#/schemas/ComparedHalf"}, {type: "null"}]}
      candidate: {anyOf: [{$ref: "#/schemas/ComparedHalf"}, {type: "null"}]}
      files: {type: array, items: {$ref: "#/schemas/ComparedFile"}}
