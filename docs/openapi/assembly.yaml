# A function's machine code.
pathItems:
  runs-run-assembly:
    parameters:
      - {$ref: "common.yaml#/parameters/run_in_path"}
    get:
      operationId: getAssembly
      tags: [assembly]
      summary: A function's instructions, with the cost of each
      x-role: viewer
      parameters:
        - name: function
          in: query
          required: true
          schema: {type: integer}
          description: A `function_id`.
        - name: host
          in: query
          schema: {type: integer}
          description: For an inlined function, which of `hosts` to list.
        - {name: syntax, in: query, schema: {type: string, enum: [intel, att], default: intel}}
        - name: address
          in: query
          schema: {type: string}
          description: Where to centre a long function. By default its hottest instruction.
        - name: limit
          in: query
          schema: {type: integer, maximum: 50000, default: 10000}
          description: The most instructions to give.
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
          description: Without instructions, the first problem says why.
          content: {application/json: {schema: {$ref: "#/schemas/Assembly"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

schemas:
  Cost:
    type: object
    required: [self, total]
    properties:
      self: {type: number}
      total: {type: number}

  Host:
    allOf:
      - {$ref: "results.yaml#/schemas/KnownFunction"}
      - {$ref: "#/schemas/Cost"}
    type: object
    properties: {}

  Place:
    allOf:
      - {$ref: "#/schemas/Cost"}
    type: object
    required: [index, address, frame]
    properties:
      index: {type: integer, description: Counts from the first instruction of the first part.}
      address: {type: string}
      frame: {type: [integer, "null"], description: A position in `frames`.}

  Instruction:
    allOf:
      - {$ref: "#/schemas/Place"}
    type: object
    required: [bytes, text, flow, own, target, callees]
    properties:
      values: {$ref: "columns.yaml#/schemas/Values"}
      bytes: {type: string}
      text: {type: string}
      flow: {type: string, enum: [next, branch, jump, call, return, trap, data]}
      own: {type: boolean, description: "It is the function's, and not just its host's."}
      target:
        type: [object, "null"]
        required: [address, index, function, name]
        properties:
          address: {type: string}
          index: {type: [integer, "null"]}
          function: {type: [integer, "null"]}
          name: {type: [string, "null"]}
      callees:
        type: array
        items:
          type: object
          required: [function, total]
          properties:
            function: {type: integer}
            total: {type: number}

  Block:
    allOf:
      - {$ref: "#/schemas/Cost"}
    type: object
    required: [first, count, loop]
    properties:
      first: {type: integer}
      count: {type: integer}
      loop: {type: [integer, "null"]}

  Loop:
    allOf:
      - {$ref: "#/schemas/Place"}
    type: object
    required: [depth, instructions, parent]
    properties:
      depth: {type: integer}
      instructions: {type: integer}
      parent: {type: [integer, "null"]}

  Assembly:
    allOf:
      - {$ref: "results.yaml#/schemas/OfFunction"}
    type: object
    required: [exact, skid_corrected, columns, arch, syntax, host, hosts, self_without_code, parts,
      instruction_count, instructions, blocks, loops, hot, frames, functions, files, problems]
    properties:
      exact: {type: boolean}
      skid_corrected: {type: boolean}
      columns: {$ref: "columns.yaml#/schemas/Columns"}
      arch: {type: [string, "null"], enum: [x86_64, aarch64, null]}
      syntax: {type: [string, "null"], enum: [intel, att, null]}
      host: {type: integer}
      hosts: {type: array, items: {$ref: "#/schemas/Host"}}
      self_without_code: {type: number}
      parts:
        type: array
        items:
          type: object
          required: [name, address, size, first, count]
          properties:
            name: {type: [string, "null"]}
            address: {type: string}
            size: {type: integer}
            first: {type: integer}
            count: {type: integer}
      instruction_count: {type: integer}
      instructions: {type: array, items: {$ref: "#/schemas/Instruction"}}
      blocks: {type: array, items: {$ref: "#/schemas/Block"}}
      loops: {type: array, items: {$ref: "#/schemas/Loop"}}
      hot: {type: array, items: {$ref: "#/schemas/Place"}}
      frames:
        type: array
        items:
          type: object
          required: [function, file, line, caller]
          properties:
            function: {type: integer}
            file: {type: [integer, "null"]}
            line: {type: [integer, "null"]}
            caller: {type: [integer, "null"]}
      functions: {type: array, items: {$ref: "results.yaml#/schemas/KnownFunction"}}
      files: {type: array, items: {type: string}}
      problems: {type: array, items: {$ref: "common.yaml#/schemas/Problem"}}
