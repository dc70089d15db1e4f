schemas:
  Finding:
    type: object
    required: [kind, verdict, title, text, share, function, function_id, module, file, line,
               evidence, advice, link, next_analysis]
    properties:
      kind: {type: string}
      verdict: {type: boolean, description: Whether it is the run's verdict.}
      title: {type: string}
      reason: {type: [string, "null"], description: What a verdict mainly blames.}
      text: {type: string}
      share: {type: [number, "null"], description: Of the time that the text speaks of.}
      function: {type: [string, "null"]}
      function_id: {type: [integer, "null"]}
      module: {type: [string, "null"]}
      file: {type: [string, "null"]}
      line: {type: [integer, "null"]}
      evidence: {type: array, items: {type: string}}
      advice: {type: [string, "null"], description: What to try.}
      link: {anyOf: [{$ref: "#/schemas/FindingLink"}, {type: "null"}]}
      lock: {type: [string, "null"], description: "Of lock-contention: the lock most waited for."}
      event: {type: string, description: "Of cache, TLB and branch misses: the event that counts them."}
      address: {type: string, description: "Of sharing: the cache line."}
      offsets: {type: array, items: {type: integer}, description: "Of sharing: those in use."}
      stride_bytes: {type: integer, description: Of strided-access.}
      used_bytes: {type: integer, description: "Of strided-access: of each line."}
      code_address: {type: string, description: Of sharing and strided-access.}
      data: {type: [string, "null"], description: Of sharing and strided-access.}
      next_analysis: {type: [string, "null"], description: The analysis that would tell more.}

  ComparedFinding:
    description: What became of a kind of finding between two memory analyses.
    type: object
    required: [kind, title, state, text]
    properties:
      kind: {type: string}
      title: {type: string}
      state: {type: string, enum: [gone, new, remains]}
      text: {type: string}

  FindingLink:
    type: object
    required: [view, parameters]
    properties:
      view: {type: string, description: A tab of the run's page.}
      parameters: {type: object, additionalProperties: {type: string}}
