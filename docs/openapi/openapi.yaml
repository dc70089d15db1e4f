# The root of the description. A server gives it as one file, at /api/v1/openapi.json.
openapi: "3.1.0"

info:
  title: Perfboard
  version: "1"
  description: |
    The API of a Perfboard server. Success is always 200. Dates are Unix milliseconds, shares are
    from 0 to 1, and a value that is not known is null. Answers may gain members.

    Each operation's `x-role` says who gets in:

    | x-role | who |
    |---|---|
    | anyone | no login is needed |
    | viewer | any user |
    | member | members and admins |
    | owner | the member who owns what the path names, and admins |
    | admin | admins |
    | node | an agent that has joined |
    | any other | the bearer of that kind of one-time token |

servers:
  - {url: "http://127.0.0.1:7373"}

security:
  - {token: []}
  - {session: []}

tags:
  - {name: sessions, description: "Health, logging in and out, and the API's own description."}
  - {name: accounts, description: "Users, invitations, reset links and the audit log."}
  - {name: nodes, description: The machines that tasks run on.}
  - {name: tasks, description: Requests to analyse something.}
  - {name: schedules, description: "Running a task at set times, as its owner."}
  - {name: routine, description: "Projects, templates and retention."}
  - {name: runs, description: "The results of tasks, and uploads."}
  - name: results
    description: >-
      What a run has measured. Values are in the metric's unit, and add up all executions.
  - {name: assembly, description: A function's machine code.}
  - name: comparing
    description: >-
      Two runs side by side. A `noise` is half the width of the confidence interval of a difference.
  - name: agents
    description: >-
      What `perfboard agent` calls. docs/agent-protocol.md has the messages and the rules.

paths:
  /healthz: {$ref: "sessions.yaml#/pathItems/healthz"}
  /api/v1/health: {$ref: "sessions.yaml#/pathItems/health"}
  /api/v1/login: {$ref: "sessions.yaml#/pathItems/login"}
  /api/v1/setup: {$ref: "sessions.yaml#/pathItems/setup"}
  /api/v1/view: {$ref: "sessions.yaml#/pathItems/view"}
  /api/v1/session: {$ref: "sessions.yaml#/pathItems/session"}
  /api/v1/logout: {$ref: "sessions.yaml#/pathItems/logout"}
  /api/v1/password: {$ref: "sessions.yaml#/pathItems/password"}
  /api/v1/sessions: {$ref: "sessions.yaml#/pathItems/sessions"}
  /api/v1/sessions/{id}: {$ref: "sessions.yaml#/pathItems/sessions-id"}
  /api/v1/tokens: {$ref: "sessions.yaml#/pathItems/tokens"}
  /api/v1/tokens/{id}: {$ref: "sessions.yaml#/pathItems/tokens-id"}
  /api/v1/routes: {$ref: "sessions.yaml#/pathItems/routes"}
  /api/v1/openapi.json: {$ref: "sessions.yaml#/pathItems/openapi-json"}
  /api/v1/users: {$ref: "accounts.yaml#/pathItems/users"}
  /api/v1/users/{id}: {$ref: "accounts.yaml#/pathItems/users-id"}
  /api/v1/users/{id}/sessions: {$ref: "accounts.yaml#/pathItems/users-id-sessions"}
  /api/v1/users/{id}/tokens: {$ref: "accounts.yaml#/pathItems/users-id-tokens"}
  /api/v1/users/{id}/reset-link: {$ref: "accounts.yaml#/pathItems/users-id-reset-link"}
  /api/v1/invitations: {$ref: "accounts.yaml#/pathItems/invitations"}
  /api/v1/links: {$ref: "accounts.yaml#/pathItems/links"}
  /api/v1/links/{id}: {$ref: "accounts.yaml#/pathItems/links-id"}
  /api/v1/link: {$ref: "accounts.yaml#/pathItems/link"}
  /api/v1/link/accept: {$ref: "accounts.yaml#/pathItems/link-accept"}
  /api/v1/link/reset: {$ref: "accounts.yaml#/pathItems/link-reset"}
  /api/v1/audit: {$ref: "accounts.yaml#/pathItems/audit"}
  /api/v1/audit/csv: {$ref: "accounts.yaml#/pathItems/audit-csv"}
  /api/v1/nodes: {$ref: "nodes.yaml#/pathItems/nodes"}
  /api/v1/nodes/{node}: {$ref: "nodes.yaml#/pathItems/nodes-node"}
  /api/v1/nodes/{node}/token: {$ref: "nodes.yaml#/pathItems/nodes-node-token"}
  /api/v1/nodes/{node}/revoke: {$ref: "nodes.yaml#/pathItems/nodes-node-revoke"}
  /api/v1/events: {$ref: "events.yaml#/pathItems/events"}
  /api/v1/doctor: {$ref: "nodes.yaml#/pathItems/doctor"}
  /api/v1/processes: {$ref: "nodes.yaml#/pathItems/processes"}
  /api/v1/task-options: {$ref: "tasks.yaml#/pathItems/task-options"}
  /api/v1/tasks: {$ref: "tasks.yaml#/pathItems/tasks"}
  /api/v1/tasks/{task}: {$ref: "tasks.yaml#/pathItems/tasks-task"}
  /api/v1/tasks/{task}/stop: {$ref: "tasks.yaml#/pathItems/tasks-task-stop"}
  /api/v1/tasks/{task}/run: {$ref: "tasks.yaml#/pathItems/tasks-task-run"}
  /api/v1/tasks/{task}/trend: {$ref: "tasks.yaml#/pathItems/tasks-task-trend"}
  /api/v1/examples: {$ref: "tasks.yaml#/pathItems/examples"}
  /api/v1/schedules: {$ref: "schedules.yaml#/pathItems/schedules"}
  /api/v1/tasks/{task}/schedule: {$ref: "schedules.yaml#/pathItems/tasks-task-schedule"}
  /api/v1/tasks/{task}/schedule/pause: {$ref: "schedules.yaml#/pathItems/tasks-task-schedule-pause"}
  /api/v1/tasks/{task}/schedule/resume:
    $ref: "schedules.yaml#/pathItems/tasks-task-schedule-resume"
  /api/v1/projects: {$ref: "routine.yaml#/pathItems/projects"}
  /api/v1/projects/{project}: {$ref: "routine.yaml#/pathItems/projects-project"}
  /api/v1/templates: {$ref: "routine.yaml#/pathItems/templates"}
  /api/v1/templates/{template}: {$ref: "routine.yaml#/pathItems/templates-template"}
  /api/v1/storage: {$ref: "routine.yaml#/pathItems/storage"}
  /api/v1/storage/preview: {$ref: "routine.yaml#/pathItems/storage-preview"}
  /api/v1/storage/retention: {$ref: "routine.yaml#/pathItems/storage-retention"}
  /api/v1/runs: {$ref: "runs.yaml#/pathItems/runs"}
  /api/v1/upload-options: {$ref: "runs.yaml#/pathItems/upload-options"}
  /api/v1/runs/{run}: {$ref: "runs.yaml#/pathItems/runs-run"}
  /api/v1/runs/{run}/pin: {$ref: "runs.yaml#/pathItems/runs-run-pin"}
  /api/v1/runs/{run}/unpin: {$ref: "runs.yaml#/pathItems/runs-run-unpin"}
  /api/v1/runs/{run}/output: {$ref: "runs.yaml#/pathItems/runs-run-output"}
  /api/v1/runs/{run}/file: {$ref: "runs.yaml#/pathItems/runs-run-file"}
  /api/v1/runs/{run}/summary: {$ref: "results.yaml#/pathItems/runs-run-summary"}
  /api/v1/runs/{run}/hotspot-task: {$ref: "triage.yaml#/pathItems/runs-run-hotspot-task"}
  /api/v1/runs/{run}/series: {$ref: "triage.yaml#/pathItems/runs-run-series"}
  /api/v1/runs/{run}/report: {$ref: "results.yaml#/pathItems/runs-run-report"}
  /api/v1/runs/{run}/tree: {$ref: "results.yaml#/pathItems/runs-run-tree"}
  /api/v1/runs/{run}/calls: {$ref: "results.yaml#/pathItems/runs-run-calls"}
  /api/v1/runs/{run}/timeline: {$ref: "results.yaml#/pathItems/runs-run-timeline"}
  /api/v1/runs/{run}/counters: {$ref: "counters.yaml#/pathItems/runs-run-counters"}
  /api/v1/runs/{run}/waits: {$ref: "waits.yaml#/pathItems/runs-run-waits"}
  /api/v1/runs/{run}/memory: {$ref: "memory.yaml#/pathItems/runs-run-memory"}
  /api/v1/runs/{run}/regions: {$ref: "regions.yaml#/pathItems/runs-run-regions"}
  /api/v1/runs/{run}/source: {$ref: "results.yaml#/pathItems/runs-run-source"}
  /api/v1/runs/{run}/assembly: {$ref: "assembly.yaml#/pathItems/runs-run-assembly"}
  /api/v1/runs/{run}/system: {$ref: "system.yaml#/pathItems/runs-run-system"}
  /api/v1/runs/{run}/processes: {$ref: "system.yaml#/pathItems/runs-run-processes"}
  /api/v1/compare: {$ref: "comparing.yaml#/pathItems/compare"}
  /api/v1/runs/{run}/export: {$ref: "exchange.yaml#/pathItems/runs-run-export"}
  /api/v1/runs/{run}/resolve: {$ref: "exchange.yaml#/pathItems/runs-run-resolve"}
  /api/v1/compare/export: {$ref: "exchange.yaml#/pathItems/compare-export"}
  /api/v1/compare/tree: {$ref: "comparing.yaml#/pathItems/compare-tree"}
  /api/v1/compare/source: {$ref: "comparing.yaml#/pathItems/compare-source"}
  /api/v1/agent/join: {$ref: "agents.yaml#/pathItems/agent-join"}
  /api/v1/agent/poll: {$ref: "agents.yaml#/pathItems/agent-poll"}
  /api/v1/agent/replies: {$ref: "agents.yaml#/pathItems/agent-replies"}
  /api/v1/agent/runs/{id}: {$ref: "agents.yaml#/pathItems/agent-runs-id"}

components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: A user's API token.}
    session:
      type: apiKey
      in: cookie
      name: perfboard_ID
      description: >-
        The cookie that a login sets; each server has its own ID in the name. Every method but GET
        also needs the session's `csrf_token` as the header X-CSRF-Token.
    oneTimeToken:
      type: http
      scheme: bearer
      description: The token of a link or of a join command.
    agentSecret: {type: http, scheme: bearer, description: The secret with which an agent joined.}
