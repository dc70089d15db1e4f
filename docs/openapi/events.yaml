pathItems:
  events:
    get:
      operationId: listEvents
      tags: [nodes]
      summary: The categories, metrics and events that a node can count
      description: It tries them as a task of the caller's would.
      x-role: member
      parameters:
        - {$ref: "common.yaml#/parameters/node"}
      responses:
        "200":
          description: What cannot be counted is listed too, with the reason.
          content: {application/json: {schema: {$ref: "#/schemas/Countable"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "429": {$ref: "common.yaml#/responses/Busy"}

schemas:
  Countable:
    type: object
    required: [cpu, sets, has_pmu, counts_kernel, simulation, categories, metrics, events]
    properties:
      cpu: {type: [string, "null"], description: The id by which the sets of metrics are chosen.}
      sets: {type: [array, "null"], items: {type: string}}
      has_pmu: {type: boolean, description: Whether any hardware event can be counted.}
      counts_kernel: {type: boolean, description: "If not, only user mode is counted."}
      simulation:
        type: [object, "null"]
        description: Whether a task can have `simulate`, which needs Valgrind.
        required: [available, reason, remedy]
        properties:
          available: {type: boolean}
          reason: {type: [string, "null"]}
          remedy: {type: [string, "null"]}
      categories: {type: array, items: {$ref: "#/schemas/CountableCategory"}}
      metrics: {type: array, items: {$ref: "#/schemas/CountableMetric"}}
      events: {type: array, items: {$ref: "#/schemas/CountableEvent"}}

  CountableCategory:
    description: It is available, or can be simulated, if any of its metrics is or can.
    type: object
    required: [name, label, meaning, available, reason, can_simulate]
    properties:
      name: {type: string}
      label: {type: string}
      meaning: {type: [string, "null"]}
      available: {type: boolean}
      reason: {type: [string, "null"], description: "Why not, in whole sentences."}
      can_simulate: {type: boolean}

  CountableMetric:
    type: object
    required: [name, category, label, unit, formula, meaning, events, available, reason,
      can_simulate]
    properties:
      name: {type: string}
      category: {type: string}
      label: {type: string}
      unit: {type: string}
      formula: {type: string}
      meaning: {type: [string, "null"]}
      events: {type: [array, "null"], items: {type: string}}
      available: {type: boolean}
      reason: {type: [string, "null"]}
      can_simulate: {type: boolean, description: "A simulation gives it, once Valgrind is there."}

  CountableEvent:
    type: object
    required: [name, kind, meaning, available, reason, can_simulate]
    properties:
      name: {type: string}
      kind:
        type: string
        description: >
          `hardware`, `software`, `machine` for one that counts only for the whole system, or
          `vendor` for one of the CPU's manual. Those are many, and are not tried.
      meaning: {type: [string, "null"]}
      available: {type: boolean}
      reason: {type: [string, "null"]}
      can_simulate: {type: boolean}
