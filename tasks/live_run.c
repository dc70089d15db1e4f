#include "tasks/live_run.h"

#include <sys/stat.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/profile/node_protocol.h"
#include "store/data_folder.h"
#include "tasks/node_claims.h"

#define OUTPUT_LIMIT_BYTES (4U << 20)
/* Past it, the pages could not count exactly. */
#define COUNT_LIMIT 0x1p53
#define BYTES_PER_MB (1024.0 * 1024.0)

static const char *const phases[] = {"starting", "delay", "recording", "finishing"};

struct live_run *live_run_create(struct run *run)
{
	struct live_run *live = NEW(struct live_run);

	live->run = *run;
	*run = (struct run){0};
	live->run.status.phase = phases[0];
	return live;
}

void live_run_destroy(struct live_run *live)
{
	if (!live)
		return;
	run_writer_destroy(live->writer);
	run_output_deinit(&live->output);
	run_deinit(&live->run);
	free(live->path);
	free(live);
}

bool live_run_has_ended(const struct live_run *live)
{
	return live->run.status.state != RUN_RUNNING;
}

int64_t live_run_stamp(const struct live_run *live)
{
	return live->run.status.started_at;
}

json_t *live_run_order(const struct live_run *live, const char *type)
{
	json_t *order = message_header(type);

	json_set_integer(order, "run", live->run.id);
	json_set_integer(order, "stamp", live_run_stamp(live));
	return order;
}

struct error *live_run_open(struct live_run *live, const char *data_folder,
			    const struct task_spec *spec, uint64_t memory_limit_bytes)
{
	if (live->writer)
		return NULL;
	text_replace(&live->path, data_folder_run_path(data_folder, live->run.id));
	/* A node stops at the task's limit, and then sends what is left. This is for one that lies.
	 */
	live->size_limit_bytes =
		2 * spec->size_limit_mb * BYTES_PER_MB + MESSAGE_PAYLOAD_LIMIT_BYTES;
	if (live->is_resumed && access(live->path, F_OK) == 0)
		TRY(run_writer_resume(live->path, RUN_SURVIVES_POWER_LOSS, &live->writer));
	else
		TRY(run_writer_create(live->path, RUN_SURVIVES_POWER_LOSS, &live->writer));
	run_writer_limit_memory(live->writer, memory_limit_bytes);
	live->run.status.has_data = run_writer_has_batches(live->writer);
	return NULL;
}

struct error *live_run_append(struct live_run *live, const struct buffer *batch)
{
	struct stat status;

	if (stat(live->path, &status) == 0 && (double)status.st_size > live->size_limit_bytes)
		return error_create(ERROR_TOO_LARGE, "Check the node's agent.",
				    "The node sent far more than the task's size limit");
	return run_writer_append(live->writer, batch);
}

/* Gives `otherwise` for what no run can have counted. */
static double read_count(const json_t *header, const char *name, double otherwise)
{
	const json_t *value = json_object_get(header, name);
	double count = json_number_value(value);

	return json_is_number(value) && count >= 0 && count < COUNT_LIMIT ? count : otherwise;
}

static void apply_counts(struct run_status *status, const json_t *header)
{
	status->elapsed_s = read_count(header, "elapsed_s", status->elapsed_s);
	status->samples = (int64_t)read_count(header, "samples", (double)status->samples);
	status->finished_executions = (int64_t)read_count(header, "finished_executions",
							  (double)status->finished_executions);
	status->execution_elapsed_s = read_count(header, "execution_elapsed_s", 0);
}

static void apply_progress(struct run_status *status, const json_t *header)
{
	int phase = text_index(json_get_text(header, "phase"), phases, ARRAY_LENGTH(phases));

	if (phase >= 0)
		status->phase = phases[phase];
	apply_counts(status, header);
}

static void apply_output(struct live_run *live, struct message *report)
{
	int64_t size = (int64_t)report->payload.size;
	int64_t head_bytes = json_get_integer(report->header, "head_bytes");
	int64_t total_bytes = json_get_integer(report->header, "total_bytes");

	if (size > OUTPUT_LIMIT_BYTES || head_bytes < 0 || total_bytes < size)
		return;
	run_output_deinit(&live->output);
	live->output.bytes = report->payload;
	report->payload = (struct buffer){0};
	live->output.head_bytes = head_bytes < size ? head_bytes : size;
	live->output.total_bytes = total_bytes;
	live->has_unsaved_changes = true;
}

/* The node's counts may cover more than reached the run file. */
static void forget_counts(struct run_status *status)
{
	status->elapsed_s = -1;
	status->samples = -1;
	status->finished_executions = -1;
}

static void end_run(struct live_run *live)
{
	struct run_status *status = &live->run.status;
	bool stopped_early = status->is_stopping && status->ending == ENDING_NONE;

	status->phase = NULL;
	status->finished_at = clock_unix_ms();
	status->state = status->ending == ENDING_STOPPED || stopped_early ? RUN_STOPPED : RUN_DONE;
	if (status->error) {
		status->state = RUN_FAILED;
		forget_counts(status);
	}
	run_writer_destroy(TAKE(live->writer));
}

static void apply_finish(struct live_run *live, const json_t *header)
{
	int ending = text_index(json_get_text(header, "ending"), ending_names, ENDING_COUNT);
	const json_t *error = json_object_get(header, "error");

	apply_counts(&live->run.status, header);
	live->run.status.ending = ending < 0 ? ENDING_NONE : (enum ending)ending;
	live->run.status.exit_status = json_get_integer(header, "status");
	if (json_is_object(error)) {
		AUTO(error) struct error *reason = node_error_read(error);

		live_run_set_failure(live, reason);
	}
	end_run(live);
}

void live_run_apply(struct live_run *live, struct message *report)
{
	if (message_is(report, NODE_PROGRESS))
		apply_progress(&live->run.status, report->header);
	else if (message_is(report, NODE_OUTPUT))
		apply_output(live, report);
	else if (message_is(report, NODE_FINISHED))
		apply_finish(live, report->header);
}

void live_run_set_failure(struct live_run *live, const struct error *reason)
{
	if (!live->run.status.error)
		live->run.status.error = error_to_json(reason);
}

void live_run_abandon(struct live_run *live, const struct error *reason)
{
	live_run_set_failure(live, reason);
	end_run(live);
}

void live_run_give_up(struct live_run *live)
{
	forget_counts(&live->run.status);
	end_run(live);
}
