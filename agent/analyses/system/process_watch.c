#include "agent/analyses/system/process_watch.h"

#include <string.h>

#include "agent/meter/statistics_file.h"
#include "agent/process/process_snapshot.h"
#include "agent/process/process_stat.h"
#include "core/base/clock.h"
#include "core/base/file.h"

/* One look at a process or a thread. */
struct sighting {
	struct process_stat stat;
	uint32_t name;
	int64_t totals[USE_FIGURE_COUNT]; /* -1 if not read */
};

struct scan {
	struct process_watch *watch;
	int64_t previous_ns; /* 0 in the first */
};

static char *read_file(const char *folder, const char *name)
{
	AUTO_FREE char *path = text_format("%s/%s", folder, name);

	return file_read_setting(path);
}

static bool sight(struct process_watch *watch, const char *folder, struct sighting *out)
{
	AUTO_FREE char *text = read_file(folder, "stat");
	const struct process_stat *stat = &out->stat;

	if (!process_stat_parse(text, &out->stat))
		return false;

	AUTO_FREE char *io = read_file(folder, "io");
	const char *name = text + strcspn(text, "(") + 1;

	out->name =
		string_pool_intern_bytes(&watch->names, name, (size_t)(strrchr(text, ')') - name));
	memset(out->totals, -1, sizeof(out->totals));
	out->totals[USE_USER_NS] = stat->times.user_ns - stat->children_times.user_ns;
	out->totals[USE_SYSTEM_NS] = stat->times.system_ns - stat->children_times.system_ns;
	out->totals[USE_MINOR_FAULTS] = stat->minor_faults - stat->children_minor_faults;
	out->totals[USE_MAJOR_FAULTS] = stat->major_faults - stat->children_major_faults;
	out->totals[USE_READ_BYTES] = statistics_number(io, "read_bytes");
	out->totals[USE_WRITE_BYTES] = statistics_number(io, "write_bytes");
	return true;
}

static int64_t birth_ns(const struct scan *scan, const struct process_stat *stat)
{
	int64_t started_ns = (int64_t)stat->started_ticks * (NS_PER_S / sysconf(_SC_CLK_TCK));
	int64_t born_ns = clock_monotonic_ns() - (clock_read_ns(CLOCK_BOOTTIME) - started_ns);

	return born_ns > scan->previous_ns ? born_ns : scan->previous_ns;
}

/* The result holds until another is added. */
static struct watched *find(const struct process_watch *watch, uint32_t pid, uint32_t tid)
{
	uint32_t index = map_get(&watch->by_ids, map_pair_key(pid, tid));

	return index == NO_INDEX ? NULL : &watch->tasks.items[index];
}

static struct watched *find_or_add(const struct scan *scan, uint32_t pid, uint32_t tid,
				   const struct sighting *sighting)
{
	struct process_watch *watch = scan->watch;
	struct watched *known = find(watch, pid, tid);
	struct watched task = {
		.pid = pid, .tid = tid, .started_ticks = sighting->stat.started_ticks};

	if (known && known->started_ticks == task.started_ticks)
		return known;
	memset(task.used, -1, sizeof(task.used));
	if (!scan->previous_ns)
		memcpy(task.totals, sighting->totals, sizeof(task.totals));
	task.first_seen_ns =
		scan->previous_ns ? birth_ns(scan, &sighting->stat) : clock_monotonic_ns();
	map_put(&watch->by_ids, map_pair_key(pid, tid), (uint32_t)VECTOR_PUSH(&watch->tasks, task));
	return &VECTOR_LAST(&watch->tasks);
}

/* A negative gain is not known. */
static void add_gain(int64_t *sum, int64_t gain)
{
	if (gain >= 0)
		*sum = (*sum < 0 ? 0 : *sum) + gain;
}

/* Takes in a sighting, and gives what each figure gained, or -1. */
static void update(struct watched *task, const struct sighting *sighting,
		   int64_t gains[USE_FIGURE_COUNT])
{
	const struct process_stat *stat = &sighting->stat;

	task->name = sighting->name;
	task->flags = stat->is_kernel_thread ? PROCESS_OF_KERNEL : 0;
	/* A process whose first thread has exited reads as a zombie while its others run. */
	task->is_zombie = stat->state == 'Z' && (task->tid || stat->threads <= 1);
	task->last_seen_ns = clock_monotonic_ns();
	if (stat->threads > task->threads)
		task->threads = (uint32_t)stat->threads;
	if (stat->resident_bytes > task->resident_bytes)
		task->resident_bytes = stat->resident_bytes;
	for (int figure = 0; figure < USE_FIGURE_COUNT; figure++) {
		int64_t total = sighting->totals[figure];
		bool is_known = total >= 0 && task->totals[figure] >= 0;

		gains[figure] = is_known ? total - task->totals[figure] : -1;
		if (total >= 0)
			task->totals[figure] = total;
	}
}

/* Adds what the thread gained to `sums`. Most threads sleep, and cost only one small file. */
static void scan_thread(const struct scan *scan, uint32_t pid, uint32_t tid,
			int64_t sums[USE_FIGURE_COUNT])
{
	AUTO_FREE char *folder = text_format("/proc/%u/task/%u", pid, tid);
	AUTO_FREE char *schedstat = read_file(folder, "schedstat");
	struct watched *thread = find(scan->watch, pid, tid);
	struct sighting sighting;
	int64_t times_ns[2];
	int64_t gains[USE_FIGURE_COUNT];

	statistics_columns(schedstat, times_ns, ARRAY_LENGTH(times_ns));
	if (thread && times_ns[0] > 0 && times_ns[0] == thread->cpu_clock_ns) {
		thread->last_seen_ns = clock_monotonic_ns();
		return;
	}
	if (!sight(scan->watch, folder, &sighting))
		return;

	AUTO_FREE char *status = read_file(folder, "status");

	sighting.totals[USE_RUNNABLE_NS] = times_ns[1];
	sighting.totals[USE_VOLUNTARY_SWITCHES] =
		statistics_number(status, "voluntary_ctxt_switches");
	sighting.totals[USE_INVOLUNTARY_SWITCHES] =
		statistics_number(status, "nonvoluntary_ctxt_switches");
	thread = find_or_add(scan, pid, tid, &sighting);
	thread->cpu_clock_ns = times_ns[0];
	thread->uid = (uint32_t)statistics_number(status, "Uid");
	update(thread, &sighting, gains);
	for (int figure = 0; figure < USE_FIGURE_COUNT; figure++) {
		add_gain(&thread->used[figure], gains[figure]);
		add_gain(&sums[figure], gains[figure]);
	}
}

/*
 * The kernel has a process's own figures, with those of its dead threads, up to USE_WRITE_BYTES.
 * But it adds the I/O of each child that is waited for, so then that too is summed over threads.
 */
static void scan_process(const struct scan *scan, uint32_t pid)
{
	AUTO_FREE char *folder = text_format("/proc/%u", pid);
	AUTO_VECTOR struct number_list tids = {0};
	struct sighting sighting;
	int64_t gains[USE_FIGURE_COUNT];
	int64_t thread_gains[USE_FIGURE_COUNT];

	if (!sight(scan->watch, folder, &sighting))
		return;
	memset(thread_gains, -1, sizeof(thread_gains));
	process_list_threads((pid_t)pid, &tids);
	VECTOR_EACH(tid, &tids)
		scan_thread(scan, pid, *tid, thread_gains);

	struct watched *process = find_or_add(scan, pid, 0, &sighting);
	const struct watched *leader = find(scan->watch, pid, pid);
	bool has_reaped = sighting.stat.children_minor_faults != process->children_faults;
	int first_summed = has_reaped ? USE_READ_BYTES : USE_RUNNABLE_NS;

	process->uid = leader ? leader->uid : UINT32_MAX;
	process->children_faults = sighting.stat.children_minor_faults;
	update(process, &sighting, gains);
	for (int figure = 0; figure < USE_FIGURE_COUNT; figure++)
		add_gain(&process->used[figure],
			 figure < first_summed ? gains[figure] : thread_gains[figure]);
}

static void mark_ended(struct process_watch *watch)
{
	VECTOR_EACH(task, &watch->tasks) {
		if (task->last_seen_ns >= watch->scanned_ns || task->flags & PROCESS_ENDED)
			continue;
		task->flags |= PROCESS_ENDED;
		if (find(watch, task->pid, task->tid) == task)
			map_remove(&watch->by_ids, map_pair_key(task->pid, task->tid));
	}
}

void process_watch_scan(struct process_watch *watch)
{
	const struct scan scan = {watch, watch->scanned_ns};
	AUTO(text_list) struct text_list names = {0};

	watch->scanned_ns = clock_monotonic_ns();
	error_destroy(file_list_directory("/proc", &names));
	VECTOR_EACH(name, &names) {
		uint32_t pid = (uint32_t)strtoul(*name, NULL, 10);

		if (pid)
			scan_process(&scan, pid);
	}
	mark_ended(watch);
}

void process_watch_look(struct process_watch *watch, uint32_t pid)
{
	scan_process(&(struct scan){watch, watch->scanned_ns}, pid);
}

static int64_t known_or_zero(int64_t value)
{
	return value < 0 ? 0 : value;
}

static int64_t io_bytes(const struct watched *task)
{
	return known_or_zero(task->used[USE_READ_BYTES]) +
	       known_or_zero(task->used[USE_WRITE_BYTES]);
}

static int compare_busyness(const void *left_pointer, const void *right_pointer)
{
	const struct watched *left = left_pointer;
	const struct watched *right = right_pointer;

	if (watched_cpu_ns(left) != watched_cpu_ns(right))
		return COMPARE(watched_cpu_ns(right), watched_cpu_ns(left));
	if (io_bytes(left) != io_bytes(right))
		return COMPARE(io_bytes(right), io_bytes(left));
	if (left->resident_bytes != right->resident_bytes)
		return COMPARE(right->resident_bytes, left->resident_bytes);
	return COMPARE(map_pair_key(left->pid, left->tid), map_pair_key(right->pid, right->tid));
}

void process_watch_rank(struct process_watch *watch, size_t kept)
{
	size_t count = 0;
	size_t ended = 0;

	VECTOR_SORT(&watch->tasks, compare_busyness);
	VECTOR_EACH(task, &watch->tasks) {
		if (!(task->flags & PROCESS_ENDED))
			map_put(&watch->by_ids, map_pair_key(task->pid, task->tid),
				(uint32_t)count);
		else if (++ended > kept)
			continue;
		watch->tasks.items[count++] = *task;
	}
	watch->tasks.count = count;
}

void process_watch_deinit(struct process_watch *watch)
{
	vector_deinit(&watch->tasks);
	map_deinit(&watch->by_ids);
	string_pool_deinit(&watch->names);
	*watch = (struct process_watch){0};
}
