# The machines that tasks run on.
pathItems:
  nodes:
    get:
      operationId: listNodes
      tags: [nodes]
      summary: All nodes
      x-role: viewer
      responses:
        "200":
          description: The nodes.
          content:
            application/json:
              schema:
                type: object
                required: [nodes]
                properties:
                  nodes: {type: array, items: {$ref: "#/schemas/Node"}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
    post:
      operationId: addNode
      tags: [nodes]
      summary: Add a node, and get the command with which it joins
      x-role: admin
      requestBody:
        required: false
        content:
          application/json:
            schema:
              type: object
              properties:
                name: {type: [string, "null"]}
        description: Without a name, it takes its machine's.
      responses:
        "200":
          description: The token is shown only this once.
          content: {application/json: {schema: {$ref: "#/schemas/JoinOffer"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}

  nodes-node:
    parameters:
      - {$ref: "common.yaml#/parameters/node_in_path"}
    get:
      operationId: getNode
      tags: [nodes]
      summary: One node
      x-role: viewer
      responses:
        "200":
          description: The node.
          content: {application/json: {schema: {$ref: "#/schemas/Node"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
    patch:
      operationId: renameNode
      tags: [nodes]
      summary: Rename a node
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
      responses:
        "200":
          description: The node.
          content: {application/json: {schema: {$ref: "#/schemas/Node"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
    delete:
      operationId: deleteNode
      tags: [nodes]
      summary: Remove a node that has no runs
      x-role: admin
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {type: object, properties: {}}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  nodes-node-token:
    parameters:
      - {$ref: "common.yaml#/parameters/node_in_path"}
    post:
      operationId: inviteNode
      tags: [nodes]
      summary: Get a command with which a node joins again
      x-role: admin
      responses:
        "200":
          description: The token is shown only this once.
          content: {application/json: {schema: {$ref: "#/schemas/JoinOffer"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  nodes-node-revoke:
    parameters:
      - {$ref: "common.yaml#/parameters/node_in_path"}
    post:
      operationId: revokeNode
      tags: [nodes]
      summary: Shut a node's agent out
      x-role: admin
      responses:
        "200":
          description: The node.
          content: {application/json: {schema: {$ref: "#/schemas/Node"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  doctor:
    get:
      operationId: getDoctor
      tags: [nodes]
      summary: What the caller can measure on a node
      x-role: member
      parameters:
        - {$ref: "common.yaml#/parameters/node"}
      responses:
        "200":
          description: For a caller who cannot launch there, one problem says why.
          content: {application/json: {schema: {$ref: "#/schemas/Doctor"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  processes:
    get:
      operationId: listProcesses
      tags: [nodes]
      summary: The processes that the caller may attach to
      x-role: member
      parameters:
        - {$ref: "common.yaml#/parameters/node"}
      responses:
        "200":
          description: The busiest first.
          content: {application/json: {schema: {$ref: "#/schemas/ProcessList"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "429": {$ref: "common.yaml#/responses/Busy"}

schemas:
  Limits:
    description: What a node's own configuration allows.
    type: object
    required: [accounts, allows_system, program_dirs]
    properties:
      accounts: {type: [array, "null"], items: {type: string}, description: "Names and @groups."}
      allows_system: {type: boolean}
      program_dirs: {type: [array, "null"], items: {type: string}}

  Node:
    allOf:
      - {$ref: "common.yaml#/schemas/Reference"}
    type: object
    required: [state, is_built_in, last_seen_at, token_expires_at, version, agent_account, machine,
      can_sample, can_sample_kernel, has_pmu, limits, running, queued, account, refusal]
    properties:
      state: {type: string, enum: [online, offline, waiting, revoked]}
      is_built_in: {type: boolean}
      last_seen_at: {type: [integer, "null"], format: int64}
      token_expires_at:
        type: [integer, "null"]
        format: int64
        description: Of its join token, if it has one.
      version: {type: [string, "null"]}
      agent_account: {type: [string, "null"]}
      machine: {anyOf: [{$ref: "common.yaml#/schemas/Machine"}, {type: "null"}]}
      can_sample: {type: [boolean, "null"]}
      can_sample_kernel: {type: [boolean, "null"]}
      has_pmu: {type: [boolean, "null"]}
      limits: {anyOf: [{$ref: "#/schemas/Limits"}, {type: "null"}]}
      running: {type: integer}
      queued: {type: integer}
      account: {type: [string, "null"], description: The caller's OS account there.}
      refusal:
        anyOf: [{$ref: "common.yaml#/schemas/Error"}, {type: "null"}]
        description: Why the caller cannot launch there.

  JoinOffer:
    type: object
    required: [node, token, server, command, expires_at, pin]
    properties:
      node: {$ref: "#/schemas/Node"}
      token: {type: string}
      server: {type: string}
      command: {type: string}
      expires_at: {type: integer, format: int64}
      pin:
        type: [string, "null"]
        description: Of the server's certificate, unless agents need none.

  Check:
    type: object
    required: [name, status, detail, remedy, command]
    properties:
      name: {type: string}
      status: {type: string, enum: [ok, limited, unavailable]}
      detail: {type: [string, "null"]}
      remedy: {type: [string, "null"]}
      command: {type: [string, "null"]}

  Doctor:
    type: object
    required: [machine, account, can_sample, can_sample_kernel, has_pmu, problems, checks]
    properties:
      machine: {anyOf: [{$ref: "common.yaml#/schemas/Machine"}, {type: "null"}]}
      account: {type: [string, "null"]}
      can_sample: {type: boolean}
      can_sample_kernel: {type: boolean}
      has_pmu: {type: [boolean, "null"]}
      limits: {anyOf: [{$ref: "#/schemas/Limits"}, {type: "null"}]}
      problems: {type: array, items: {$ref: "common.yaml#/schemas/Problem"}}
      checks: {type: array, items: {$ref: "#/schemas/Check"}}

  Process:
    type: object
    required: [pid, parent, threads, name, user, command, container, container_id, unit, cgroup,
      cpu_s, cpu_share, memory_bytes]
    properties:
      pid: {type: integer}
      parent: {type: integer}
      threads: {type: integer}
      name: {type: string}
      user: {type: [string, "null"]}
      command: {type: [string, "null"]}
      container: {type: [string, "null"]}
      container_id: {type: [string, "null"]}
      unit: {type: [string, "null"]}
      cgroup: {type: [string, "null"]}
      cpu_s: {type: [number, "null"], description: "Its CPU time so far, unless it has just ended."}
      started_at: {type: [integer, "null"], format: int64, description: By the node's clock.}
      cpu_share: {type: [number, "null"], description: How many CPUs it keeps busy just now.}
      memory_bytes: {type: [integer, "null"], format: int64}

  ProcessList:
    type: object
    required: [processes, left_out, can_sample_system]
    properties:
      processes: {type: array, items: {$ref: "#/schemas/Process"}}
      left_out: {type: integer}
      can_sample_system: {type: boolean}
