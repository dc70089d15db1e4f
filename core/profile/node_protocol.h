/*
 * The messages between a server and a node, over a channel. The local node speaks them too, and
 * `perfboard record` speaks the run's messages with its supervisor.
 *
 * An "account" is the name of the OS account to act as. A "task" is task_spec_to_json() with
 * SPEC_WHOLE, and an "error" is error_to_json(). Unknown types and members are ignored.
 * Every question and NODE_START may also have "access", {"user", "everything", "accounts"}: whose
 * processes the user may list and attach to, besides the account's own. Only with "everything" may
 * they sample the system, CPUs or a cgroup.
 * A node's own limits (agent/node/limits.h) narrow all of that, whatever a message says.
 * When the channel closes, the node ends its programs and exits.
 */
#pragma once

/* The local node is this binary with this subcommand, and has its channel on this descriptor. */
#define NODE_SUBCOMMAND "local-node"
#define NODE_CHANNEL_FD 3

/* Questions, {"id", "account", ...}. Each gets one reply, in any order, within this time. */
#define NODE_REPLY_TIMEOUT_S 10

/* {"task"}: can it start? The result is {}; an error names the field at fault. */
#define NODE_CHECK "check"

/*
 * What can be measured? The result is
 * {"machine": as the run file's fact, "account", "can_sample", "can_sample_kernel", "has_pmu",
 *  "problems": [{"kind", "message", "remedy", "command"}],
 *  "checks": [{"name", "status", "detail", "remedy", "command"}], "limits"}; see docs/api.md.
 */
#define NODE_DOCTOR "doctor"

/* What may be attached to? The result is that of `GET processes` in docs/api.md. */
#define NODE_PROCESSES "processes"

/*
 * Unpack the example programs. The result is {"tasks": [task, ...]}. Each task also has the name of
 * its "pair", of which the slow one comes first.
 */
#define NODE_EXAMPLES "examples"

/* What can be counted? The result is that of `GET events` in docs/openapi/events.yaml. */
#define NODE_EVENTS "events"

/* {"id", "result"} or {"id", "error"}. */
#define NODE_REPLY "reply"

/* Orders. {"run", "account", "task"}: always answered by one NODE_FINISHED in the end. */
#define NODE_START "start"

/* {"run"}: end the program and keep the data. */
#define NODE_STOP "stop"

/* Orders for an agent itself; see docs/agent-protocol.md. */
#define AGENT_FORGET "forget"
#define AGENT_INTRODUCE "introduce"

/*
 * Reports about a run. {"run", "phase", "elapsed_s", "samples", "finished_executions",
 * "execution_elapsed_s"}, a few times a second. The phase is "delay", "recording" or "finishing".
 * Times count from the end of the delay; "elapsed_s" adds up the executions.
 */
#define NODE_PROGRESS "progress"

/* {"run"}, with a batch as the payload. */
#define NODE_BATCH "batch"

/*
 * {"run", "total_bytes", "head_bytes"}: the program's standard output and error so far. The payload
 * replaces the one before. It is the first "head_bytes" and then the latest bytes; if it is shorter
 * than "total_bytes", what lay between them was dropped.
 */
#define NODE_OUTPUT "output"

/*
 * {"run", "ending", "status", "elapsed_s", "samples", "finished_executions", "error"}: the last
 * message of a run, sent once its processes are gone. "ending" is one of ending_names. There is an
 * "error" only if Perfboard could not do its part: a program that crashes has none. Batches sent
 * before an error hold good.
 */
#define NODE_FINISHED "finished"
