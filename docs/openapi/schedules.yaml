# Running a task at set times, as its owner.
pathItems:
  schedules:
    get:
      operationId: listSchedules
      tags: [schedules]
      summary: All schedules
      x-role: viewer
      parameters:
        - {$ref: "common.yaml#/parameters/offset"}
        - {name: limit, in: query, schema: {type: integer, maximum: 1000, default: 100}}
      responses:
        "200":
          description: A page, how many there are, and the server's own time zone.
          content:
            application/json:
              schema:
                type: object
                required: [schedules, total, time_zone]
                properties:
                  schedules: {type: array, items: {$ref: "#/schemas/Schedule"}}
                  total: {type: integer}
                  time_zone: {type: string}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}

  tasks-task-schedule:
    parameters:
      - {$ref: "common.yaml#/parameters/task_in_path"}
    post:
      operationId: addSchedule
      tags: [schedules]
      summary: Give a task a schedule
      x-role: owner
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/Timing"}}}
      responses:
        "200":
          description: The schedule.
          content: {application/json: {schema: {$ref: "#/schemas/Schedule"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
    patch:
      operationId: changeSchedule
      tags: [schedules]
      summary: Change when it runs
      x-role: owner
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/Timing"}}}
      responses:
        "200":
          description: The schedule.
          content: {application/json: {schema: {$ref: "#/schemas/Schedule"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
    delete:
      operationId: removeSchedule
      tags: [schedules]
      summary: Remove a task's schedule
      x-role: owner
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {type: object, properties: {}}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  tasks-task-schedule-pause:
    parameters:
      - {$ref: "common.yaml#/parameters/task_in_path"}
    post:
      operationId: pauseSchedule
      tags: [schedules]
      summary: Skip its turns until it is resumed
      x-role: owner
      responses:
        "200":
          description: The schedule.
          content: {application/json: {schema: {$ref: "#/schemas/Schedule"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  tasks-task-schedule-resume:
    parameters:
      - {$ref: "common.yaml#/parameters/task_in_path"}
    post:
      operationId: resumeSchedule
      tags: [schedules]
      summary: Go on from its next turn
      x-role: owner
      responses:
        "200":
          description: The schedule.
          content: {application/json: {schema: {$ref: "#/schemas/Schedule"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

schemas:
  Timing:
    type: object
    properties:
      kind: {type: string, enum: [once, daily, interval]}
      at:
        anyOf: [{type: integer, format: int64}, {type: string}, {type: "null"}]
        description: When to run once, or where an interval starts. Text is a date and time.
      time: {type: [string, "null"], description: "The time of day, such as \"02:30\"."}
      every_minutes: {type: [integer, string, "null"]}
      time_zone:
        type: [string, "null"]
        description: Such as "Europe/Paris". By default the server's.

  Turn:
    type: object
    required: [due_at, at, outcome, reason, runs]
    properties:
      due_at: {type: integer, format: int64}
      at: {type: integer, format: int64}
      outcome: {type: string, enum: [started, partly-skipped, skipped]}
      reason: {type: [string, "null"]}
      error:
        anyOf: [{$ref: "common.yaml#/schemas/Error"}, {type: "null"}]
        description: Of its first run that failed.
      runs: {type: array, items: {$ref: "runs.yaml#/schemas/RunOutline"}}

  Schedule:
    allOf:
      - {$ref: "#/schemas/Timing"}
    type: object
    required: [task, name, analysis, owner, project, can_manage, state, refusal, next_at, last_turn]
    properties:
      task: {type: integer}
      name: {type: string}
      analysis: {type: string}
      owner: {type: string}
      project: {type: [string, "null"]}
      can_manage: {type: boolean}
      state: {type: string, enum: [active, paused, blocked, over]}
      refusal:
        anyOf: [{$ref: "common.yaml#/schemas/Error"}, {type: "null"}]
        description: Why its owner cannot run it now.
      next_at: {type: [integer, "null"], format: int64}
      last_turn: {anyOf: [{$ref: "#/schemas/Turn"}, {type: "null"}]}
