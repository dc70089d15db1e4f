#include "agent/supervisor/attached_target.h"

#include "agent/process/process_snapshot.h"
#include "agent/process/target_search.h"
#include "core/base/map.h"
#include "core/base/memory.h"
#include "core/profile/problem.h"

enum {
	ATTACH_ATTEMPTS = 8
};

struct attached_process {
	struct process_stat latest;
	bool is_gone;
};

struct attached_target {
	struct target target;
	VECTOR(struct attached_process) processes;
};

/* A process whose main thread has exited reads as a zombie while its other threads run. */
static bool has_ended(const struct process_stat *process)
{
	AUTO_VECTOR struct number_list tids = {0};

	if (process->state != 'Z')
		return false;
	process_list_threads(process->pid, &tids);
	return tids.count <= 1;
}

/* Returns whether any is left. One that is gone keeps its last figures. */
static bool refresh(struct attached_target *attached)
{
	bool is_any_left = false;

	VECTOR_EACH(process, &attached->processes) {
		struct process_stat now;

		process->is_gone = process->is_gone ||
				   !process_stat_read(process->latest.pid, &now) ||
				   now.started_ticks != process->latest.started_ticks;
		if (process->is_gone)
			continue;
		process->latest = now;
		process->is_gone = has_ended(&now);
		is_any_left |= !process->is_gone;
	}
	return is_any_left;
}

static struct cpu_times attached_times(struct target *target)
{
	struct attached_target *attached = (struct attached_target *)target;
	struct cpu_times sum = {0};

	refresh(attached);
	VECTOR_EACH(process, &attached->processes) {
		sum.user_ns += process->latest.times.user_ns;
		sum.system_ns += process->latest.times.system_ns;
	}
	return sum;
}

static bool attached_is_gone(struct target *target)
{
	return !refresh((struct attached_target *)target);
}

static void attached_destroy(struct target *target)
{
	vector_deinit(&((struct attached_target *)target)->processes);
	vector_deinit(&target->pids);
	free(target);
}

static const struct target_operations operations = {attached_times, attached_is_gone,
						    attached_destroy};

static struct error *explain_refusal(struct error *error, pid_t pid)
{
	if (error->kind != ERROR_FORBIDDEN)
		return error;
	error_destroy(error);
	return error_create(
		ERROR_FORBIDDEN,
		"Record as root. An ordinary user can attach only to their own processes, "
		"and not to those that have changed their user or hide their memory.",
		"The kernel does not let this account sample process %d", pid);
}

static struct error *open_thread(struct recording *recording, pid_t pid, pid_t tid)
{
	TRY(counting_add_thread(recording->counting, pid, tid));
	return event_set_add_thread(&recording->events, tid, START_CHANGES_NOW);
}

/* `event_count` is how many events the recording had before this process's. */
static void close_process(struct recording *recording, pid_t pid, size_t event_count)
{
	event_set_close_from(&recording->events, event_count);
	counting_drop_process(recording->counting, pid);
}

/* Sets *is_stable unless a thread was made meanwhile. */
static struct error *open_threads(struct recording *recording, pid_t pid, bool *is_stable)
{
	AUTO_VECTOR struct number_list before = {0};
	AUTO_VECTOR struct number_list after = {0};
	AUTO(map) struct map opened = {0};

	process_list_threads(pid, &before);
	VECTOR_EACH(tid, &before) {
		AUTO(error) struct error *error = open_thread(recording, pid, (pid_t)*tid);

		if (error && error->kind != ERROR_NOT_FOUND)
			return explain_refusal(TAKE(error), pid);
		map_put(&opened, *tid, 0);
	}
	process_list_threads(pid, &after);
	*is_stable = true;
	VECTOR_EACH(tid, &after)
		*is_stable &= map_get(&opened, *tid) != NO_INDEX;
	return NULL;
}

/*
 * A thread made while events are being opened may or may not have inherited them, so opening them
 * on it could count it twice, and not doing so could miss it. Starting over settles that.
 */
static struct error *open_process(struct recording *recording, pid_t pid)
{
	size_t event_count = recording->events.events.count;
	bool is_stable = false;

	for (int attempt = 0; attempt < ATTACH_ATTEMPTS && !is_stable; attempt++) {
		close_process(recording, pid, event_count);
		TRY(open_threads(recording, pid, &is_stable));
	}
	if (!is_stable)
		problem_add(recording->warnings, "threads-missed",
			    "Launch the program under Perfboard, if such a thread may be a "
			    "long-lived one.",
			    "Process %d makes threads so often that one made while attaching may "
			    "not be "
			    "sampled",
			    pid);
	return NULL;
}

static struct error *attach(struct attached_target *attached, const struct job *job,
			    struct recording *recording, pid_t pid)
{
	size_t event_count = recording->events.events.count;
	struct attached_process process = {0};
	struct process_stat again;

	if (!process_stat_read(pid, &process.latest))
		return NULL;
	TRY(open_process(recording, pid));
	/* Checked again with the events open, since the id may by now be another process's. */
	if (!process_access_allows(job->access, pid) || !process_stat_read(pid, &again) ||
	    again.started_ticks != process.latest.started_ticks) {
		close_process(recording, pid, event_count);
		return NULL;
	}
	if (task_spec_takes_samples(job->spec))
		process_snapshot_post(pid, recording->recorder.channel);
	VECTOR_PUSH(&attached->processes, process);
	VECTOR_PUSH(&attached->target.pids, (uint32_t)pid);
	return NULL;
}

struct error *attached_target_open(const struct job *job, struct recording *recording,
				   struct target **out)
{
	AUTO_VECTOR struct number_list pids = {0};
	struct attached_target *attached = NEW(struct attached_target);

	attached->target = (struct target){&operations, .cgroup_fd = -1};
	*out = &attached->target;
	TRY(target_search_find(job->spec, job->access, &pids));
	VECTOR_EACH(pid, &pids)
		TRY(attach(attached, job, recording, (pid_t)*pid));
	if (attached->processes.count == 0)
		return error_create(ERROR_NOT_FOUND, "Launch a short-lived program instead.",
				    "The process ended before it could be sampled");
	return NULL;
}
