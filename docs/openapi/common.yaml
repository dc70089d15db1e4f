# What several parts share.
parameters:
  metric:
    name: metric
    in: query
    schema: {type: string}
    description: The metric whose samples count. By default the run's first.
  execution:
    name: execution
    in: query
    schema: {type: integer, minimum: 1}
    description: One execution of a repeated run.
  from_ns:
    name: from_ns
    in: query
    schema: {type: integer, format: int64}
    description: Samples from this time on, since their execution began.
  to_ns:
    name: to_ns
    in: query
    schema: {type: integer, format: int64}
    description: Samples before this time.
  threads:
    name: threads
    in: query
    schema: {type: string}
    description: Samples of these `thread_id`s, with commas between them.
  focus:
    name: focus
    in: query
    schema: {type: integer}
    description: Stacks that hold this `function_id`, from its outermost call inward.
  drop:
    name: drop
    in: query
    schema: {type: string}
    description: Stacks that hold none of these `function_id`s.
  within:
    name: within
    in: query
    schema: {type: string}
    description: Samples that are the self cost of these report rows, as in `thread:2,function:17`.
  labels:
    name: labels
    in: query
    schema: {type: string}
    description: Samples with these labels, as in `reason=lock,syscall=futex`.
  region:
    name: region
    in: query
    schema: {type: string}
    description: Only what happened inside the marked region of this name.
  idle:
    name: idle
    in: query
    schema: {type: boolean}
    description: Also counts idle waits.
  hide:
    name: hide
    in: query
    schema: {type: string}
    description: Takes these `function_id`s out of stacks. Their cost goes to their callers.
  fold_inlined:
    name: fold_inlined
    in: query
    schema: {type: boolean}
    description: Takes inlined functions out of stacks.
  fold_libraries:
    name: fold_libraries
    in: query
    schema: {type: boolean}
    description: Takes the libraries that the program's own code calls out of stacks.
  recursion:
    name: recursion
    in: query
    schema: {type: string, enum: [direct, all]}
    description: Makes one frame of a function that calls itself, directly or in any way.
  inverted:
    name: inverted
    in: query
    schema: {type: boolean}
    description: Puts the sampled functions on top, with their callers as children.
  path:
    name: path
    in: query
    schema: {type: string}
    description: The functions' ids from the top down to the node to start at.
  depth: {name: depth, in: query, schema: {type: integer}, description: How many levels to give.}
  tree_search:
    name: search
    in: query
    schema: {type: string}
    description: Marks functions whose name or module holds this text.
  toward:
    name: toward
    in: query
    schema: {type: string}
    description: Keeps only the ways to this function's id, or with `search`, to what fits that.
  tree_limit:
    name: limit
    in: query
    schema: {type: integer, maximum: 20000, default: 2000}
    description: The most nodes to give.
  node: {name: node, in: query, schema: {type: string}, description: A node's name or id.}
  label:
    name: label
    in: query
    schema: {type: array, items: {type: string}}
    description: KEY=VALUE. It may be given several times.
  offset:
    name: offset
    in: query
    schema: {type: integer, minimum: 0}
    description: How many to skip.
  id_in_path:
    name: id
    in: path
    required: true
    schema: {type: integer}
    description: The id of what the path names.
  task_in_path:
    name: task
    in: path
    required: true
    schema: {type: integer}
    description: A task's id.
  run_in_path:
    name: run
    in: path
    required: true
    schema: {type: integer}
    description: A run's id.
  node_in_path:
    name: node
    in: path
    required: true
    schema: {type: integer}
    description: A node's id.
  project_in_path:
    name: project
    in: path
    required: true
    schema: {type: integer}
    description: A project's id.
  template_in_path:
    name: template
    in: path
    required: true
    schema: {type: integer}
    description: A template's id.

responses:
  Invalid:
    description: The request is not valid. `field` names the member or parameter at fault.
    content: {application/json: {schema: {$ref: "#/schemas/Error"}}}
  Unauthenticated:
    description: The credential is missing, wrong or no longer valid.
    content: {application/json: {schema: {$ref: "#/schemas/Error"}}}
  Forbidden:
    description: The caller may not do this, or the request came from another site.
    content: {application/json: {schema: {$ref: "#/schemas/Error"}}}
  NotFound:
    description: What the path or a parameter names does not exist.
    content: {application/json: {schema: {$ref: "#/schemas/Error"}}}
  Conflict:
    description: This is not possible in the present state.
    content: {application/json: {schema: {$ref: "#/schemas/Error"}}}
  TooLarge:
    description: The request is past a limit.
    content: {application/json: {schema: {$ref: "#/schemas/Error"}}}
  Busy:
    description: This is possible later.
    content: {application/json: {schema: {$ref: "#/schemas/Error"}}}

schemas:
  Error:
    type: object
    required: [kind, message, remedy, field]
    properties:
      kind:
        type: string
        enum: [failed, invalid, not-found, unauthenticated, forbidden, conflict, too-large, busy,
          unsupported, corrupt]
      message: {type: string, description: The cause.}
      remedy: {type: [string, "null"], description: What to do.}
      field: {type: [string, "null"]}

  Problem:
    description: Something that limits a result or a node.
    type: object
    required: [kind, message, remedy]
    properties:
      kind: {type: string}
      message: {type: string}
      remedy: {type: [string, "null"]}
      command: {type: [string, "null"], description: A shell command that mends it.}

  Reference:
    type: object
    required: [id, name]
    properties:
      id: {type: integer}
      name: {type: string}

  Role: {type: string, enum: [viewer, member, admin]}

  ValueSource: {type: string, enum: [measured, estimated, simulated, unavailable]}

  Ending:
    type: string
    enum: [none, exited, signalled, duration, stopped, size-limit, target-gone, while-done, imported]

  Work:
    description: How much work one execution does.
    type: object
    required: [count, unit]
    properties:
      count: {type: number}
      unit: {type: string}

  Machine:
    type: object
    properties:
      hostname: {type: [string, "null"]}
      os: {type: [string, "null"]}
      kernel: {type: [string, "null"]}
      arch: {type: [string, "null"]}
      cpu_model: {type: [string, "null"]}
      cpus: {type: [integer, "null"]}
      memory_bytes: {type: [integer, "null"], format: int64}
      page_bytes: {type: [integer, "null"]}
      virtual: {type: [boolean, "null"]}
    additionalProperties: true
