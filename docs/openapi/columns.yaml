# The events and ratios of a run with several events.
parameters:
  columns:
    name: columns
    in: query
    schema: {type: string, default: all}
    description: >-
      Which columns get values: their names with commas between, `all`, `none`, or `auto` for the
      few that fit a screen. A ratio brings its events.

schemas:
  Cell:
    type: object
    required: [value]
    properties:
      value: {type: [number, "null"]}
      samples: {type: integer, description: Of an event.}
      state: {type: string, enum: [exact, sampled, rough, withheld, undefined], description: Of a ratio.}
      margin: {type: [number, "null"], description: What chance leaves open on either side.}

  Values:
    type: object
    description: Self costs by the column's name. A column without samples here is absent.
    additionalProperties: {$ref: "#/schemas/Cell"}

  Columns:
    type: array
    description: Empty unless the run has several events.
    items:
      type: object
      required: [name, kind, label, unit, source, meaning, formula, events, shown, total]
      properties:
        name: {type: string}
        kind: {type: string, enum: [event, ratio]}
        label: {type: string}
        unit: {type: string}
        source: {type: string, enum: [measured, estimated, simulated]}
        meaning: {type: [string, "null"]}
        formula: {type: [string, "null"]}
        events: {type: array, items: {type: string}}
        shown: {type: boolean}
        total: {$ref: "#/schemas/Cell"}

  SampledEvent:
    type: object
    required: [name, range, takes_each, exact, lacks_cores, coverage, counted, sampled, estimated,
      lost_samples, throttles]
    properties:
      name: {type: string}
      range: {type: [string, "null"]}
      takes_each: {type: boolean}
      exact: {type: boolean}
      lacks_cores: {type: boolean}
      coverage: {type: number}
      counted: {type: number}
      sampled: {type: number}
      estimated: {type: number}
      lost_samples: {type: number}
      throttles: {type: number}
