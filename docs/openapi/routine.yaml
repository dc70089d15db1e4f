# Projects, templates and retention.
pathItems:
  projects:
    get:
      operationId: listProjects
      tags: [routine]
      summary: All projects
      x-role: viewer
      responses:
        "200":
          description: The projects.
          content:
            application/json:
              schema:
                type: object
                required: [projects]
                properties:
                  projects: {type: array, items: {$ref: "#/schemas/Project"}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
    post:
      operationId: createProject
      tags: [routine]
      summary: Make a project
      x-role: member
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
          description: The project.
          content: {application/json: {schema: {$ref: "#/schemas/Project"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}

  projects-project:
    parameters:
      - {$ref: "common.yaml#/parameters/project_in_path"}
    patch:
      operationId: renameProject
      tags: [routine]
      summary: Rename a project
      x-role: owner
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
          description: The project.
          content: {application/json: {schema: {$ref: "#/schemas/Project"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
    delete:
      operationId: deleteProject
      tags: [routine]
      summary: Remove a project, and keep its tasks
      x-role: owner
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {type: object, properties: {}}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  templates:
    get:
      operationId: listTemplates
      tags: [routine]
      summary: All templates
      x-role: viewer
      responses:
        "200":
          description: The templates.
          content:
            application/json:
              schema:
                type: object
                required: [templates]
                properties:
                  templates: {type: array, items: {$ref: "#/schemas/Template"}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
    post:
      operationId: createTemplate
      tags: [routine]
      summary: Save settings as a template
      x-role: member
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/TemplateChange"}}}
        description: A name, and either `spec` or `task`.
      responses:
        "200":
          description: The template.
          content: {application/json: {schema: {$ref: "#/schemas/Template"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}

  templates-template:
    parameters:
      - {$ref: "common.yaml#/parameters/template_in_path"}
    get:
      operationId: getTemplate
      tags: [routine]
      summary: One template
      x-role: viewer
      responses:
        "200":
          description: The template.
          content: {application/json: {schema: {$ref: "#/schemas/Template"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
    patch:
      operationId: changeTemplate
      tags: [routine]
      summary: Rename a template, or replace its settings
      x-role: owner
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/TemplateChange"}}}
      responses:
        "200":
          description: The template.
          content: {application/json: {schema: {$ref: "#/schemas/Template"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
    delete:
      operationId: deleteTemplate
      tags: [routine]
      summary: Remove a template
      x-role: owner
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {type: object, properties: {}}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  storage:
    get:
      operationId: getStorage
      tags: [routine]
      summary: Disk use, and the rules of retention
      x-role: viewer
      responses:
        "200":
          description: For the whole server, and for each project.
          content: {application/json: {schema: {$ref: "#/schemas/Storage"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}

  storage-preview:
    get:
      operationId: previewRetention
      tags: [routine]
      summary: What some rules would remove now
      x-role: admin
      parameters:
        - {name: max_age_days, in: query, schema: {type: string}}
        - {name: max_size_mb, in: query, schema: {type: string}}
      responses:
        "200":
          description: Nothing is removed.
          content: {application/json: {schema: {$ref: "#/schemas/RetentionPreview"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}

  storage-retention:
    patch:
      operationId: setRetention
      tags: [routine]
      summary: Change the rules of retention
      x-role: admin
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              properties:
                max_age_days: {$ref: "tasks.yaml#/schemas/Amount"}
                max_size_mb: {$ref: "tasks.yaml#/schemas/Amount"}
        description: Null means no limit.
      responses:
        "200":
          description: The rules.
          content: {application/json: {schema: {$ref: "#/schemas/Retention"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}

schemas:
  Project:
    allOf:
      - {$ref: "common.yaml#/schemas/Reference"}
    type: object
    required: [owner, created_at, tasks, can_manage]
    properties:
      owner: {type: [string, "null"]}
      created_at: {type: integer, format: int64}
      tasks: {type: integer}
      can_manage: {type: boolean}

  Template:
    allOf:
      - {$ref: "common.yaml#/schemas/Reference"}
    type: object
    required: [target, owner, changed_at, changed_by, project, can_manage, nodes, spec]
    properties:
      target: {type: string}
      owner: {type: string}
      changed_at: {type: integer, format: int64}
      changed_by: {type: [string, "null"]}
      project: {type: [string, "null"]}
      can_manage: {type: boolean}
      nodes: {type: array, items: {$ref: "common.yaml#/schemas/Reference"}}
      spec: {$ref: "tasks.yaml#/schemas/ShownSpec"}

  TemplateChange:
    type: object
    properties:
      name: {type: string}
      spec: {$ref: "tasks.yaml#/schemas/PlacedSpec"}
      task: {type: integer, description: The task whose settings to copy.}

  Retention:
    type: object
    required: [max_age_days, max_size_mb]
    properties:
      max_age_days: {type: [integer, "null"]}
      max_size_mb: {type: [number, "null"]}

  DiskUse:
    type: object
    required: [runs, pinned_runs, bytes, pinned_bytes]
    properties:
      runs: {type: integer}
      pinned_runs: {type: integer}
      bytes: {type: integer, format: int64}
      pinned_bytes: {type: integer, format: int64}

  ProjectDiskUse:
    allOf:
      - {$ref: "#/schemas/DiskUse"}
    type: object
    required: [name]
    properties:
      name: {type: [string, "null"]}

  Storage:
    allOf:
      - {$ref: "#/schemas/DiskUse"}
    type: object
    required: [unfinished_bytes, catalog_bytes, free_bytes, disk_bytes, projects, retention,
      warnings]
    properties:
      unfinished_bytes: {type: integer, format: int64}
      catalog_bytes: {type: integer, format: int64}
      free_bytes: {type: [integer, "null"], format: int64}
      disk_bytes: {type: [integer, "null"], format: int64}
      projects: {type: array, items: {$ref: "#/schemas/ProjectDiskUse"}}
      retention: {$ref: "#/schemas/Retention"}
      warnings: {type: array, items: {$ref: "common.yaml#/schemas/Problem"}}

  ExpiredRun:
    allOf:
      - {$ref: "common.yaml#/schemas/Reference"}
    type: object
    required: [task, number, ended_at, size_bytes, reason]
    properties:
      task: {type: integer}
      number: {type: integer}
      ended_at: {type: integer, format: int64}
      size_bytes: {type: integer, format: int64}
      reason: {type: string, enum: [age, size]}

  RetentionPreview:
    type: object
    required: [runs, tasks, bytes, kept_bytes, oldest, retention, warnings]
    properties:
      runs: {type: integer}
      tasks: {type: integer}
      bytes: {type: integer, format: int64}
      kept_bytes: {type: integer, format: int64}
      oldest: {type: array, items: {$ref: "#/schemas/ExpiredRun"}}
      retention: {$ref: "#/schemas/Retention"}
      warnings: {type: array, items: {$ref: "common.yaml#/schemas/Problem"}}
