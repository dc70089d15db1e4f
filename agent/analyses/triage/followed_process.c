#include "agent/analyses/triage/followed_process.h"

#include "core/base/clock.h"
#include "core/base/memory.h"

struct followed_process *followed_process_create(pid_t pid, struct task_files *files)
{
	struct followed_process *process = NEW(struct followed_process);
	const char *text = task_file_read(files, &process->stat_file, pid, 0, "stat");

	process->is_new = true;
	process->threads.pid = pid;
	if (process_stat_parse(text, &process->stat) &&
	    clock_getcpuclockid(pid, &process->clock) == 0) {
		process->stat.children_minor_faults = 0;
		return process;
	}
	followed_process_destroy(process, files);
	return NULL;
}

void followed_process_destroy(struct followed_process *process, struct task_files *files)
{
	task_file_close(files, &process->stat_file);
	task_file_close(files, &process->io_file);
	thread_watch_deinit(&process->threads, files);
	free(process);
}

static bool read_stat(struct followed_process *process, struct look *look,
		      struct process_stat *stat)
{
	const char *text =
		task_file_read(look->files, &process->stat_file, process->stat.pid, 0, "stat");

	return process_stat_parse(text, stat) && stat->state != 'X' &&
	       stat->started_ticks == process->stat.started_ticks;
}

/* One that is ending has no memory any more, and its files have gone to root. */
static bool is_ending(struct followed_process *process, struct look *look)
{
	struct process_stat stat;

	return !read_stat(process, look, &stat) || (!stat.resident_bytes && stat.threads <= 1);
}

/* It is asked after each reading of the process, since an exec can raise its rights at any time. */
static bool is_permitted(struct followed_process *process, struct look *look,
			 const struct discretion *discretion)
{
	bool is_allowed = !discretion->access || process->role != ROLE_MEMBER ||
			  process_access_allows(discretion->access, process->stat.pid);

	if (is_allowed || !is_ending(process, look))
		process->threads.is_closed = !is_allowed;
	process->is_hidden = process->threads.is_closed && discretion->hides_others;
	return is_allowed;
}

/* Sets the figures of I/O in `usage` if they can and may be read. */
static void read_io(struct followed_process *process, struct look *look,
		    const struct discretion *discretion, struct usage *usage)
{
	struct usage with_io = *usage;
	bool is_read = usage_set_from_io(&with_io, task_file_read(look->files, &process->io_file,
								  process->stat.pid, 0, "io"));

	if (!is_permitted(process, look, discretion) || !is_read) {
		process->is_io_closed |= !is_ending(process, look);
		return;
	}
	*usage = with_io;
	process->is_io_closed = false;
	for (int item = USAGE_FIRST_IO; process->is_io_old && item < USAGE_COUNT; item++)
		process->usage.of[item] = usage->of[item];
	process->is_io_old = false;
}

static bool read_usage(struct followed_process *process, struct look *look,
		       const struct discretion *discretion, struct usage *total)
{
	struct usage usage = process->usage;
	struct process_stat stat;

	if (!read_stat(process, look, &stat))
		return false;
	usage_set_from_stat(&usage, &stat, process->own_cpu_ns);
	if (process->is_old)
		process->usage = usage;
	if (look->wants_io)
		read_io(process, look, discretion, &usage);
	else
		is_permitted(process, look, discretion);
	if (process->is_hidden)
		return true;
	if (!process->is_old)
		process->inherited_faults[0] =
			stat.children_minor_faults - process->stat.children_minor_faults;
	if (process->role == ROLE_MEMBER) {
		usage_add(total, &usage, 1);
		usage_add(total, &process->usage, -1);
	}
	process->usage = usage;
	process->stat = stat;
	return true;
}

static void look_at_threads(struct followed_process *process, struct look *look, bool has_run)
{
	struct thread_watch *threads = &process->threads;
	struct time_tally unused = {0};
	struct look aside = {.files = look->files,
			     .tally = &unused,
			     .time_ns = look->time_ns,
			     .has_schedstat = look->has_schedstat,
			     .wants_children = look->wants_children};
	bool is_member = process->role == ROLE_MEMBER;

	if (has_run &&
	    (threads->needs_list || (size_t)process->stat.threads != threads->threads.count))
		thread_watch_list(threads, process->is_old);
	if (is_member) {
		thread_watch_look(threads, look, process->own_cpu_ns);
	} else if (has_run && look->wants_children) {
		aside.children = look->children;
		thread_watch_look(threads, &aside, process->own_cpu_ns);
		look->children = aside.children;
	}
}

bool followed_process_look(struct followed_process *process, struct look *look,
			   const struct discretion *discretion, struct usage *total)
{
	struct timespec cpu;

	process->inherited_faults[1] = process->inherited_faults[0];
	process->inherited_faults[0] = 0;
	if (clock_gettime(process->clock, &cpu) != 0)
		return false;

	int64_t own_cpu_ns = cpu.tv_sec * NS_PER_S + cpu.tv_nsec;
	bool has_run = own_cpu_ns != process->own_cpu_ns || process->is_new;

	process->own_cpu_ns = own_cpu_ns;
	process->has_run |= has_run;
	if ((has_run || (look->is_reading && process->has_run)) &&
	    !read_usage(process, look, discretion, total))
		return false;
	if (!process->is_hidden)
		look_at_threads(process, look, has_run);
	if (process->is_old)
		process->peak_at_start_bytes = process->threads.peak_bytes;
	process->has_run &= !look->is_reading;
	process->is_new = process->is_old = false;
	return true;
}

void followed_process_end(struct followed_process *process, struct look *look)
{
	if (process->role == ROLE_MEMBER)
		thread_watch_end(&process->threads, look);
	thread_watch_deinit(&process->threads, look->files);
}
