#include "agent/analyses/simulate/loader.h"

#include <sys/param.h>
#include <sys/prctl.h>

#include "agent/analyses/simulate/follower.h"
#include "agent/analyses/simulate/totals.h"
#include "agent/binary/debuginfod.h"
#include "agent/binary/truncation_guard.h"
#include "agent/process/child.h"
#include "agent/process/descriptors.h"
#include "core/base/clock.h"
#include "core/profile/problem.h"

/* Each batch repeats the instructions that ran since the last, so large ones are sent seldom. */
#define PAUSE_FOR_EACH_CELL_NS (200 * NS_PER_US)

enum {
	CELL_LIMIT = 1 << 20
};

struct loader {
	struct channel *channel;
	struct profile *profile;
	struct namer *namer;
	struct geometry geometry;
	struct tally tally;
	struct follower follower;
	struct batch_encoder encoder;

	struct execution_report report; /* the latest */
	json_t *supervisor_warnings;
	int64_t last_batch_ns;
	bool is_over;
};

static void write_facts(struct loader *loader)
{
	json_t *facts = loader->profile->facts;
	json_t *warnings = json_array();
	AUTO(text_list) struct text_list options = {0};
	AUTO(buffer) struct buffer simulator = {0};

	json_array_extend(warnings, loader->supervisor_warnings);
	mishaps_warn(&loader->follower.mishaps, warnings);
	geometry_warn(&loader->geometry, warnings);
	json_array_extend(warnings, namer_warnings(loader->namer));
	if (truncation_guard_has_tripped())
		problem_add(warnings, "binary-overwritten", "Simulate it again.",
			    "A binary was overwritten meanwhile, so some names may be wrong");
	json_object_set_new(facts, "warnings", warnings);

	buffer_append_text(&simulator, "Valgrind");
	if (loader->follower.version)
		buffer_format(&simulator, " %.20s", loader->follower.version);
	geometry_add_options(&loader->geometry, &options);
	VECTOR_EACH(option, &options)
		buffer_format(&simulator, " %s", *option);
	json_set_text(json_object_get(facts, "recording"), "simulator", buffer_text(&simulator));
}

static void send_batch(struct loader *loader)
{
	AUTO(buffer) struct buffer batch = {0};
	json_t *header = message_header(RECORDER_BATCH);

	tally_write_samples(&loader->tally, loader->namer);
	if (loader->is_over)
		namer_finish(loader->namer);
	namer_restate(loader->namer, &loader->encoder);
	totals_write(&loader->tally, &loader->geometry, &loader->encoder);
	write_facts(loader);
	batch_encode(&loader->encoder, loader->profile, &batch);
	json_set_integer(header, "samples", (int64_t)loader->tally.sample_count);
	channel_post(loader->channel, header, &batch);
	channel_drain(loader->channel);
	loader->last_batch_ns = clock_monotonic_ns();
}

static bool batch_is_due(const struct loader *loader)
{
	int64_t cells = (int64_t)loader->tally.cells.count;
	int64_t age_ns = loader->last_batch_ns - loader->report.start_ns;
	int64_t pause_ns = MAX(MAX(NS_PER_S, age_ns / 4), cells * PAUSE_FOR_EACH_CELL_NS);

	return cells >= CELL_LIMIT ||
	       (cells && clock_monotonic_ns() - loader->last_batch_ns >= pause_ns);
}

/* Its times are Valgrind's, not the program's, and so the run holds none. */
static void set_execution(struct loader *loader, enum ending ending, uint32_t status)
{
	VECTOR_RESIZE(&loader->profile->executions, loader->report.index + 1);
	VECTOR_LAST(&loader->profile->executions) = (struct execution){-1, -1, -1, ending, status};
	batch_restate(&loader->encoder, TABLE_EXECUTIONS, loader->report.index);
}

static bool is_in_execution(const struct loader *loader)
{
	const struct profile *profile = loader->profile;

	return profile->executions.count && VECTOR_LAST(&profile->executions).ending == ENDING_NONE;
}

static void end_execution(struct loader *loader)
{
	follower_end_execution(&loader->follower);
	set_execution(loader, loader->report.execution.ending, loader->report.execution.status);
	loader->is_over = loader->report.is_last;
	send_batch(loader);
	if (!loader->is_over)
		channel_post(loader->channel, message_header(RECORDER_READY), NULL);
}

static void take_report(struct loader *loader, const struct message *message)
{
	struct cursor payload = cursor_over(message->payload.bytes, message->payload.size);
	const struct execution_report report = CURSOR_READ(&payload, struct execution_report);
	bool is_new = report.index >= loader->profile->executions.count;

	/* A stop between two executions can overtake the end of the first one's processes. */
	if (is_new && is_in_execution(loader))
		end_execution(loader);
	loader->report = report;
	json_decref(loader->supervisor_warnings);
	loader->supervisor_warnings = json_incref(json_object_get(message->header, "warnings"));
	if (!is_new)
		return;
	set_execution(loader, ENDING_NONE, 0);
	send_batch(loader);
}

static void take_messages(struct loader *loader)
{
	for (struct message message;
	     !loader->is_over && channel_receive(loader->channel, 0, &message);
	     message_deinit(&message)) {
		if (message_is(&message, RECORDER_BEGIN))
			channel_post(loader->channel, message_header(RECORDER_READY), NULL);
		else if (message_is(&message, RECORDER_REPORT))
			take_report(loader, &message);
		else if (message_is(&message, LOADER_TREE_GONE))
			end_execution(loader);
	}
	channel_drain(loader->channel);
}

static void follow(struct loader *loader)
{
	while (!loader->is_over && !channel_is_closed(loader->channel)) {
		/* What the log says belongs to an execution, so it waits for one to be reported. */
		int log_fd = is_in_execution(loader) ? loader->follower.folder->log_fd : -1;
		struct pollfd waits[] = {channel_pollfd(loader->channel), {log_fd, POLLIN, 0}};

		poll(waits, ARRAY_LENGTH(waits), -1);
		if (waits[1].revents)
			follower_read(&loader->follower);
		if (batch_is_due(loader))
			send_batch(loader);
		take_messages(loader);
	}
}

/* Of a program that went on in spite of a mishap, the run's warning says enough. */
static struct error *outcome(const struct loader *loader)
{
	const struct execution *last = &loader->report.execution;
	bool has_failed = last->ending == ENDING_SIGNALLED ||
			  (last->ending == ENDING_EXITED && last->status != 0);

	if (has_failed)
		TRY(mishaps_error(&loader->follower.mishaps));
	if (loader->tally.sample_count || !has_failed || loader->follower.version)
		return NULL;
	return error_create(ERROR_FAILED, "Look for the cause in the program's output.",
			    "Valgrind could not start the program");
}

static struct error *load(struct channel *channel, const struct loader_setup *setup)
{
	const struct job *job = setup->job;
	AUTO_FREE char *source_dir = job_resolve_path(job, job->spec->source_dir);
	AUTO_FREE char *symbol_dir = job_resolve_path(job, job->spec->symbol_dir);
	struct debug_search search = {0};
	struct loader loader = {channel, profile_create(),
				.geometry = geometry_read(GEOMETRY_FOLDER)};

	debug_search_init(&search, symbol_dir);
	json_object_update(loader.profile->facts, setup->facts);
	tally_init(&loader.tally, loader.profile,
		   simulated_event_foremost(job->spec, json_object_get(setup->facts, "metrics")));
	loader.follower = (struct follower){setup->folder, &loader.tally};
	loader.namer = namer_create(loader.profile,
				    &(struct naming_sources){&search, source_dir, -1, job->spec});
	follow(&loader);

	struct error *error = outcome(&loader);

	namer_destroy(loader.namer);
	follower_deinit(&loader.follower);
	tally_deinit(&loader.tally);
	batch_encoder_deinit(&loader.encoder);
	json_decref(loader.supervisor_warnings);
	profile_destroy(loader.profile);
	debug_search_deinit(&search);
	return error;
}

void loader_run(int channel_fd, const void *argument)
{
	const struct loader_setup *setup = argument;
	int kept[] = {channel_fd, setup->folder->fd, setup->folder->log_fd};

	prctl(PR_SET_NAME, "perfboard-rec");
	descriptors_close_except(&(struct descriptor_list){kept, ARRAY_LENGTH(kept)});
	descriptors_raise_limit();
	truncation_guard_install();
	elf_version(EV_CURRENT);
	if (setup->job->spec->debuginfod)
		debuginfod_prepare_environment(setup->job->account->home);

	AUTO(channel) struct channel *channel = channel_create(channel_fd);
	struct error *error = account_assume(setup->job->account);

	if (!error)
		error = load(channel, setup);
	/* The supervisor does so too: either may be killed. */
	simulation_folder_remove(setup->folder);
	child_send_last(channel, message_header(RECORDER_DONE), error);
}
