#include "agent/supervisor/session.h"

#include <math.h>
#include <sys/param.h>
#include <sys/wait.h>

#include "agent/analyses/regions/region_warnings.h"
#include "agent/analyses/system/meters.h"
#include "agent/analyses/triage/triage_meter.h"
#include "agent/meter/machine_meter.h"
#include "agent/process/cgroup.h"
#include "agent/supervisor/attached_target.h"
#include "agent/supervisor/system_target.h"
#include "core/base/clock.h"
#include "core/profile/problem.h"

#define TARGET_CHECK_INTERVAL_NS (50 * NS_PER_MS)

enum {
	/* As a shell reports a program that a signal ended. */
	SIGNAL_STATUS_BASE = 128
};

void session_init(struct session *session, const struct job *job)
{
	*session = (struct session){.job = &session->prepared_job, .prepared_job = *job};
	program_init(&session->program);
	recording_init(&session->recording);
}

void session_deinit(struct session *session)
{
	if (session->target)
		session->target->operations->destroy(session->target);
	recording_deinit(&session->recording);
}

static int64_t seconds_ns(double seconds)
{
	return llround(seconds * NS_PER_S);
}

static struct cpu_times times_now(struct session *session, size_t *running)
{
	if (session->target)
		return session->target->operations->times(session->target);
	return program_times(&session->program, running);
}

static void begin_recording(struct session *session)
{
	double duration_s = session->job->spec->duration_s;
	int64_t start_ns = session->recording.report.start_ns;

	session->phase = PHASE_RECORDING;
	session->phase_end_ns = duration_s > 0 ? start_ns + seconds_ns(duration_s) : INT64_MAX;
	session->machine_at_start = cpu_stat_read(&session->job->spec->cpus);
}

static void begin_meters(struct session *session)
{
	meter_set_begin(&session->recording.meters, session->recording.report.index);
}

static json_t *list_members(int cgroup_fd)
{
	AUTO_VECTOR struct number_list pids = {0};
	json_t *members = json_array();

	cgroup_list_processes(cgroup_fd, &pids);
	VECTOR_EACH(pid, &pids)
		json_array_append_new(members, json_integer(*pid));
	return members;
}

/* A wait analysis must know from when on a thread that tells of no switch has made none. */
static void open_books(struct session *session)
{
	struct recording *recording = &session->recording;

	event_set_enable_wakeups(&recording->events);
	recording->report.watched_from_ns = clock_monotonic_ns();
	if (!recording->plan.waits.is_wanted)
		return;
	if (session->target && session->target->cgroup_fd >= 0)
		recording->members = list_members(session->target->cgroup_fd);
	recording_send_report(recording);
}

static void enable_sampling(struct session *session)
{
	size_t running = 0;

	session->times_at_start = times_now(session, &running);
	event_set_enable(&session->recording.events);
	counting_switch(session->recording.counting, true);
	open_books(session);
	begin_recording(session);
}

static struct error *watch_program(struct session *session)
{
	if (session->job->spec->simulate || session->job->spec->analysis == ANALYSIS_SYSTEM)
		return NULL;
	TRY(counting_add_program(session->recording.counting, session->program.child.pid));
	return event_set_add_thread(&session->recording.events, session->program.child.pid,
				    session->job->spec->delay_s > 0 ? START_CHANGES_AT_EXEC
								    : START_AT_EXEC);
}

static struct error *open_target(struct session *session)
{
	const struct job *job = session->job;

	switch (task_spec_target(job->spec)) {
	case TARGET_ATTACH:
		return attached_target_open(job, &session->recording, &session->target);
	case TARGET_SYSTEM:
		return system_target_open(job, &session->recording, &session->target);
	default:
		return watch_program(session);
	}
}

static struct error *prepare_program(struct session *session)
{
	const struct job *job = session->job;
	/* What may be said of a program's sampling is said once, and not of a while-command. */
	bool is_heard = !job->spec->while_command && session->recording.report.index == 0;
	AUTO_JSON json_t *ignored = json_array();

	if (!job->spec->command.count && !job->spec->while_command)
		return NULL;
	return program_prepare(&session->program, job,
			       is_heard ? session->recording.warnings : ignored);
}

static void add_meters(struct session *session)
{
	struct meter_set *set = &session->recording.meters;
	const struct triage_subject subject = {
		.job = session->job,
		.spared = &session->program.spared,
		.attached = session->target ? &session->target->pids : NULL,
		.cgroup_fd = session->target ? session->target->cgroup_fd : -1,
		.events = &session->recording.events,
		.counted_before = &session->recording.counted_before[EVENT_TASK_CLOCK],
	};

	/* They would measure Valgrind. */
	if (session->job->spec->simulate)
		return;
	if (session->job->spec->analysis == ANALYSIS_SYSTEM) {
		system_meters_add(set);
		return;
	}
	session->triage = triage_meter_create(&subject);
	VECTOR_PUSH(&set->meters, session->triage);
	VECTOR_PUSH(&set->meters, machine_meter_create());
	counting_add_meter(session->recording.counting, set, session->recording.recorder.channel);
}

static struct error *prepare(struct session *session)
{
	const struct job *job = session->job;
	struct recording *recording = &session->recording;

	TRY(prepare_program(session));
	TRY(recording_start(recording, job));
	VECTOR_PUSH(&session->program.spared, (uint32_t)recording->recorder.pid);
	TRY(open_target(session));
	TRY(event_set_add_wakeups(&recording->events));
	add_meters(session);
	return recording_wait_until_ready(recording, job);
}

static struct error *begin_execution(struct session *session)
{
	int64_t delay_ns = seconds_ns(session->job->spec->delay_s);

	/* First, so that their time is no part of the program's. */
	if (!delay_ns)
		begin_meters(session);
	session->recording.report.start_ns = clock_monotonic_ns() + delay_ns;
	session->phase_end_ns = session->recording.report.start_ns;
	marker_channel_begin(&session->recording.markers,
			     delay_ns ? INT64_MAX : session->recording.report.start_ns);
	if (!delay_ns && session->target)
		enable_sampling(session);
	else if (!delay_ns)
		open_books(session);
	if (session->program.child.pid)
		TRY(launcher_release(&session->program.child));
	/* A launched program's events come on by themselves, at its exec. */
	if (!delay_ns && !session->target)
		begin_recording(session);
	return NULL;
}

struct error *session_start(struct session *session)
{
	const struct job *job = session->job;

	TRY(recording_prepare(&session->recording, &session->prepared_job));
	TRY(prepare(session));
	if (job->spec->repeat > 1 && job->is_in_terminal && session->program.child.pid &&
	    program_input_is_fleeting(&session->program))
		problem_add(
			session->recording.warnings, "input-not-repeated",
			"Save the input, and give it with `< FILE`.",
			"Standard input is a pipe, so the executions did not each get all of it");
	return begin_execution(session);
}

static void move_to_next_execution(struct session *session)
{
	session->earlier_elapsed_ns += session_execution(session)->elapsed_ns;
	session->phase = PHASE_DELAY;
	recording_next_execution(&session->recording, session->target);
}

static struct error *start_again(struct session *session)
{
	TRY(prepare_program(session));
	if (!session->target) {
		TRY(watch_program(session));
		TRY(event_set_add_wakeups(&session->recording.events));
	}
	return begin_execution(session);
}

struct error *session_repeat(struct session *session)
{
	program_reset(&session->program);
	move_to_next_execution(session);

	struct error *error = start_again(session);

	if (error)
		session_end(session, ENDING_NONE, 0);
	return error;
}

static void measure_elapsed(struct session *session)
{
	int64_t elapsed_ns = clock_monotonic_ns() - session->recording.report.start_ns;

	session_execution(session)->elapsed_ns = session->phase == PHASE_DELAY ? 0 : elapsed_ns;
}

/*
 * /proc does not say how much of the time of an attached process's children was sampled, so the
 * events' own clock is split between the modes in the ratio that /proc gives.
 */
static void fit_to_task_clock(struct execution_report *report)
{
	struct execution *execution = &report->execution;
	int64_t clock_ns = (int64_t)report->totals[EVENT_TASK_CLOCK].count;
	double both_ns = (double)(execution->user_ns + execution->system_ns);

	if (both_ns <= 0) {
		execution->user_ns = clock_ns ? -1 : 0;
		execution->system_ns = execution->user_ns;
		return;
	}
	execution->user_ns = llround((double)clock_ns * (double)execution->user_ns / both_ns);
	execution->system_ns = clock_ns - execution->user_ns;
}

static void measure_times(struct session *session, size_t *running)
{
	struct execution_report *report = &session->recording.report;
	struct cpu_times times = times_now(session, running);
	struct cpu_times start = session->phase == PHASE_DELAY ? times : session->times_at_start;

	report->execution.user_ns = times.user_ns - start.user_ns;
	report->execution.system_ns = times.system_ns - start.system_ns;
	if (task_spec_target(session->job->spec) == TARGET_ATTACH)
		fit_to_task_clock(report);
	/* A cgroup of version 1 keeps no times. */
	if (session->job->spec->cgroup && times.user_ns + times.system_ns == 0)
		report->execution.user_ns = report->execution.system_ns = -1;
}

void session_report(struct session *session)
{
	size_t running = 0;

	if (session->phase == PHASE_FINISHING)
		return;
	measure_elapsed(session);
	recording_read_counts(&session->recording);
	/* For processes this would mean a walk of /proc, and their events' clock serves meanwhile.
	 */
	if (task_spec_target(session->job->spec) == TARGET_SYSTEM)
		measure_times(session, &running);
	counting_report(session->recording.counting);
	recording_send_report(&session->recording);
}

static void measure_steal(struct session *session)
{
	struct execution_report *report = &session->recording.report;
	struct cpu_stat start = session->machine_at_start;
	struct cpu_stat end = cpu_stat_read(&session->job->spec->cpus);

	if (session->phase == PHASE_DELAY)
		return;
	report->steal_ns = end.steal_ns - start.steal_ns;
	report->machine_busy_ns =
		end.busy.user_ns + end.busy.system_ns - start.busy.user_ns - start.busy.system_ns;
}

static void end_meters(struct session *session)
{
	struct execution *execution = session_execution(session);
	struct cpu_times times;

	meter_set_end(&session->recording.meters, execution->elapsed_ns);
	if (session->phase == PHASE_DELAY || !session->triage ||
	    !triage_meter_knows_more(session->triage, &times))
		return;
	execution->user_ns = times.user_ns;
	execution->system_ns = times.system_ns;
}

static bool has_warning(const json_t *warnings, const char *kind)
{
	for (size_t i = 0; i < json_array_size(warnings); i++) {
		if (text_equals(json_get_text(json_array_get(warnings, i), "kind"), kind))
			return true;
	}
	return false;
}

static void warn_of_early_end(struct session *session, size_t running)
{
	json_t *warnings = session->recording.warnings;
	enum ending ending = session_execution(session)->ending;

	if (session->phase == PHASE_DELAY && session->recording.report.index == 0)
		problem_add(warnings, "ended-during-delay", "Shorten the start delay.",
			    "The run ended during the start delay, so nothing was sampled");
	else if (session->phase == PHASE_DELAY && execution_is_whole(session_execution(session)) &&
		 !has_warning(warnings, "ended-during-delay"))
		problem_add(
			warnings, "ended-during-delay", "Shorten the start delay.",
			"Execution %u ended during the start delay, so nothing of it was sampled",
			session->recording.report.index + 1);
	if (running && (ending == ENDING_EXITED || ending == ENDING_SIGNALLED) &&
	    !has_warning(warnings, "processes-left"))
		problem_add(warnings, "processes-left",
			    "If they do the real work, keep the program in the foreground, or have "
			    "it wait for them.",
			    "The program left %zu %s running when it ended, which Perfboard then "
			    "ended too",
			    running, running == 1 ? "process" : "processes");
}

static void warn_of_ignored_markers(struct recording *recording)
{
	if (recording->markers.lack && marker_channel_was_found(&recording->markers) &&
	    !has_warning(recording->warnings, REGIONS_NOT_RECORDED))
		region_warn_unrecorded(&recording->markers, "The program", recording->warnings);
}

/* The figures are taken before a tree is asked to end, so its clean-up is not part of them. */
void session_end(struct session *session, enum ending ending, int status)
{
	struct execution_report *report = &session->recording.report;
	const struct execution outcome = {.ending = ending, .status = (uint32_t)status};
	size_t running = 0;

	if (session_will_repeat(session))
		move_to_next_execution(session);
	if (session->phase == PHASE_FINISHING)
		return;
	report->is_last =
		!execution_is_whole(&outcome) || report->index + 1 >= session->job->spec->repeat;
	report->watched_to_ns = clock_monotonic_ns();
	if (session->target && !report->is_last)
		event_set_pause(&session->recording.events);
	else
		event_set_disable(&session->recording.events);
	counting_switch(session->recording.counting, false);
	marker_channel_end(&session->recording.markers, report->watched_to_ns);
	measure_elapsed(session);
	recording_read_counts(&session->recording);
	measure_times(session, &running);
	measure_steal(session);
	end_meters(session);
	session_execution(session)->ending = ending;
	session_execution(session)->status = (uint32_t)status;
	warn_of_early_end(session, running);
	warn_of_ignored_markers(&session->recording);
	recording_send_report(&session->recording);
	session->phase = PHASE_FINISHING;
	session->phase_end_ns = clock_monotonic_ns();
}

static void end_with_program(struct session *session)
{
	int status = session->program.wait_status;

	if (session->target)
		session_end(session, ENDING_WHILE_DONE,
			    WIFSIGNALED(status) ? SIGNAL_STATUS_BASE + WTERMSIG(status)
						: WEXITSTATUS(status));
	else if (WIFSIGNALED(status))
		session_end(session, ENDING_SIGNALLED, WTERMSIG(status));
	else
		session_end(session, ENDING_EXITED, WEXITSTATUS(status));
}

static bool target_is_gone(struct session *session, int64_t now_ns)
{
	if (!session->target || now_ns < session->next_target_check_ns)
		return false;

	bool is_gone = session->target->operations->is_gone(session->target);
	int64_t checked_ns = clock_monotonic_ns();

	/* With thousands of processes a check is slow, and must stay a small part of the time. */
	session->next_target_check_ns =
		checked_ns + TARGET_CHECK_INTERVAL_NS + 100 * (checked_ns - now_ns);
	return is_gone;
}

static void end_delay(struct session *session)
{
	begin_meters(session);
	session->recording.report.start_ns = clock_monotonic_ns();
	marker_channel_begin(&session->recording.markers, session->recording.report.start_ns);
	enable_sampling(session);
}

void session_reap(struct session *session, int *spared_status)
{
	struct rusage usage = {0};

	for (pid_t pid; (pid = program_find_ended(&usage)) > 0;) {
		int64_t time_ns = clock_monotonic_ns() - session->recording.report.start_ns;

		if (!number_list_has(&session->program.spared, (uint32_t)pid))
			meter_set_note_exit(&session->recording.meters, time_ns, pid, &usage);
		program_reap(&session->program, pid, spared_status);
	}
}

void session_advance(struct session *session)
{
	int64_t now_ns = clock_monotonic_ns();

	if (session->phase == PHASE_FINISHING)
		return;
	counting_follow(session->recording.counting);
	if (session->program.has_exited)
		end_with_program(session);
	else if (target_is_gone(session, now_ns))
		session_end(session, ENDING_TARGET_GONE, 0);
	else if (now_ns >= session->phase_end_ns && session->phase == PHASE_DELAY)
		end_delay(session);
	else if (now_ns >= session->phase_end_ns)
		session_end(session, ENDING_DURATION, 0);
	else
		meter_set_advance(&session->recording.meters,
				  now_ns - session->recording.report.start_ns);
}

int64_t session_deadline_ns(const struct session *session)
{
	int64_t start_ns = session->recording.report.start_ns;
	int64_t meters_due_ns = meter_set_due_ns(&session->recording.meters);
	int64_t deadline_ns =
		MIN(session->phase_end_ns, counting_deadline_ns(session->recording.counting));

	if (session->target && session->next_target_check_ns < deadline_ns)
		deadline_ns = session->next_target_check_ns;
	return meters_due_ns < deadline_ns - start_ns ? start_ns + meters_due_ns : deadline_ns;
}
