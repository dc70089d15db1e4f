#include "agent/analyses/counters/thread_set.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/resource.h>

#include "core/base/clock.h"
#include "core/base/file.h"

#define LARGEST_ALLOWANCE_NS (100 * NS_PER_MS)
#define REST_NS (20 * NS_PER_MS)

enum {
	/* Following may take one part in so many of a CPU. */
	TIME_PARTS = 10
};

void thread_set_init(struct thread_set *set, const struct count_plan *plan,
		     const struct process_access *access, size_t kept_limit)
{
	*set = (struct thread_set){plan, access, kept_limit};
	lineage_init(&set->lineage);
}

static void drop_from(struct thread_list *threads, size_t count)
{
	while (threads->count > count)
		counted_thread_destroy(threads->items[--threads->count]);
}

void thread_set_clear(struct thread_set *set)
{
	lineage_clear(&set->lineage);
	drop_from(&set->live, 0);
	drop_from(&set->ended, 0);
	map_deinit(&set->live_by_tid);
	set->live_by_tid = (struct map){0};
}

void thread_set_deinit(struct thread_set *set)
{
	thread_set_clear(set);
	vector_deinit(&set->live);
	vector_deinit(&set->ended);
	lineage_deinit(&set->lineage);
}

/* A new descriptor is the lowest free one. A quarter of all is left to the rest of the supervisor.
 */
static bool has_spare_descriptors(size_t wanted)
{
	AUTO_FD int lowest = open("/", O_PATH | O_CLOEXEC);
	struct rlimit limit = {0};

	getrlimit(RLIMIT_NOFILE, &limit);
	return lowest >= 0 && (size_t)lowest + wanted < limit.rlim_cur / 4 * 3;
}

static size_t descriptors_for_thread(const struct thread_set *set)
{
	return set->plan->slots.count * (set->plan->lanes.count ? set->plan->lanes.count : 1);
}

static struct counted_thread *find_live(const struct thread_set *set, uint32_t tid)
{
	uint32_t index = map_get(&set->live_by_tid, tid);

	return index == NO_INDEX ? NULL : set->live.items[index];
}

static int compare_clocks(const void *left, const void *right)
{
	return COMPARE(
		counted_thread_count(*(struct counted_thread *const *)right, CLOCK_SLOT).value,
		counted_thread_count(*(struct counted_thread *const *)left, CLOCK_SLOT).value);
}

static bool has_counts(const struct counted_thread *thread)
{
	return thread->is_followed || thread->family;
}

static void retire(struct thread_set *set, uint32_t tid)
{
	struct counted_thread *thread = find_live(set, tid);

	if (!thread)
		return;

	uint32_t index = map_get(&set->live_by_tid, tid);

	set->live.items[index] = set->live.items[--set->live.count];
	map_put(&set->live_by_tid, (uint64_t)set->live.items[index]->tid, index);
	map_remove(&set->live_by_tid, tid);
	bank_read(&thread->own);
	bank_close(&thread->own);
	if (has_counts(thread))
		VECTOR_PUSH(&set->ended, thread);
	else
		counted_thread_destroy(thread);
	if (set->ended.count > 2 * set->kept_limit) {
		VECTOR_SORT(&set->ended, compare_clocks);
		drop_from(&set->ended, set->kept_limit);
	}
}

static struct counted_thread *add_live(struct thread_set *set, pid_t pid, pid_t tid)
{
	struct counted_thread *thread = counted_thread_create(set->plan, pid, tid);

	/* The notice of its namesake's end may have been lost. */
	retire(set, (uint32_t)tid);
	map_put(&set->live_by_tid, (uint64_t)tid, (uint32_t)VECTOR_PUSH(&set->live, thread));
	return thread;
}

static void read_name(pid_t tid, char name[THREAD_NAME_BYTES])
{
	AUTO_FREE char *path = text_format("/proc/%d/comm", tid);
	AUTO_FREE char *text = file_read_setting(path);

	snprintf(name, THREAD_NAME_BYTES, "%s", text ? text : "");
}

/* Its hardware counters wait until it starts another, since many threads never do. */
void thread_set_add_root(struct thread_set *set, pid_t pid, pid_t tid, struct bank *family,
			 enum bank_start start)
{
	struct counted_thread *thread = add_live(set, pid, tid);

	set->start = start == BANK_STARTS_AT_EXEC ? BANK_STARTS_NOW : start;
	thread->family = family;
	thread->was_tried = true;
	thread->is_followed = has_spare_descriptors(descriptors_for_thread(set) +
						    set->lineage.rings.cpus.count) &&
			      counted_thread_open_software(thread, start) &&
			      lineage_watch(&set->lineage, tid);
	if (!thread->is_followed)
		bank_close(&thread->own);
	read_name(tid, thread->name);
	read_name(pid, thread->process_name);
}

/* Asked once counters are open: by now the id may be another's, or that of a setuid program. */
static bool may_count(const struct thread_set *set, const struct counted_thread *thread)
{
	AUTO_FREE char *path = text_format("/proc/%d/task/%d", thread->pid, thread->tid);

	return access(path, F_OK) == 0 && process_access_allows(set->access, thread->tid);
}

static void note_offspring(struct thread_set *set, struct counted_thread *parent)
{
	bool is_first = parent->family && parent->is_followed && !parent->has_offspring;

	parent->has_offspring = true;
	if (is_first && set->plan->groups.count > 1 && may_count(set, parent) &&
	    has_spare_descriptors(descriptors_for_thread(set)))
		counted_thread_open_hardware(parent, set->start);
}

static void note_birth(struct thread_set *set, const struct perf_record *notice)
{
	struct counted_thread *thread = add_live(set, (pid_t)notice->pid, (pid_t)notice->tid);
	struct counted_thread *parent = find_live(set, notice->parent.tid);

	thread->is_newborn = set->start == BANK_STARTS_NOW;
	set->has_newcomers = true;
	set->has_untried = true;
	if (!parent)
		return;
	memcpy(thread->name, parent->name, THREAD_NAME_BYTES);
	memcpy(thread->process_name,
	       notice->pid == notice->tid ? parent->name : parent->process_name, THREAD_NAME_BYTES);
	note_offspring(set, parent);
}

static void note_name(const struct thread_set *set, const struct perf_record *notice)
{
	struct counted_thread *thread = find_live(set, notice->tid);

	if (!thread)
		return;
	snprintf(thread->name, THREAD_NAME_BYTES, "%s", notice->name.text);
	if (thread->pid == thread->tid)
		memcpy(thread->process_name, thread->name, THREAD_NAME_BYTES);
}

static void take_notices(struct thread_set *set)
{
	struct record_source *notices = lineage_notices(&set->lineage);

	for (struct perf_record notice; notices && notices->next(notices, &notice);) {
		if (notice.kind == RECORD_FORK)
			note_birth(set, &notice);
		else if (notice.kind == RECORD_NAME)
			note_name(set, &notice);
		else if (notice.kind == RECORD_EXIT)
			retire(set, notice.tid);
	}
}

static void follow_newcomer(struct thread_set *set, struct counted_thread *thread)
{
	thread->was_tried = true;
	thread->is_late = set->start == BANK_STARTS_NOW;
	thread->is_followed = has_spare_descriptors(descriptors_for_thread(set)) &&
			      counted_thread_open_hardware(thread, set->start) &&
			      counted_thread_open_software(thread, set->start) &&
			      may_count(set, thread);
	if (!thread->is_followed)
		bank_close(&thread->own);
	else if (thread->is_newborn)
		counted_thread_catch_up(thread);
}

static void follow_until(struct thread_set *set, int64_t cpu_limit_ns)
{
	for (size_t i = set->live.count; set->has_untried && i-- > 0;) {
		if (set->live.items[i]->was_tried)
			continue;
		if (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) > cpu_limit_ns)
			return;
		follow_newcomer(set, set->live.items[i]);
	}
	set->has_untried = false;
}

void thread_set_follow(struct thread_set *set)
{
	int64_t now_ns = clock_monotonic_ns();
	int64_t cpu_before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

	set->allowance_ns += (now_ns - set->allowed_at_ns) / TIME_PARTS;
	set->allowed_at_ns = now_ns;
	if (set->allowance_ns > LARGEST_ALLOWANCE_NS)
		set->allowance_ns = LARGEST_ALLOWANCE_NS;
	take_notices(set);
	follow_until(set, cpu_before_ns + set->allowance_ns);
	set->allowance_ns -= clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
	set->rests_until_ns = set->allowance_ns < 0 ? now_ns + REST_NS : 0;
	/* Notices are always taken, and a debt for those would starve every later thread. */
	if (set->allowance_ns < 0)
		set->allowance_ns = 0;
}

void thread_set_restart(struct thread_set *set)
{
	thread_set_follow(set);
	drop_from(&set->ended, 0);
	set->has_newcomers = false;
	VECTOR_EACH(thread, &set->live) {
		bank_restart(&(*thread)->own);
		(*thread)->is_newborn = false;
		(*thread)->is_late = false;
		(*thread)->has_shared_start = false;
		set->has_newcomers |= !has_counts(*thread);
	}
}

void thread_set_switch(struct thread_set *set, bool is_on)
{
	set->start = is_on ? BANK_STARTS_NOW : BANK_WAITS;
	VECTOR_EACH(thread, &set->live)
		bank_switch(&(*thread)->own, is_on);
}

void thread_set_list(struct thread_set *set, struct thread_list *out)
{
	take_notices(set);
	VECTOR_EACH(thread, &set->live) {
		bank_read(&(*thread)->own);
		if (has_counts(*thread))
			VECTOR_PUSH(out, *thread);
	}
	VECTOR_EACH(thread, &set->ended)
		VECTOR_PUSH(out, *thread);
	VECTOR_SORT(out, compare_clocks);
	set->has_newcomers |= out->count > set->kept_limit;
	if (out->count > set->kept_limit)
		out->count = set->kept_limit;
}
