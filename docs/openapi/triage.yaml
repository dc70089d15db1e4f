# Quantities over time, and where a run's time went.
pathItems:
  runs-run-hotspot-task:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getHotspotTask
      tags: [results]
      summary: The task that samples an event on the run's target
      x-role: viewer
      parameters:
        - name: event
          in: query
          schema: {type: string}
          description: Without it, the task samples CPU time. A node checks the name when it is started.
      responses:
        "200":
          description: Nothing is started.
          content: {application/json: {schema: {$ref: "#/schemas/NextAnalysis"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  runs-run-series:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getSeries
      tags: [results]
      summary: The target's and the machine's figures over time
      x-role: viewer
      parameters:
        - name: names
          in: query
          schema: {type: string}
          description: Names with commas between. One that ends in a full stop is a prefix.
        - name: buckets
          in: query
          schema: {type: integer, maximum: 4000, default: 200}
          description: The most to give.
        - {$ref: "common.yaml#/parameters/execution"}
      responses:
        "200":
          description: The series, in the order recorded.
          content: {application/json: {schema: {$ref: "#/schemas/SeriesSet"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

schemas:
  SeriesSet:
    type: object
    required: [duration_ns, bucket_ns, execution_starts_ns, series]
    properties:
      duration_ns: {type: number, description: The last bucket ends here.}
      bucket_ns: {type: [number, "null"], description: The last bucket runs to the end.}
      execution_starts_ns: {type: array, items: {type: number}}
      series: {type: array, items: {$ref: "#/schemas/Series"}}

  Series:
    description: An amount's `mean`, `peak` and `values` are for each second.
    type: object
    required: [name, subject, unit, kind, source, note, total, mean, peak, covered_ns, values]
    properties:
      name: {type: string}
      subject: {type: [string, "null"], description: "Which CPU, disk, interface or reason."}
      unit: {type: string}
      kind: {type: string, enum: [amount, level]}
      source: {$ref: "common.yaml#/schemas/ValueSource"}
      note: {type: [string, "null"]}
      total: {type: [number, "null"], description: Of an amount.}
      mean: {type: [number, "null"]}
      peak: {type: [number, "null"], description: The highest of any one reading.}
      covered_ns: {type: number, description: How much time its readings cover.}
      values: {type: array, items: {type: [number, "null"]}, description: Null is not known.}

  Triage:
    type: object
    required: [kind, verdict, reason, title, text, share, evidence, advice, link, basis, total_ns,
               parts, next]
    properties:
      kind:
        type: string
        enum: [cpu-bound, kernel-heavy, wait-bound, cpu-starved, memory-short, mixed, idle,
               too-short, no-data]
      verdict: {type: boolean, description: Whether it is also the first finding.}
      reason: {type: [string, "null"], description: What it mainly waits for or is starved by.}
      title: {type: string}
      text: {type: string}
      share: {type: [number, "null"]}
      evidence: {type: array, items: {type: string}}
      advice: {type: [string, "null"]}
      link: {anyOf: [{$ref: "findings.yaml#/schemas/FindingLink"}, {type: "null"}]}
      basis: {type: string, enum: [elapsed, cpus], description: Whose time the parts divide.}
      total_ns: {type: [number, "null"]}
      parts: {type: array, items: {$ref: "#/schemas/TimePart"}}
      next: {anyOf: [{$ref: "#/schemas/NextAnalysis"}, {type: "null"}]}

  TimePart:
    type: object
    required: [name, label, ns, share, source]
    properties:
      name: {type: string}
      label: {type: string}
      ns: {type: number}
      share: {type: number}
      source: {$ref: "common.yaml#/schemas/ValueSource"}

  NextAnalysis:
    type: object
    required: [analysis, label, changes, command]
    properties:
      analysis: {type: string}
      label: {type: string}
      changes: {type: object, description: The task's fields that differ. Null clears one.}
      command: {type: [string, "null"], description: The same for a shell.}
