# What `perfboard agent` calls. docs/agent-protocol.md has the messages and the rules.
pathItems:
  agent-join:
    post:
      operationId: joinAsAgent
      tags: [agents]
      summary: Trade a one-time token for a place as a node
      x-role: join-token
      security: [{oneTimeToken: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [secret]
              properties:
                secret: {type: string}
                name: {type: [string, "null"]}
        description: The agent draws its own secret of 64 hexadecimal digits.
      responses:
        "200":
          description: The node. The same token and secret get it again.
          content: {application/json: {schema: {$ref: "common.yaml#/schemas/Reference"}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "403": {$ref: "common.yaml#/responses/Forbidden"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  agent-poll:
    post:
      operationId: pollForOrders
      tags: [agents]
      summary: Say what the agent holds, and wait up to 10 s for orders
      x-role: node
      security: [{agentSecret: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/schemas/Poll"}}}
      responses:
        "200":
          description: The orders, if any.
          content:
            application/json:
              schema:
                type: object
                required: [orders]
                properties:
                  orders: {type: array, items: {type: object}}
                  name: {type: string, description: "The node's, which an admin can change."}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "409": {$ref: "common.yaml#/responses/Conflict"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  agent-replies:
    post:
      operationId: replyToQuestion
      tags: [agents]
      summary: Answer a question
      x-role: node
      security: [{agentSecret: []}]
      requestBody:
        required: true
        content: {application/json: {schema: {type: object}}}
        description: A `reply` message.
      responses:
        "200":
          description: Done.
          content: {application/json: {schema: {type: object, properties: {}}}}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

  agent-runs-id:
    parameters:
      - {$ref: "common.yaml#/parameters/id_in_path"}
    post:
      operationId: deliverRun
      tags: [agents]
      summary: Deliver messages of a run
      x-role: node
      security: [{agentSecret: []}]
      parameters:
        - name: stamp
          in: query
          required: true
          schema: {type: integer, format: int64}
          description: From the order that started the run.
      requestBody:
        required: true
        content: {application/octet-stream: {}}
        description: Whole messages, one after another.
      responses:
        "200":
          description: It is not wanted once it has ended, nor if it is another node's.
          content:
            application/json:
              schema:
                type: object
                required: [is_wanted]
                properties:
                  is_wanted: {type: boolean}
        "400": {$ref: "common.yaml#/responses/Invalid"}
        "401": {$ref: "common.yaml#/responses/Unauthenticated"}
        "413": {$ref: "common.yaml#/responses/TooLarge"}
        "429": {$ref: "common.yaml#/responses/Busy"}

schemas:
  Poll:
    type: object
    required: [protocol, session]
    properties:
      protocol: {type: integer}
      session: {type: string}
      number: {type: integer}
      runs:
        type: array
        items:
          type: object
          required: [run, stamp]
          properties:
            run: {type: integer}
            stamp: {type: integer, format: int64}
            is_stopping: {type: boolean}
      about: {type: object}
      is_leaving: {type: boolean}
