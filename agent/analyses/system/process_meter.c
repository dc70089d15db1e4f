#include "agent/analyses/system/meters.h"
#include "agent/analyses/system/process_watch.h"
#include "agent/process/cpu_stat.h"
#include "agent/process/process_list.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

enum {
	PROCESS_LIMIT = 5000,
	THREAD_LIMIT = 10000,
	/* With very many threads, scans come so seldom that they take one part in this many. */
	SCAN_COST_FACTOR = 50,
	/* The table is sent whole, so anew only when the run has grown by one part in this many. */
	TABLE_GROWTH = 4
};

struct process_meter {
	struct meter meter;
	struct process_watch watch;
	struct map accounts; /* from user ids to the log's texts */
	int64_t busy_at_start_ns;
	int64_t next_table_ns;
};

static int64_t machine_busy_ns(void)
{
	struct cpu_times busy = cpu_stat_read(&(struct number_list){0}).busy;

	return busy.user_ns + busy.system_ns;
}

static uint32_t account_text(struct process_meter *meter, uint32_t uid, struct meter_log *log)
{
	if (map_get(&meter->accounts, uid) == NO_INDEX) {
		AUTO_FREE char *name = uid == UINT32_MAX ? text_copy("") : process_owner_name(uid);

		map_put(&meter->accounts, uid, string_pool_intern(&log->process_texts, name));
	}
	return map_get(&meter->accounts, uid);
}

static void log_task(struct process_meter *meter, const struct watched *task, struct meter_log *log)
{
	const char *name = string_pool_get(&meter->watch.names, task->name);
	int64_t seen_ns = task->last_seen_ns - task->first_seen_ns;
	const struct process_use row = {
		.execution = log->execution,
		.pid = task->pid,
		.tid = task->tid,
		.name = string_pool_intern(&log->process_texts, name),
		.account = account_text(meter, task->uid, log),
		.flags = task->flags | (task->is_zombie ? PROCESS_ENDED : 0),
		.threads = task->tid ? 1 : task->threads,
		.seen_ns = seen_ns - seen_ns % NS_PER_US,
		.user_ns = task->used[USE_USER_NS],
		.system_ns = task->used[USE_SYSTEM_NS],
		.runnable_ns = task->used[USE_RUNNABLE_NS],
		.resident_bytes = task->tid ? -1 : task->resident_bytes,
		.read_bytes = task->used[USE_READ_BYTES],
		.write_bytes = task->used[USE_WRITE_BYTES],
		.minor_faults = task->used[USE_MINOR_FAULTS],
		.major_faults = task->used[USE_MAJOR_FAULTS],
		.voluntary_switches = task->used[USE_VOLUNTARY_SWITCHES],
		.involuntary_switches = task->used[USE_INVOLUNTARY_SWITCHES],
	};

	VECTOR_PUSH(&log->processes, row);
}

/* Gives the threads that each listed process had, by its id. Returns their CPU time. */
static int64_t log_processes(struct process_meter *meter, struct map *listed, struct meter_log *log)
{
	int64_t cpu_ns = 0;

	VECTOR_EACH(task, &meter->watch.tasks) {
		if (task->tid || log->processes.count == PROCESS_LIMIT)
			continue;
		log_task(meter, task, log);
		cpu_ns += watched_cpu_ns(task);
		if (task->threads > 1)
			map_put(listed, task->pid, task->threads);
	}
	return cpu_ns;
}

static void log_table(struct process_meter *meter, int64_t busy_ns, struct meter_log *log)
{
	AUTO(map) struct map threaded = {0};

	log->processes.count = 0;
	log->has_new_processes = true;

	int64_t listed_ns = log_processes(meter, &threaded, log);
	size_t limit = log->processes.count + THREAD_LIMIT;

	VECTOR_EACH(task, &meter->watch.tasks) {
		if (task->tid && log->processes.count < limit &&
		    map_get(&threaded, task->pid) != NO_INDEX)
			log_task(meter, task, log);
	}
	meter_log_set_counter(log, "unattributed-cpu-time", "ns", SOURCE_ESTIMATED,
			      busy_ns > listed_ns ? busy_ns - listed_ns : 0,
			      "Of processes that were too brief to be seen, or hidden from this "
			      "account or container; and of interrupts.");
}

static void scan(struct process_meter *meter, struct meter_log *log)
{
	int64_t busy_ns = machine_busy_ns() - meter->busy_at_start_ns;
	int64_t before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

	process_watch_scan(&meter->watch);
	process_watch_rank(&meter->watch, PROCESS_LIMIT + THREAD_LIMIT);
	if (log->time_ns >= meter->next_table_ns) {
		log_table(meter, busy_ns, log);
		meter->next_table_ns = log->time_ns + log->time_ns / TABLE_GROWTH;
	}

	int64_t cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
	int64_t affordable_ns = log->time_ns + SCAN_COST_FACTOR * cost_ns;
	int64_t next_ns = meter_next_reading_ns(log->time_ns);

	meter->meter.due_ns = affordable_ns > next_ns ? affordable_ns : next_ns;
}

static void process_begin(struct meter *base, struct meter_log *log)
{
	struct process_meter *meter = (struct process_meter *)base;

	process_watch_deinit(&meter->watch);
	meter->busy_at_start_ns = machine_busy_ns();
	meter->next_table_ns = 1;
	process_watch_scan(&meter->watch);
	base->due_ns = meter_next_reading_ns(log->time_ns);
}

static void process_read(struct meter *base, struct meter_log *log)
{
	scan((struct process_meter *)base, log);
}

static void process_end(struct meter *base, struct meter_log *log)
{
	((struct process_meter *)base)->next_table_ns = 0;
	process_read(base, log);
}

static void process_note_exit(struct meter *base, struct meter_log *log, pid_t pid,
			      const struct rusage *usage)
{
	(void)log;
	(void)usage;
	process_watch_look(&((struct process_meter *)base)->watch, (uint32_t)pid);
}

static void process_destroy(struct meter *base)
{
	struct process_meter *meter = (struct process_meter *)base;

	process_watch_deinit(&meter->watch);
	map_deinit(&meter->accounts);
	free(meter);
}

struct meter *process_meter_create(void)
{
	static const struct meter_operations operations = {process_begin, process_read, process_end,
							   process_destroy, process_note_exit};
	struct process_meter *meter = NEW(struct process_meter);

	meter->meter.operations = &operations;
	return &meter->meter;
}
