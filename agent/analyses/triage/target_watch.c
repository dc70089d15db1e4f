#include "agent/analyses/triage/target_watch.h"

#include "agent/analyses/triage/inheritance.h"
#include "core/base/clock.h"

void target_watch_init(struct target_watch *watch, const struct process_access *granted)
{
	*watch = (struct target_watch){
		.has_children_files = access("/proc/thread-self/children", R_OK) == 0,
		.began_ticks = UINT64_MAX,
	};
	task_files_init(&watch->files);
	if (granted && !granted->is_everything)
		watch->discretion = (struct discretion){granted, process_access_hides_others()};
}

void target_watch_deinit(struct target_watch *watch)
{
	VECTOR_EACH(process, &watch->processes)
		followed_process_destroy(*process, &watch->files);
	task_file_close(&watch->files, &watch->own_children_file);
	vector_deinit(&watch->processes);
	map_deinit(&watch->by_pid);
	map_deinit(&watch->searched);
	task_files_deinit(&watch->files);
}

/* Returns NULL if it is watched already, or gone. */
static struct followed_process *add(struct target_watch *watch, pid_t pid, enum process_role role)
{
	struct followed_process *process =
		target_watch_find(watch, pid) ? NULL : followed_process_create(pid, &watch->files);

	if (!process)
		return NULL;
	process->role = role;
	process->is_old = process->is_io_old = process->stat.started_ticks < watch->began_ticks;
	map_put(&watch->by_pid, (uint64_t)pid, (uint32_t)VECTOR_PUSH(&watch->processes, process));
	return process;
}

static void add_child(struct target_watch *watch, pid_t pid, const struct followed_process *parent)
{
	if (parent->role == ROLE_REAPER && number_list_has(watch->spared, (uint32_t)pid))
		return;

	bool is_member = parent->role != ROLE_BYSTANDER && !watch->takes_only_bystanders;

	add(watch, pid, is_member ? ROLE_MEMBER : ROLE_BYSTANDER);
}

/* For a kernel without CONFIG_PROC_CHILDREN: asks each process that is new for its parent. */
static void search_for_children(struct target_watch *watch)
{
	AUTO_VECTOR struct number_list pids = {0};
	AUTO(map) struct map before = watch->searched;

	watch->searched = (struct map){0};
	process_list_ids(&pids);
	VECTOR_EACH(pid, &pids) {
		struct process_stat stat;

		map_put(&watch->searched, *pid, 0);
		if (map_get(&before, *pid) != NO_INDEX || !process_stat_read((pid_t)*pid, &stat))
			continue;

		const struct followed_process *parent = target_watch_find(watch, stat.parent);

		if (parent && !parent->looks_missed)
			add_child(watch, stat.pid, parent);
	}
}

void target_watch_follow_descendants(struct target_watch *watch, const struct number_list *spared,
				     bool is_unreleased)
{
	watch->spared = spared;
	watch->is_unreleased = is_unreleased;
	if (is_unreleased)
		watch->began_ticks = 0;
	watch->reaper.has_new_io = true;
	add(watch, getpid(), ROLE_REAPER);
}

void target_watch_follow(struct target_watch *watch, const struct number_list *pids,
			 struct look *look)
{
	VECTOR_EACH(pid, pids)
		add(watch, (pid_t)*pid, ROLE_MEMBER);
	watch->takes_only_bystanders = true;
	target_watch_look(watch, look);
	watch->takes_only_bystanders = false;
}

static bool is_foreign(const struct target_watch *watch, const struct process_stat *stat)
{
	const struct followed_process *parent = target_watch_find(watch, stat->parent);

	return stat->is_kernel_thread || stat->pid == getpid() || stat->pid == getppid() ||
	       stat->parent == getpid() ||
	       (parent && parent->role == ROLE_IGNORED && !parent->stat.is_kernel_thread);
}

/* A cgroup stops listing a process as it ends, and then it is still a member. */
static bool has_moved_away(const struct followed_process *process)
{
	struct process_stat now;

	return !process->looks_missed && process_stat_read(process->stat.pid, &now) &&
	       now.resident_bytes > 0;
}

void target_watch_set_members(struct target_watch *watch, const struct number_list *pids)
{
	AUTO(map) struct map listed = {0};

	VECTOR_EACH(pid, pids) {
		struct followed_process *added = add(watch, (pid_t)*pid, ROLE_MEMBER);

		map_put(&listed, *pid, 0);
		if (added && is_foreign(watch, &added->stat))
			added->role = ROLE_IGNORED;
	}
	VECTOR_EACH(slot, &watch->processes) {
		struct followed_process *process = *slot;
		bool is_listed = map_get(&listed, (uint64_t)process->stat.pid) != NO_INDEX;

		if (process->role == ROLE_BYSTANDER && is_listed) {
			process->role = ROLE_MEMBER;
			process->is_new = process->is_old = process->is_io_old = true;
		} else if (process->role == ROLE_MEMBER && !is_listed && has_moved_away(process)) {
			process->role = ROLE_BYSTANDER;
			thread_watch_deinit(&process->threads, &watch->files);
		}
	}
}

static void look_at_reaper(struct target_watch *watch, struct followed_process *self,
			   struct look *look)
{
	const struct usage *reaped = &watch->reaper.usage;

	if (look->is_reading && watch->reaper.has_new_io)
		reaper_read_io(&watch->reaper, &watch->files);
	self->is_io_closed = watch->reaper.is_io_closed;
	self->inherited_faults[1] = self->inherited_faults[0];
	self->inherited_faults[0] =
		reaped->of[USAGE_MINOR_FAULTS] - self->usage.of[USAGE_MINOR_FAULTS];
	usage_add(&watch->total, reaped, 1);
	usage_add(&watch->total, &self->usage, -1);
	self->usage = *reaped;
	if (look->wants_children)
		number_list_append_ids(task_file_read(&watch->files, &watch->own_children_file,
						      getpid(), getpid(), "children"),
				       &look->children);
}

static void look_at(struct target_watch *watch, struct followed_process *process, struct look *look)
{
	const struct discretion none = {0};
	const struct discretion *discretion = watch->is_unreleased ? &none : &watch->discretion;
	int64_t cpu_before_ns = process->own_cpu_ns;

	watch->members_seen += process->is_new && process->role == ROLE_MEMBER;
	if (process->looks_missed) {
		process->looks_missed++;
	} else if (process->role == ROLE_REAPER) {
		look_at_reaper(watch, process, look);
	} else if (process->role == ROLE_IGNORED) {
		process->looks_missed = clock_gettime(process->clock, &(struct timespec){0}) != 0;
	} else if (!followed_process_look(process, look, discretion, &watch->total)) {
		process->looks_missed = 1;
		followed_process_end(process, look);
	} else if (process->role == ROLE_MEMBER) {
		if (process->inherited_faults[0] > 0)
			watch->has_reaped_children = look->found_end = true;
		watch->has_lost_ends |=
			process->stat.ignores_children && process->own_cpu_ns != cpu_before_ns;
	}
}

/*
 * Parents are read before their children, so nothing is ever in the total twice: a child that can
 * still be read was not yet in its parent's figures.
 */
void target_watch_look(struct target_watch *watch, struct look *look)
{
	if (look->wants_children && !watch->has_children_files)
		search_for_children(watch);
	look->wants_children &= watch->has_children_files;
	for (size_t i = 0; i < watch->processes.count; i++) {
		struct followed_process *process = watch->processes.items[i];

		look_at(watch, process, look);
		VECTOR_EACH(pid, &look->children)
			add_child(watch, (pid_t)*pid, process);
		look->children.count = 0;
	}
	vector_deinit(&look->children);
	inheritance_settle(watch);
}

void target_watch_restart(struct target_watch *watch)
{
	bool keeps_causes = !watch->is_unreleased;
	int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);

	watch->began_ticks = (uint64_t)(clock_read_ns(CLOCK_BOOTTIME) / tick_ns);
	watch->total = (struct usage){0};
	watch->members_seen = 0;
	watch->is_unreleased = watch->has_reaped_children = false;
	watch->has_lost_ends = watch->has_lost_io = watch->has_reaped_bystander = false;
	VECTOR_EACH(slot, &watch->processes) {
		struct followed_process *process = *slot;

		watch->members_seen += process->role == ROLE_MEMBER;
		process->peak_at_start_bytes = keeps_causes ? process->threads.peak_bytes : 0;
		process->threads.peak_bytes = 0;
		thread_watch_restart(&process->threads, keeps_causes);
	}
}

void target_watch_note_exit(struct target_watch *watch, struct look *look, pid_t pid,
			    const struct rusage *rusage)
{
	struct followed_process *process = target_watch_find(watch, pid);
	struct process_stat last;

	if (!watch->spared)
		return;
	if (!process || !process_stat_read(pid, &last) ||
	    last.children_minor_faults != process->stat.children_minor_faults)
		watch->has_reaped_children = look->found_end = true;
	if (process && !process->is_hidden)
		thread_watch_take_last(&process->threads, look);
	reaper_add(&watch->reaper, rusage);
}

static void add_levels(const struct followed_process *process, bool is_reading,
		       struct target_levels *levels)
{
	const struct thread_watch *threads = &process->threads;

	levels->processes++;
	levels->threads += threads->living;
	/* Where the main thread has ended, only the others' files tell of memory. */
	levels->resident_bytes += is_reading || !process->stat.resident_bytes
					  ? threads->resident_bytes
					  : process->stat.resident_bytes;
	levels->swapped_bytes += threads->swapped_bytes > 0 ? threads->swapped_bytes : 0;
	if (threads->peak_bytes > process->peak_at_start_bytes &&
	    threads->peak_bytes > levels->peak_bytes)
		levels->peak_bytes = threads->peak_bytes;
	levels->io_closed += process->is_io_closed;
}

struct target_levels target_watch_levels(struct target_watch *watch, bool is_reading)
{
	struct target_levels levels = {0};
	int64_t most_cpu_ns = 0;

	VECTOR_EACH(slot, &watch->processes) {
		struct followed_process *process = *slot;

		if (process->role != ROLE_MEMBER)
			continue;
		levels.lost += process->looks_missed > 0;
		levels.hidden += process->is_hidden && !process->looks_missed;
		if (process->is_hidden || !process->threads.living)
			continue;
		add_levels(process, is_reading, &levels);
		if (process->own_cpu_ns - process->cpu_at_reading_ns > most_cpu_ns) {
			most_cpu_ns = process->own_cpu_ns - process->cpu_at_reading_ns;
			levels.busiest = process->stat.pid;
		}
		if (is_reading)
			process->cpu_at_reading_ns = process->own_cpu_ns;
	}
	return levels;
}
