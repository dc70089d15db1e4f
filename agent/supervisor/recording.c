#include "agent/supervisor/recording.h"

#include "agent/process/descriptors.h"
#include "agent/process/machine.h"
#include "agent/process/mapped_file.h"
#include "agent/recorder/recorder.h"
#include "agent/recorder/scribe.h"
#include "core/base/clock.h"
#include "core/profile/task_options.h"

/* It reads the symbol directory first, which may be large and far away. */
#define READY_TIMEOUT_NS (120 * NS_PER_S)

void recording_init(struct recording *recording)
{
	*recording = (struct recording){
		.events = {.plan = &recording->plan, .rings = &recording->rings},
		.opener_fd = -1,
		.warnings = json_array(),
		.report.execution = {.user_ns = -1, .system_ns = -1},
	};
}

struct error *recording_prepare(struct recording *recording, struct job *job)
{
	marker_channel_open(&recording->markers, job);
	job->marker_variable = recording->markers.variable;
	return simulation_prepare(&recording->simulation, job);
}

static json_t *describe_run(const struct task_spec *spec)
{
	AUTO_FREE char *title = task_spec_title(spec);
	AUTO_FREE char *target = task_spec_describe_target(spec);
	json_t *run = json_object();

	json_set_text(run, "name", title);
	json_set_text(run, "target", target);
	json_set_integer(run, "started_at", clock_unix_ms());
	json_set_text(run, "perfboard_version", PERFBOARD_VERSION);
	return run;
}

/* It consumes `method`. */
static json_t *collect_facts(const struct job *job, json_t *method)
{
	json_set_text(method, "account", job->account->name);

	json_t *facts = json_pack("{s:o, s:o, s:o, s:o}", "run", describe_run(job->spec), "task",
				  task_spec_to_json(job->spec, SPEC_WITHOUT_SECRETS), "machine",
				  machine_describe(), "recording", method);

	if (job->spec->work_count > 0)
		json_object_set_new(facts, "work",
				    work_to_json(job->spec->work_count, job->spec->work_unit));
	return facts;
}

static struct error *start_recorder(struct recording *recording, const struct job *job)
{
	AUTO_FREE char *source_dir = job_resolve_path(job, job->spec->source_dir);
	AUTO_FREE char *symbol_dir = job_resolve_path(job, job->spec->symbol_dir);
	AUTO_JSON json_t *facts = collect_facts(job, sampling_plan_to_json(&recording->plan));
	int fds[2];

	if (recording->plan.definitions)
		json_object_set(facts, "metrics", recording->plan.definitions);
	TRY(mapped_file_socket_pair(fds));
	recording->opener_fd = fds[0];

	AUTO_FD int recorder_end = fds[1];
	const struct recorder_setup setup = {
		.task = job->spec,
		.plan = &recording->plan,
		.rings = &recording->rings,
		.account = job->account,
		.source_dir = source_dir,
		.symbol_dir = symbol_dir,
		.markers = &recording->markers,
		.facts = facts,
		.opener_fd = recorder_end,
	};

	return child_start(&recording->recorder, recorder_run, &setup);
}

static struct error *start_scribe(struct recording *recording, const struct job *job)
{
	const char *target = target_kind_names[task_spec_target(job->spec)];
	const struct count_plan *counts = counting_plan(recording->counting);
	json_t *method = json_pack("{s:s}", "target", target);

	if (counts)
		json_set_text(method, "range", task_option_choice_name("range", counts->range));

	AUTO_JSON json_t *facts = collect_facts(job, method);
	const struct scribe_setup setup = {facts, job->account, &recording->markers, counts};

	return child_start(&recording->recorder, scribe_run, &setup);
}

static struct error *start_loader(struct recording *recording, const struct job *job)
{
	AUTO_JSON json_t *facts = collect_facts(job, simulation_method());

	return simulation_start_loader(&recording->simulation, job, facts, &recording->recorder);
}

struct error *recording_start(struct recording *recording, const struct job *job)
{
	if (job->spec->simulate)
		return start_loader(recording, job);
	TRY(task_spec_check_reach(job->spec, job->access->is_everything));
	descriptors_raise_limit();
	if (task_spec_only_counts(job->spec))
		TRY(counting_create(job, recording->warnings, &recording->counting));
	if (!task_spec_takes_samples(job->spec))
		return start_scribe(recording, job);
	TRY(sampling_plan_for_job(job, recording->warnings, &recording->plan));
	/* They tell of every process on the machine. */
	if (recording->plan.waits.samples_switches && job->access->is_everything)
		recording->plan.waits.wakeups = wakeup_tracepoint_find();
	TRY(sampling_plan_open_rings(&recording->plan, &recording->rings));
	sampling_plan_fit_rings(&recording->plan, &recording->rings);
	return start_recorder(recording, job);
}

struct error *recording_wait_until_ready(struct recording *recording, const struct job *job)
{
	AUTO(message) struct message answer = {0};
	struct channel *channel = recording->recorder.channel;
	int64_t deadline_ns = clock_monotonic_ns() + READY_TIMEOUT_NS;

	channel_post(channel, message_header(RECORDER_BEGIN), NULL);
	while (!channel_receive(channel, 0, &answer)) {
		struct pollfd waits[] = {channel_pollfd(channel),
					 {recording->opener_fd, POLLIN, 0}};

		if (channel_is_closed(channel) || clock_monotonic_ns() >= deadline_ns)
			return error_create(ERROR_FAILED,
					    "Check free memory, and the symbol directory.",
					    "The recorder did not start");
		poll(waits, ARRAY_LENGTH(waits), clock_timeout_ms(deadline_ns));
		channel_flush(channel);
		mapped_file_serve(recording->opener_fd, job);
	}
	return message_error(&answer);
}

void recording_next_execution(struct recording *recording, bool keeps_events)
{
	if (keeps_events)
		event_totals_add(recording->counted_before, recording->report.totals, 1);
	else
		event_set_close_from(&recording->events, 0);
	recording->report = (struct execution_report){
		.index = recording->report.index + 1,
		.execution = {.user_ns = -1, .system_ns = -1},
	};
}

void recording_read_counts(struct recording *recording)
{
	event_set_read(&recording->events, recording->report.totals);
	event_totals_add(recording->report.totals, recording->counted_before, -1);
}

void recording_send_report(struct recording *recording)
{
	json_t *header = message_header(RECORDER_REPORT);
	AUTO(buffer) struct buffer payload = {0};

	recording->report.supervisor_cpu_ns = clock_read_ns(CLOCK_PROCESS_CPUTIME_ID);
	json_object_set(header, "warnings", recording->warnings);
	if (recording->members)
		json_object_set_new(header, "members", TAKE(recording->members));
	buffer_append(&payload, &recording->report, sizeof(recording->report));
	meter_log_flush(&recording->meters.log, header, &payload);
	channel_post(recording->recorder.channel, header, &payload);
}

void recording_deinit(struct recording *recording)
{
	channel_destroy(recording->recorder.channel);
	simulation_deinit(&recording->simulation);
	fd_close(&recording->opener_fd);
	meter_set_deinit(&recording->meters);
	counting_destroy(recording->counting);
	marker_channel_close(&recording->markers);
	event_set_deinit(&recording->events);
	ring_set_deinit(&recording->rings);
	sampling_plan_deinit(&recording->plan);
	json_decref(recording->warnings);
}
