# Health, logging in and out, and the API's own description.
pathItems:
  healthz:
    get:
      operationId: getHealthz
      tags: [sessions]
      summary: Whether the server and its catalog answer
      x-role: anyone
      security: []
      responses:
        "200":
          description: It is well.
          content: {application/json: {schema: {$ref: "#/schemas/Health"}}}

  health:
    get:
      operationId: getHealth
      tags: [sessions]
      summary: The same, under the API's path
      x-role: anyone
      security: []
      responses:
        "200":
          description: It is well.
          content: {application/json: {schema: {$ref: "#/schemas/Health"}}}

  login:
    post:
      operationId: logIn
      tags: [sessions]
      summary: Start a session
      x-role: anyone
      security: []
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/Login"}}}
      responses:
        "200":
          description: The session. Its cookie is set.
          content: {application/json: {schema: {$ref: "#/schemas/Session"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  setup:
    post:
      operationId: setUp
      tags: [sessions]
      summary: Create the first admin, and start their session
      x-role: setup-link
      security: [{oneTimeToken: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/Login"}}}
      responses:
        "200":
          description: The session. Its cookie is set.
          content: {application/json: {schema: {$ref: "#/schemas/Session"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  view:
    post:
      operationId: openView
      tags: [sessions]
      summary: Trade a link of `perfboard view` for a token
      description: Only `perfboard view` has this route.
      x-role: view-link
      security: [{oneTimeToken: []}]
      responses:
        "200":
          description: A session with a `token` in place of a cookie.
          content: {application/json: {schema: {$ref: "#/schemas/Session"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}

  session:
    get:
      operationId: getSession
      tags: [sessions]
      summary: Who is asking
      x-role: viewer
      responses:
        "200":
          description: The caller.
          content: {application/json: {schema: {$ref: "#/schemas/Session"}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}

  logout:
    post:
      operationId: logOut
      tags: [sessions]
      summary: End the session
      x-role: viewer
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {type: object, properties: {}}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}

  password:
    post:
      operationId: changePassword
      tags: [sessions]
      summary: Change one's own password, and end one's other sessions
      x-role: viewer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [current_password, password]
              properties:
                current_password: {type: string}
                password: {type: string}
      responses:
        "200":
          description: The caller.
          content: {application/json: {schema: {$ref: "#/schemas/Session"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  sessions:
    get:
      operationId: listSessions
      tags: [sessions]
      summary: The caller's sessions
      x-role: viewer
      responses:
        "200":
          description: The sessions.
          content:
            application/json:
              schema:
                type: object
                required: [sessions]
                properties:
                  sessions: {type: array, items: {$ref: "#/schemas/Key"}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}

  sessions-id:
    parameters:
      - {$ref: "common.yaml#/parameters/id_in_path"}
    delete:
      operationId: endSession
      tags: [sessions]
      summary: End one's own session, or as an admin anyone's
      description: Another user's answers 404.
      x-role: viewer
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {type: object, properties: {}}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  tokens:
    get:
      operationId: listTokens
      tags: [sessions]
      summary: The caller's API tokens
      x-role: viewer
      responses:
        "200":
          description: The tokens, without their secrets.
          content:
            application/json:
              schema:
                type: object
                required: [tokens]
                properties:
                  tokens: {type: array, items: {$ref: "#/schemas/Key"}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
    post:
      operationId: createToken
      tags: [sessions]
      summary: Make an API token
      x-role: viewer
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/NewToken"}}}
      responses:
        "200":
          description: Its secret is shown only this once.
          content: {application/json: {schema: {$ref: "#/schemas/IssuedToken"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  tokens-id:
    parameters:
      - {$ref: "common.yaml#/parameters/id_in_path"}
    delete:
      operationId: revokeToken
      tags: [sessions]
      summary: Revoke one's own token, or as an admin anyone's
      description: Another user's answers 404.
      x-role: viewer
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {type: object, properties: {}}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "404": {$ref: "common.yaml#/responses/NotFound"}

  routes:
    get:
      operationId: listRoutes
      tags: [sessions]
      summary: The route table
      x-role: viewer
      responses:
        "200":
          description: Each route that this server offers.
          content:
            application/json:
              schema:
                type: object
                required: [routes]
                properties:
                  routes:
                    type: array
                    items:
                      type: object
                      required: [method, path, role]
                      properties:
                        method: {type: string}
                        path: {type: string}
                        role: {type: string}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}

  openapi-json:
    get:
      operationId: getDescription
      tags: [sessions]
      summary: This description, in one file
      x-role: viewer
      responses:
        "200":
          description: Its `servers` has the public URL.
          content: {application/json: {schema: {type: object}}}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}

schemas:
  Health:
    type: object
    required: [status, version, needs_setup]
    properties:
      status: {type: string, enum: [ok]}
      version: {type: string}
      needs_setup: {type: boolean, description: There is no admin yet.}
      view: {type: boolean, description: This is `perfboard view`.}

  Login:
    type: object
    required: [name, password]
    properties:
      name: {type: string}
      password: {type: string}
      device_key:
        type: [string, "null"]
        description: From an earlier session, so that others' failed logins do not hold this one up.

  Session:
    type: object
    required: [user, csrf_token]
    properties:
      user:
        type: object
        required: [id, name, role, os_account, accounts]
        properties:
          id: {type: integer}
          name: {type: string}
          role: {$ref: "common.yaml#/schemas/Role"}
          os_account:
            type: [string, "null"]
            description: On the built-in node, or without one on joined nodes.
          accounts: {type: array, items: {$ref: "accounts.yaml#/schemas/NodeAccount"}}
      csrf_token: {type: [string, "null"], description: Null for a token.}
      device_key: {type: string}
      viewed_runs: {type: integer, description: "Under `perfboard view`, how many files it shows."}
      token: {type: string}

  Confirmation:
    type: object
    properties:
      current_password:
        type: string
        description: A token needs its user's password to make what would outlast it.

  Lifetime:
    allOf:
      - {$ref: "#/schemas/Confirmation"}
    type: object
    properties:
      expires_in_s:
        type: [number, string, "null"]
        description: Seconds, or text such as "30d".

  NewToken:
    allOf:
      - {$ref: "#/schemas/Lifetime"}
    type: object
    required: [name]
    properties:
      name: {type: string}

  Credential:
    type: object
    required: [id, kind, name, user, created_at, expires_at]
    properties:
      id: {type: integer}
      kind: {type: string, enum: [session, token, invitation, reset]}
      name: {type: [string, "null"]}
      user: {type: [string, "null"]}
      created_at: {type: integer, format: int64}
      expires_at: {type: integer, format: int64}
      is_current: {type: boolean, description: "In lists: whether this request came with it."}

  Key:
    description: A session or a token.
    allOf:
      - {$ref: "#/schemas/Credential"}
    type: object
    required: [has_expired, last_used_at, last_address]
    properties:
      has_expired: {type: boolean}
      last_used_at: {type: [integer, "null"], format: int64}
      last_address: {type: [string, "null"]}

  IssuedToken:
    allOf:
      - {$ref: "#/schemas/Key"}
    type: object
    required: [token, server, pin]
    properties:
      token: {type: string}
      server: {type: string, description: The address at which to use it.}
      pin: {type: [string, "null"], description: Of a certificate that no authority vouches for.}
