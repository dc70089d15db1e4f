# Users, invitations, reset links and the audit log.
pathItems:
  users:
    get:
      operationId: listUsers
      tags: [accounts]
      summary: All users
      x-role: admin
      responses:
        "200":
          description: The users.
          content:
            application/json:
              schema:
                type: object
                required: [users]
                properties:
                  users: {type: array, items: {$ref: "#/schemas/User"}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
    post:
      operationId: createUser
      tags: [accounts]
      summary: Add a user
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/NewUser"}}}
      responses:
        "200":
          description: The user.
          content: {application/json: {schema: {$ref: "#/schemas/AddedUser"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  users-id:
    parameters:
      - {$ref: "common.yaml#/parameters/id_in_path"}
    get:
      operationId: getUser
      tags: [accounts]
      summary: One user
      x-role: admin
      responses:
        "200":
          description: The user.
          content: {application/json: {schema: {$ref: "#/schemas/User"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
    patch:
      operationId: changeUser
      tags: [accounts]
      summary: Change a user's role or OS accounts, or disable them
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/UserChange"}}}
      responses:
        "200":
          description: The user.
          content: {application/json: {schema: {$ref: "#/schemas/User"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}
    delete:
      operationId: deleteUser
      tags: [accounts]
      summary: Remove a user
      x-role: admin
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {type: object, properties: {}}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}

  users-id-sessions:
    parameters:
      - {$ref: "common.yaml#/parameters/id_in_path"}
    get:
      operationId: listUserSessions
      tags: [accounts]
      summary: A user's sessions
      x-role: admin
      responses:
        "200":
          description: The sessions.
          content:
            application/json:
              schema:
                type: object
                required: [sessions]
                properties:
                  sessions: {type: array, items: {$ref: "sessions.yaml#/schemas/Key"}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  users-id-tokens:
    parameters:
      - {$ref: "common.yaml#/parameters/id_in_path"}
    get:
      operationId: listUserTokens
      tags: [accounts]
      summary: A user's API tokens
      x-role: admin
      responses:
        "200":
          description: The tokens, without their secrets.
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties:
                  tokens: {type: array, items: {$ref: "sessions.yaml#/schemas/Key"}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  users-id-reset-link:
    parameters:
      - {$ref: "common.yaml#/parameters/id_in_path"}
    post:
      operationId: createResetLink
      tags: [accounts]
      summary: Make a link with which another user sets their password
      x-role: admin
      requestBody:
        required: false
        content: {application/json: {schema: {$ref: "sessions.yaml#/schemas/Lifetime"}}}
      responses:
        "200":
          description: Its URL is shown only this once.
          content: {application/json: {schema: {$ref: "#/schemas/IssuedLink"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  invitations:
    post:
      operationId: createInvitation
      tags: [accounts]
      summary: Make a link with which someone becomes a user
      x-role: admin
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/NewInvitation"}}}
      responses:
        "200":
          description: Its URL is shown only this once.
          content: {application/json: {schema: {$ref: "#/schemas/IssuedLink"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  links:
    get:
      operationId: listLinks
      tags: [accounts]
      summary: Invitations and reset links that are still open
      x-role: admin
      responses:
        "200":
          description: The links, without their URLs.
          content:
            application/json:
              schema:
                type: object
                required: [links]
                properties:
                  links: {type: array, items: {$ref: "#/schemas/Link"}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}

  links-id:
    parameters:
      - {$ref: "common.yaml#/parameters/id_in_path"}
    delete:
      operationId: revokeLink
      tags: [accounts]
      summary: Revoke a link
      x-role: admin
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {type: object, properties: {}}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  link:
    get:
      operationId: getLink
      tags: [accounts]
      summary: What the bearer's link is for
      x-role: link
      security: [{oneTimeToken: []}]
      responses:
        "200":
          description: The link.
          content: {application/json: {schema: {$ref: "#/schemas/Link"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  link-accept:
    post:
      operationId: acceptInvitation
      tags: [accounts]
      summary: Use an invitation up, and start the new user's session
      x-role: link
      security: [{oneTimeToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties:
                name: {type: string}
                password: {type: string}
        description: A name in the invitation wins.
      responses:
        "200":
          description: The session. Its cookie is set.
          content: {application/json: {schema: {$ref: "sessions.yaml#/schemas/Session"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  link-reset:
    post:
      operationId: resetPassword
      tags: [accounts]
      summary: Use a reset link up, and start a session
      x-role: link
      security: [{oneTimeToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [password]
              properties:
                password: {type: string}
      responses:
        "200":
          description: The session. Its cookie is set.
          content: {application/json: {schema: {$ref: "sessions.yaml#/schemas/Session"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  audit:
    get:
      operationId: listAudit
      tags: [accounts]
      summary: Who did what, the newest first
      x-role: admin
      parameters:
        - {$ref: "#/parameters/audit_user"}
        - {$ref: "#/parameters/audit_action"}
        - {$ref: "#/parameters/audit_search"}
        - {$ref: "#/parameters/audit_outcome"}
        - {$ref: "#/parameters/since"}
        - {$ref: "#/parameters/until"}
        - {$ref: "#/parameters/before"}
        - {name: limit, in: query, schema: {type: integer, maximum: 1000, default: 100}}
      responses:
        "200":
          description: A page, and the actions that the log holds.
          content:
            application/json:
              schema:
                type: object
                required: [entries, has_more, actions]
                properties:
                  entries: {type: array, items: {$ref: "#/schemas/AuditEntry"}}
                  has_more: {type: boolean}
                  actions: {type: array, items: {type: string}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}

  audit-csv:
    get:
      operationId: downloadAudit
      tags: [accounts]
      summary: The same as a file, without a limit
      x-role: admin
      parameters:
        - {$ref: "#/parameters/audit_user"}
        - {$ref: "#/parameters/audit_action"}
        - {$ref: "#/parameters/audit_search"}
        - {$ref: "#/parameters/audit_outcome"}
        - {$ref: "#/parameters/since"}
        - {$ref: "#/parameters/until"}
        - {$ref: "#/parameters/before"}
      responses:
        "200": {description: "UTF-8, with a byte order mark.", content: {text/csv: {}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}

parameters:
  audit_user: {name: user, in: query, schema: {type: string}}
  audit_action: {name: action, in: query, schema: {type: string}}
  audit_search: {name: search, in: query, schema: {type: string}}
  audit_outcome: {name: outcome, in: query, schema: {type: string, enum: [done, refused]}}
  since: {name: since, in: query, schema: {type: integer, format: int64}}
  until: {name: until, in: query, schema: {type: integer, format: int64}}
  before:
    name: before
    in: query
    schema: {type: integer}
    description: Only entries with a lower id.

schemas:
  NodeAccount:
    type: object
    required: [node, os_account, service_accounts]
    properties:
      node:
        anyOf: [{$ref: "common.yaml#/schemas/Reference"}, {type: "null"}]
        description: Null stands for every joined node that has no entry of its own.
      os_account: {type: [string, "null"]}
      service_accounts: {type: array, items: {type: string}}

  User:
    allOf:
      - {$ref: "common.yaml#/schemas/Reference"}
    type: object
    required: [role, is_disabled, has_password, created_at, last_login_at, accounts]
    properties:
      role: {$ref: "common.yaml#/schemas/Role"}
      is_disabled: {type: boolean}
      has_password: {type: boolean}
      created_at: {type: integer, format: int64}
      last_login_at: {type: [integer, "null"], format: int64}
      accounts: {type: array, items: {$ref: "#/schemas/NodeAccount"}}

  AddedUser:
    allOf:
      - {$ref: "#/schemas/User"}
    type: object
    required: [link]
    properties:
      link:
        anyOf: [{$ref: "#/schemas/IssuedLink"}, {type: "null"}]
        description: For one without a password, the link that sets it.

  AccountChange:
    type: object
    required: [node]
    properties:
      node:
        anyOf:
          - {type: integer}
          - {type: string}
          - {$ref: "common.yaml#/schemas/Reference"}
          - {type: "null"}
      os_account: {type: [string, "null"]}
      service_accounts:
        anyOf: [{type: array, items: {type: string}}, {type: string}, {type: "null"}]
      remove: {type: boolean}

  Rights:
    type: object
    properties:
      role: {$ref: "common.yaml#/schemas/Role"}
      os_account: {type: [string, "null"], description: On the server's own machine.}
      service_accounts:
        anyOf: [{type: array, items: {type: string}}, {type: string}, {type: "null"}]
        description: The same.
      accounts:
        type: array
        items: {$ref: "#/schemas/AccountChange"}
        description: An entry for each node to change.

  NewUser:
    allOf:
      - {$ref: "#/schemas/Rights"}
      - {$ref: "sessions.yaml#/schemas/Confirmation"}
    type: object
    required: [name, role]
    properties:
      name: {type: string}
      role: {$ref: "common.yaml#/schemas/Role"}
      password: {type: [string, "null"]}

  UserChange:
    allOf:
      - {$ref: "#/schemas/Rights"}
      - {$ref: "sessions.yaml#/schemas/Confirmation"}
    type: object
    properties:
      is_disabled: {type: boolean}

  NewInvitation:
    allOf:
      - {$ref: "#/schemas/Rights"}
      - {$ref: "sessions.yaml#/schemas/Lifetime"}
    type: object
    required: [role]
    properties:
      role: {$ref: "common.yaml#/schemas/Role"}
      name: {type: [string, "null"], description: "Without one, the invited person chooses."}

  Link:
    allOf:
      - {$ref: "sessions.yaml#/schemas/Credential"}
    type: object
    required: [created_by]
    properties:
      created_by: {type: [string, "null"]}
      role: {$ref: "common.yaml#/schemas/Role"}
      accounts: {type: array, items: {$ref: "#/schemas/NodeAccount"}}

  IssuedLink:
    allOf:
      - {$ref: "#/schemas/Link"}
    type: object
    required: [url]
    properties:
      url: {type: string}

  AuditEntry:
    type: object
    required: [id, at, action, user, via, address, subject, refusal]
    properties:
      id: {type: integer}
      at: {type: integer, format: int64}
      action: {type: string}
      user: {type: [string, "null"]}
      via: {type: [string, "null"]}
      address: {type: [string, "null"]}
      subject: {type: [string, "null"]}
      refusal: {type: [string, "null"], description: Why it was refused.}
