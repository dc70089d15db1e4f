# Shared cache lines and access patterns. Times are in nanoseconds, and sizes in bytes.
pathItems:
  runs-run-memory:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getMemory
      tags: [results]
      summary: Shared cache lines and access patterns of a memory analysis
      x-role: viewer
      parameters:
        - name: limit
          in: query
          schema: {type: integer, default: 20}
          description: How many lines and measured instructions to list. It gives no more than 200.
        - {$ref: "common.yaml#/parameters/execution"}
        - {$ref: "common.yaml#/parameters/from_ns"}
        - {$ref: "common.yaml#/parameters/to_ns"}
        - {$ref: "common.yaml#/parameters/threads"}
        - {$ref: "common.yaml#/parameters/focus"}
        - {$ref: "common.yaml#/parameters/drop"}
        - {$ref: "common.yaml#/parameters/region"}
      responses:
        "200":
          description: What the selection shows.
          content: {application/json: {schema: {$ref: "#/schemas/Memory"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

schemas:
  CodePlace:
    type: object
    required: [function, function_id, file, line]
    properties:
      function: {type: string}
      function_id: {type: integer}
      file: {type: [string, "null"]}
      line: {type: [integer, "null"]}

  MemoryInstruction:
    description: The place is the nearest line of the program's own code.
    allOf:
      - {$ref: "#/schemas/CodePlace"}
    type: object
    required: [inner, module, code_address]
    properties:
      inner: {type: [string, "null"], description: "The function that has the instruction, if it is another."}
      module: {type: [string, "null"]}
      code_address: {type: string, description: "In the module, in hexadecimal."}

  MemoryUse:
    type: object
    required: [reads, writes, atomic, time_ns, hitm]
    properties:
      reads: {type: boolean}
      writes: {type: boolean}
      atomic: {type: boolean}
      time_ns: {type: number}
      hitm: {type: integer}

  LineOffset:
    allOf:
      - {$ref: "#/schemas/MemoryUse"}
    type: object
    required: [offset, size, name, threads, users, sites]
    properties:
      offset: {type: integer}
      size: {type: [integer, "null"], description: The hardware does not tell it.}
      name: {type: [string, "null"]}
      threads: {type: integer}
      users:
        type: array
        items:
          allOf:
            - {$ref: "#/schemas/MemoryUse"}
          type: object
          required: [group]
          properties:
            group: {type: integer, description: An index of the line's groups.}
      sites:
        type: array
        description: The six costliest.
        items:
          allOf:
            - {$ref: "#/schemas/MemoryUse"}
            - {$ref: "#/schemas/MemoryInstruction"}
          type: object
          required: [stack]
          properties:
            stack: {type: array, items: {$ref: "#/schemas/CodePlace"}, description: Innermost first.}

  SharedLine:
    allOf:
      - {$ref: "#/schemas/MemoryInstruction"}
    type: object
    required: [address, pid, execution, kind, evidence, data, time_ns, false_share, share, samples, hitm,
               hitm_cycles, threads, groups, offsets]
    properties:
      address: {type: string}
      pid: {type: integer}
      execution: {type: integer}
      kind: {type: string, enum: [false-sharing, true-sharing, mixed, unclear]}
      evidence: {type: string, enum: [inferred, hardware]}
      data: {type: [string, "null"], description: "A variable, `heap`, or a thread's stack."}
      time_ns: {type: [number, "null"], description: In accesses that met another thread's.}
      false_share: {type: [number, "null"], description: "Of the meetings, those on different bytes."}
      share: {type: [number, "null"], description: Of the selection's CPU time.}
      samples: {type: integer}
      hitm: {type: integer, description: Sampled loads that took the line from another core.}
      hitm_cycles: {type: [number, "null"], description: Their mean latency.}
      threads: {type: integer}
      groups:
        type: array
        description: Up to 32 threads, or groups of those that started on one function.
        items:
          type: object
          required: [entry, threads, thread, tid]
          properties:
            entry: {type: string}
            threads: {type: integer}
            thread: {type: [string, "null"]}
            tid: {type: [integer, "null"]}
      offsets: {type: array, items: {$ref: "#/schemas/LineOffset"}}

  AccessPattern:
    allOf:
      - {$ref: "#/schemas/MemoryInstruction"}
    type: object
    required: [kind, wasteful, reads, writes, data, size, stride_bytes, used_bytes, copies, bursts,
               agreeing, time_ns, share]
    properties:
      kind: {type: string, enum: [sequential, strided, irregular]}
      wasteful: {type: boolean}
      reads: {type: boolean}
      writes: {type: boolean}
      data: {type: [string, "null"]}
      size: {type: integer}
      stride_bytes: {type: [integer, "null"], description: For one iteration of the source's loop.}
      used_bytes: {type: [integer, "null"], description: Of each line that it fetches.}
      copies: {type: integer, description: How many times it is unrolled.}
      bursts: {type: integer}
      agreeing: {type: integer, description: The bursts that showed this pattern.}
      time_ns: {type: number, description: Of the straight code around it.}
      share: {type: number}

  MeasuredInstruction:
    allOf:
      - {$ref: "#/schemas/MemoryInstruction"}
    type: object
    required: [reads, writes, samples, hitm, latency_cycles, sources]
    properties:
      reads: {type: boolean}
      writes: {type: boolean}
      samples: {type: integer}
      hitm: {type: integer}
      latency_cycles: {type: [number, "null"], description: The mean.}
      sources: {type: object, additionalProperties: {type: integer}, description: Samples by the level that served them.}

  Memory:
    type: object
    required: [line_bytes, samples, address_share, hardware_samples, line_count, lines, patterns, instructions]
    properties:
      line_bytes: {type: integer}
      samples: {type: integer, description: Of the timer.}
      address_share: {type: [number, "null"], description: "Of those, the share that gave an address."}
      hardware_samples: {type: integer}
      line_count: {type: integer, description: Before the limit.}
      lines: {type: array, items: {$ref: "#/schemas/SharedLine"}}
      patterns: {type: array, items: {$ref: "#/schemas/AccessPattern"}}
      instructions: {type: array, items: {$ref: "#/schemas/MeasuredInstruction"}}
