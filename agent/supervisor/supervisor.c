#include "agent/supervisor/supervisor.h"

#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "agent/process/cgroup.h"
#include "agent/process/mapped_file.h"
#include "agent/process/signals.h"
#include "agent/supervisor/program.h"
#include "agent/supervisor/recording.h"
#include "core/base/clock.h"
#include "core/profile/node_protocol.h"
#include "core/profile/problem.h"

#define PROGRESS_INTERVAL_NS (250 * NS_PER_MS)
#define ENDING_INTERVAL_NS (10 * NS_PER_MS)

/* While this much waits for a slow parent, the recorder is not read, and so waits too. */
#define BACKLOG_LIMIT_BYTES ((size_t)16 << 20)

enum phase {
	PHASE_DELAY,
	PHASE_RECORDING,
	PHASE_FINISHING
};

struct supervisor {
	const struct job *job;
	struct channel *parent;
	int signals;
	struct program program;
	struct recording recording;

	enum phase phase;
	int64_t phase_end_ns;
	int64_t next_progress_ns;
	struct cpu_times times_at_start;
	int64_t samples;
	bool recorder_is_done;
	int recorder_status;
	struct error *error; /* the first */
};

static int64_t seconds_ns(double seconds)
{
	return llround(seconds * NS_PER_S);
}

static struct execution *execution_of(struct supervisor *supervisor)
{
	return &supervisor->recording.report.execution;
}

static void measure_elapsed(struct supervisor *supervisor)
{
	int64_t elapsed_ns = clock_monotonic_ns() - supervisor->recording.report.start_ns;

	execution_of(supervisor)->elapsed_ns = supervisor->phase == PHASE_DELAY ? 0 : elapsed_ns;
}

static void begin_recording(struct supervisor *supervisor)
{
	double duration_s = supervisor->job->spec->duration_s;
	int64_t start_ns = supervisor->recording.report.start_ns;

	supervisor->phase = PHASE_RECORDING;
	supervisor->phase_end_ns = duration_s > 0 ? start_ns + seconds_ns(duration_s) : INT64_MAX;
}

static void end_delay(struct supervisor *supervisor)
{
	size_t running = 0;

	supervisor->times_at_start = program_times(&supervisor->program, &running);
	event_set_enable(&supervisor->recording.events);
	begin_recording(supervisor);
}

static struct error *launch(struct supervisor *supervisor)
{
	struct recording *recording = &supervisor->recording;
	struct program *program = &supervisor->program;
	int64_t delay_ns = seconds_ns(supervisor->job->spec->delay_s);

	/* First, so that it inherits neither the rings nor a raised limit. */
	TRY(program_prepare(program, supervisor->job, recording->warnings));
	TRY(recording_start(recording, supervisor->job));
	VECTOR_PUSH(&program->spared, (uint32_t)recording->recorder.pid);
	TRY(event_set_add_thread(&recording->events, program->child.pid,
				 delay_ns ? START_CHANGES_AT_EXEC : START_AT_EXEC));
	recording->report.start_ns = clock_monotonic_ns() + delay_ns;
	TRY(launcher_release(&program->child));
	supervisor->phase_end_ns = recording->report.start_ns;
	if (!delay_ns)
		begin_recording(supervisor);
	return NULL;
}

static void warn_of_early_end(struct supervisor *supervisor, size_t running)
{
	json_t *warnings = supervisor->recording.warnings;

	if (supervisor->phase == PHASE_DELAY)
		problem_add(warnings, "ended-during-delay", "Shorten the start delay.",
			    "The program ended during the start delay, so nothing was sampled");
	if (running && supervisor->program.has_exited &&
	    execution_of(supervisor)->ending != ENDING_STOPPED)
		problem_add(warnings, "processes-left",
			    "If they do the real work, keep the program in the foreground, or have "
			    "it wait for them.",
			    "The program left %zu %s running when it ended, which Perfboard then "
			    "ended too.",
			    running, running == 1 ? "process" : "processes");
}

/* The figures are taken before the tree is asked to end, so its clean-up is not part of them. */
static void end_recording(struct supervisor *supervisor, enum ending ending, int status)
{
	struct execution *execution = execution_of(supervisor);
	size_t running = 0;

	if (supervisor->phase == PHASE_FINISHING)
		return;
	event_set_disable(&supervisor->recording.events);
	measure_elapsed(supervisor);

	struct cpu_times times = program_times(&supervisor->program, &running);

	if (supervisor->phase == PHASE_DELAY)
		supervisor->times_at_start = times;
	execution->user_ns = times.user_ns - supervisor->times_at_start.user_ns;
	execution->system_ns = times.system_ns - supervisor->times_at_start.system_ns;
	execution->ending = ending;
	execution->status = (uint32_t)status;
	warn_of_early_end(supervisor, running);
	recording_send_report(&supervisor->recording);
	supervisor->phase = PHASE_FINISHING;
}

static void check_program(struct supervisor *supervisor)
{
	int status = supervisor->program.wait_status;
	bool is_due = clock_monotonic_ns() >= supervisor->phase_end_ns;

	if (supervisor->program.has_exited && WIFSIGNALED(status))
		end_recording(supervisor, ENDING_SIGNALLED, WTERMSIG(status));
	else if (supervisor->program.has_exited)
		end_recording(supervisor, ENDING_EXITED, WEXITSTATUS(status));
	else if (is_due && supervisor->phase == PHASE_DELAY)
		end_delay(supervisor);
	else if (is_due)
		end_recording(supervisor, ENDING_DURATION, 0);
}

static void handle_parent(struct supervisor *supervisor)
{
	bool must_stop = signals_read_stop(supervisor->signals);

	for (struct message message; channel_receive(supervisor->parent, 0, &message);
	     message_deinit(&message))
		must_stop |= message_is(&message, NODE_STOP);
	if (must_stop || channel_is_closed(supervisor->parent))
		end_recording(supervisor, ENDING_STOPPED, 0);
}

static struct error *recorder_death(struct supervisor *supervisor)
{
	int status = supervisor->recorder_status;

	waitpid(supervisor->recording.recorder.pid, &status, 0);
	return error_create(
		ERROR_FAILED,
		"What it had sent is kept. If it was not killed or out of memory, report "
		"this with the program that was profiled.",
		"The recorder ended early: %s",
		WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
}

static void handle_recorder(struct supervisor *supervisor)
{
	struct channel *channel = supervisor->recording.recorder.channel;

	channel_flush(channel);
	while (!supervisor->recorder_is_done &&
	       channel_flush(supervisor->parent) < BACKLOG_LIMIT_BYTES) {
		AUTO(message) struct message message = {0};

		if (!channel_receive(channel, 0, &message) && !channel_is_closed(channel))
			return;
		if (message_is(&message, RECORDER_BATCH)) {
			supervisor->samples = json_get_integer(message.header, "samples");
			channel_post(supervisor->parent, message_header(NODE_BATCH),
				     &message.payload);
			continue;
		}
		supervisor->error =
			message.header ? message_error(&message) : recorder_death(supervisor);
		supervisor->recorder_is_done = true;
		end_recording(supervisor, ENDING_NONE, 0);
	}
}

static json_t *progress_header(struct supervisor *supervisor, const char *type)
{
	json_t *header = message_header(type);

	json_set_quantity(header, "elapsed_s",
			  (double)execution_of(supervisor)->elapsed_ns / NS_PER_S);
	json_set_integer(header, "samples", supervisor->samples);
	return header;
}

static void report_progress(struct supervisor *supervisor)
{
	static const char *const phase_names[] = {"delay", "recording", "finishing"};

	if (clock_monotonic_ns() < supervisor->next_progress_ns)
		return;
	supervisor->next_progress_ns = clock_monotonic_ns() + PROGRESS_INTERVAL_NS;
	if (supervisor->phase != PHASE_FINISHING) {
		measure_elapsed(supervisor);
		recording_send_report(&supervisor->recording);
	}
	/* Each of these replaces the one before, so a parent that is behind can do without. */
	if (channel_flush(supervisor->parent))
		return;

	json_t *header = progress_header(supervisor, NODE_PROGRESS);

	json_set_text(header, "phase", phase_names[supervisor->phase]);
	channel_post(supervisor->parent, header, NULL);
	output_capture_post(&supervisor->program.output, supervisor->parent);
}

static void wait_for_events(struct supervisor *supervisor)
{
	struct recording *recording = &supervisor->recording;
	bool reads_recorder = !supervisor->recorder_is_done &&
			      channel_flush(supervisor->parent) < BACKLOG_LIMIT_BYTES;
	const struct pollfd none = {.fd = -1};
	struct pollfd waits[] = {
		{supervisor->recorder_is_done ? -1 : recording->opener_fd, POLLIN, 0},
		{supervisor->signals, POLLIN, 0},
		{supervisor->program.output.fd, POLLIN, 0},
		channel_is_closed(supervisor->parent) ? none : channel_pollfd(supervisor->parent),
		reads_recorder ? channel_pollfd(recording->recorder.channel) : none,
	};
	int64_t wake_ns = supervisor->phase == PHASE_FINISHING
				  ? clock_monotonic_ns() + ENDING_INTERVAL_NS
				  : supervisor->phase_end_ns;

	if (supervisor->next_progress_ns < wake_ns)
		wake_ns = supervisor->next_progress_ns;
	poll(waits, ARRAY_LENGTH(waits), clock_timeout_ms(wake_ns));
	if (waits[0].revents & POLLIN)
		mapped_file_serve(recording->opener_fd, supervisor->job->account->uid);
}

static bool is_finished(struct supervisor *supervisor)
{
	return supervisor->phase == PHASE_FINISHING && program_end(&supervisor->program) &&
	       supervisor->recorder_is_done;
}

static void supervise(struct supervisor *supervisor)
{
	while (!is_finished(supervisor)) {
		report_progress(supervisor);
		wait_for_events(supervisor);
		/* Ctrl-C reaches the program too, and that counts as a stop, not as its crash. */
		program_reap(&supervisor->program, &supervisor->recorder_status);
		handle_parent(supervisor);
		program_reap(&supervisor->program, &supervisor->recorder_status);
		check_program(supervisor);
		output_capture_read(&supervisor->program.output);
		handle_recorder(supervisor);
	}
	output_capture_read(&supervisor->program.output);
	output_capture_post(&supervisor->program.output, supervisor->parent);
	if (supervisor->program.survivors && !supervisor->error)
		supervisor->error =
			error_create(ERROR_FAILED, "End them as root. The run is whole.",
				     "%zu of the program's processes could not be ended",
				     supervisor->program.survivors);
}

static void finish(struct supervisor *supervisor)
{
	json_t *header = progress_header(supervisor, NODE_FINISHED);
	pid_t recorder = supervisor->recording.recorder.pid;

	json_set_text(header, "ending", ending_names[execution_of(supervisor)->ending]);
	json_set_integer(header, "status", execution_of(supervisor)->status);
	program_deinit(&supervisor->program);
	child_send_last(supervisor->parent, header, supervisor->error);
	recording_deinit(&supervisor->recording);
	channel_destroy(supervisor->parent);
	if (recorder)
		waitpid(recorder, NULL, 0);
}

static void run_supervisor(int channel_fd, const void *job)
{
	struct supervisor supervisor = {.job = job, .program.output.fd = -1};
	AUTO_VECTOR struct descriptor_list kept = {0};

	prctl(PR_SET_NAME, "perfboard-sup");
	VECTOR_PUSH(&kept, channel_fd);
	launcher_list_named_descriptors(job, &kept);
	descriptors_close_except(&kept);
	process_tree_become_subreaper();
	supervisor.parent = channel_create(channel_fd);
	supervisor.signals = signals_open();
	recording_init(&supervisor.recording);

	supervisor.error = launch(&supervisor);
	if (supervisor.error)
		process_tree_kill(&(struct number_list){0});
	else
		supervise(&supervisor);
	finish(&supervisor);
}

struct error *supervisor_start(struct child *supervisor, const struct job *job)
{
	process_tree_become_subreaper();
	return child_start(supervisor, run_supervisor, job);
}

struct error *supervisor_clean_up_after(const struct child *supervisor,
					const struct number_list *spared)
{
	cgroup_kill(supervisor->pid);
	process_tree_kill(spared);
	cgroup_remove(supervisor->pid);
	return error_create(ERROR_FAILED, "What was recorded until then is kept. Run it again.",
			    "The process that supervised the program was killed");
}
