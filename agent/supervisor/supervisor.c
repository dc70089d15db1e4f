#include "agent/supervisor/supervisor.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "agent/process/cgroup.h"
#include "agent/process/mapped_file.h"
#include "agent/process/signals.h"
#include "agent/supervisor/session.h"
#include "core/base/clock.h"
#include "core/profile/node_protocol.h"

#define PROGRESS_INTERVAL_NS (250 * NS_PER_MS)
#define FINISHING_PATIENCE_NS (3 * NS_PER_S)
#define SIMULATION_PATIENCE_NS (30 * NS_PER_S) /* it has all its work still to do by then */
#define ENDING_INTERVAL_NS (10 * NS_PER_MS)

/* While this much waits for a slow parent, the recorder is not read, and so waits too. */
#define BACKLOG_LIMIT_BYTES ((size_t)16 << 20)

#define BYTES_PER_MB (1024.0 * 1024.0)

struct supervisor {
	struct channel *parent;
	int signals;
	struct session session;

	int64_t next_progress_ns;
	int64_t samples;
	size_t run_bytes;
	bool recorder_is_ready; /* for the next execution */
	bool recorder_is_done;
	int recorder_status;
	struct error *error; /* the first */
};

static void handle_parent(struct supervisor *supervisor)
{
	int stop_signal = signals_read_stop(supervisor->signals);
	bool must_stop = stop_signal != 0;
	int64_t patience_ns = supervisor->session.job->spec->simulate ? SIMULATION_PATIENCE_NS
								      : FINISHING_PATIENCE_NS;

	if (stop_signal == SIGINT && supervisor->session.job->is_in_terminal)
		program_note_interrupt(&supervisor->session.program);
	for (struct message message; channel_receive(supervisor->parent, 0, &message);
	     message_deinit(&message))
		must_stop |= message_is(&message, NODE_STOP);
	if (!must_stop && !channel_is_closed(supervisor->parent))
		return;
	session_end(&supervisor->session, ENDING_STOPPED, 0);
	/* A recorder may hang, as on a dead NFS server. Stops that come together count as one. */
	if (!supervisor->recorder_is_done &&
	    clock_monotonic_ns() > supervisor->session.phase_end_ns + patience_ns)
		kill(supervisor->session.recording.recorder.pid, SIGKILL);
}

static struct error *recorder_death(struct supervisor *supervisor)
{
	int status = supervisor->recorder_status;

	waitpid(supervisor->session.recording.recorder.pid, &status, 0);
	return error_create(
		ERROR_FAILED,
		"What it had sent is kept. If it was not killed or out of memory, report "
		"this with the program that was profiled.",
		"The recorder ended early: %s",
		WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "it exited");
}

static void relay_batch(struct supervisor *supervisor, const struct message *batch)
{
	supervisor->samples = json_get_integer(batch->header, "samples");
	supervisor->run_bytes += batch->payload.size;
	channel_post(supervisor->parent, message_header(NODE_BATCH), &batch->payload);
	if ((double)supervisor->run_bytes >=
	    supervisor->session.job->spec->size_limit_mb * BYTES_PER_MB)
		session_end(&supervisor->session, ENDING_SIZE_LIMIT, 0);
}

static void handle_recorder(struct supervisor *supervisor)
{
	struct channel *channel = supervisor->session.recording.recorder.channel;

	channel_flush(channel);
	while (!supervisor->recorder_is_done &&
	       channel_flush(supervisor->parent) < BACKLOG_LIMIT_BYTES) {
		AUTO(message) struct message message = {0};

		if (!channel_receive(channel, 0, &message) && !channel_is_closed(channel))
			return;
		if (message_is(&message, RECORDER_BATCH)) {
			relay_batch(supervisor, &message);
			continue;
		}
		if (message_is(&message, RECORDER_READY)) {
			supervisor->recorder_is_ready = true;
			continue;
		}
		if (!supervisor->error)
			supervisor->error = message.header ? message_error(&message)
							   : recorder_death(supervisor);
		supervisor->recorder_is_done = true;
		session_end(&supervisor->session, ENDING_NONE, 0);
	}
}

static json_t *progress_header(struct supervisor *supervisor, const char *type)
{
	struct session *session = &supervisor->session;
	const struct execution *execution = session_execution(session);
	json_t *header = message_header(type);

	json_set_quantity(header, "elapsed_s",
			  (double)(session->earlier_elapsed_ns + execution->elapsed_ns) / NS_PER_S);
	json_set_quantity(header, "execution_elapsed_s",
			  session_will_repeat(session) ? 0
						       : (double)execution->elapsed_ns / NS_PER_S);
	json_set_integer(header, "finished_executions",
			 session->recording.report.index + execution_is_whole(execution));
	json_set_integer(header, "samples", supervisor->samples);
	return header;
}

static void report_progress(struct supervisor *supervisor)
{
	static const char *const phase_names[] = {"delay", "recording", "finishing"};

	if (clock_monotonic_ns() < supervisor->next_progress_ns)
		return;
	supervisor->next_progress_ns = clock_monotonic_ns() + PROGRESS_INTERVAL_NS;
	session_report(&supervisor->session);
	/* Each of these replaces the one before, so a parent that is behind can do without. */
	if (channel_flush(supervisor->parent))
		return;

	json_t *header = progress_header(supervisor, NODE_PROGRESS);

	json_set_text(
		header, "phase",
		phase_names[session_will_repeat(&supervisor->session) ? PHASE_RECORDING
								      : supervisor->session.phase]);
	channel_post(supervisor->parent, header, NULL);
	output_capture_post(&supervisor->session.program.output, supervisor->parent);
}

static void wait_for_events(struct supervisor *supervisor)
{
	struct recording *recording = &supervisor->session.recording;
	bool reads_recorder = !supervisor->recorder_is_done &&
			      channel_flush(supervisor->parent) < BACKLOG_LIMIT_BYTES;
	bool is_finishing = supervisor->session.phase == PHASE_FINISHING;
	const struct pollfd none = {.fd = -1};
	struct pollfd waits[] = {
		{supervisor->recorder_is_done ? -1 : recording->opener_fd, POLLIN, 0},
		{supervisor->signals, POLLIN, 0},
		{is_finishing ? -1 : counting_wake_fd(recording->counting), POLLIN, 0},
		{supervisor->session.program.output.fd, POLLIN, 0},
		channel_is_closed(supervisor->parent) ? none : channel_pollfd(supervisor->parent),
		reads_recorder ? channel_pollfd(recording->recorder.channel) : none,
	};
	int64_t wake_ns = is_finishing ? clock_monotonic_ns() + ENDING_INTERVAL_NS
				       : session_deadline_ns(&supervisor->session);

	if (supervisor->next_progress_ns < wake_ns)
		wake_ns = supervisor->next_progress_ns;
	poll(waits, ARRAY_LENGTH(waits), clock_timeout_ms(wake_ns));
	if (waits[0].revents & POLLIN)
		mapped_file_serve(recording->opener_fd, supervisor->session.job);
}

static bool end_program(struct session *session)
{
	struct recording *recording = &session->recording;

	if (!program_end(&session->program))
		return false;
	simulation_note_tree_gone(&recording->simulation, recording->report.index,
				  recording->recorder.channel);
	return true;
}

static bool is_finished(struct supervisor *supervisor)
{
	return supervisor->session.phase == PHASE_FINISHING && end_program(&supervisor->session) &&
	       supervisor->recorder_is_done;
}

static void repeat_if_due(struct supervisor *supervisor)
{
	struct session *session = &supervisor->session;

	if (!session_will_repeat(session) || !end_program(session))
		return;
	/* What could not be ended would run beside the next execution. */
	if (session->program.survivors) {
		session_end(session, ENDING_NONE, 0);
	} else if (supervisor->recorder_is_ready) {
		supervisor->recorder_is_ready = false;
		supervisor->next_progress_ns = 0;
		supervisor->error = session_repeat(session);
	}
}

static void supervise(struct supervisor *supervisor)
{
	while (!is_finished(supervisor)) {
		report_progress(supervisor);
		wait_for_events(supervisor);
		/* Ctrl-C reaches the program too, and that counts as a stop, not as its crash. */
		session_reap(&supervisor->session, &supervisor->recorder_status);
		handle_parent(supervisor);
		session_reap(&supervisor->session, &supervisor->recorder_status);
		session_advance(&supervisor->session);
		output_capture_read(&supervisor->session.program.output);
		handle_recorder(supervisor);
		repeat_if_due(supervisor);
	}
	output_capture_read(&supervisor->session.program.output);
	output_capture_post(&supervisor->session.program.output, supervisor->parent);
	if (supervisor->session.program.survivors && !supervisor->error)
		supervisor->error =
			error_create(ERROR_FAILED, "End them as root. The run is whole.",
				     "%zu of the program's processes could not be ended",
				     supervisor->session.program.survivors);
}

static void finish(struct supervisor *supervisor)
{
	json_t *header = progress_header(supervisor, NODE_FINISHED);
	pid_t recorder = supervisor->session.recording.recorder.pid;

	json_set_text(header, "ending",
		      ending_names[session_execution(&supervisor->session)->ending]);
	json_set_integer(header, "status", session_execution(&supervisor->session)->status);
	program_deinit(&supervisor->session.program);
	child_send_last(supervisor->parent, header, supervisor->error);
	session_deinit(&supervisor->session);
	channel_destroy(supervisor->parent);
	if (recorder)
		waitpid(recorder, NULL, 0);
}

static void run_supervisor(int channel_fd, const void *job)
{
	struct supervisor supervisor = {0};
	AUTO_VECTOR struct descriptor_list kept = {0};

	prctl(PR_SET_NAME, "perfboard-sup");
	VECTOR_PUSH(&kept, channel_fd);
	launcher_list_named_descriptors(job, &kept);
	descriptors_close_except(&kept);
	process_tree_become_subreaper();
	supervisor.parent = channel_create(channel_fd);
	supervisor.signals = signals_open();
	session_init(&supervisor.session, job);

	supervisor.error = session_start(&supervisor.session);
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
