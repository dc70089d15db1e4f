#include "agent/process/process_stat.h"

#include <dirent.h>
#include <signal.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"

/* The fields' numbers in proc(5). */
enum {
	FIELD_PARENT = 4,
	FIELD_FLAGS = 9,
	FIELD_MINOR_FAULTS,
	FIELD_CHILDREN_MINOR_FAULTS,
	FIELD_MAJOR_FAULTS,
	FIELD_CHILDREN_MAJOR_FAULTS,
	FIELD_USER,
	FIELD_SYSTEM,
	FIELD_CHILDREN_USER,
	FIELD_CHILDREN_SYSTEM,
	FIELD_THREADS = 20,
	FIELD_STARTED = 22,
	FIELD_RESIDENT_PAGES = 24,
	FIELD_IGNORED_SIGNALS = 33,
	FIELD_END
};

#define FLAG_KERNEL_THREAD 0x00200000 /* PF_KTHREAD */

bool process_stat_parse(const char *text, struct process_stat *out)
{
	/* The name before it may hold anything, brackets too. */
	char *next = text ? strrchr(text, ')') : NULL;
	int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
	int64_t fields[FIELD_END] = {0};

	if (!next || strlen(next) < strlen(") S"))
		return false;
	*out = (struct process_stat){.pid = (pid_t)strtol(text, NULL, 10), .state = next[2]};
	next += strlen(") S");
	for (int field = FIELD_PARENT; field < FIELD_END; field++)
		fields[field] = strtoll(next, &next, 10);
	out->parent = (pid_t)fields[FIELD_PARENT];
	out->is_kernel_thread = fields[FIELD_FLAGS] & FLAG_KERNEL_THREAD;
	out->threads = fields[FIELD_THREADS];
	out->resident_bytes = fields[FIELD_RESIDENT_PAGES] * sysconf(_SC_PAGESIZE);
	out->started_ticks = (uint64_t)fields[FIELD_STARTED];
	out->times.user_ns = (fields[FIELD_USER] + fields[FIELD_CHILDREN_USER]) * tick_ns;
	out->times.system_ns = (fields[FIELD_SYSTEM] + fields[FIELD_CHILDREN_SYSTEM]) * tick_ns;
	out->minor_faults = fields[FIELD_MINOR_FAULTS] + fields[FIELD_CHILDREN_MINOR_FAULTS];
	out->major_faults = fields[FIELD_MAJOR_FAULTS] + fields[FIELD_CHILDREN_MAJOR_FAULTS];
	out->children_times.user_ns = fields[FIELD_CHILDREN_USER] * tick_ns;
	out->children_times.system_ns = fields[FIELD_CHILDREN_SYSTEM] * tick_ns;
	out->children_minor_faults = fields[FIELD_CHILDREN_MINOR_FAULTS];
	out->children_major_faults = fields[FIELD_CHILDREN_MAJOR_FAULTS];
	out->ignores_children = fields[FIELD_IGNORED_SIGNALS] >> (SIGCHLD - 1) & 1;
	return true;
}

bool process_stat_read(pid_t pid, struct process_stat *out)
{
	AUTO_FREE char *path = text_format("/proc/%d/stat", pid);
	AUTO_FREE char *text = file_read_setting(path);

	return process_stat_parse(text, out);
}

void process_list_ids(struct number_list *pids)
{
	DIR *proc = opendir("/proc");

	if (!proc)
		return;
	for (const struct dirent *entry; (entry = readdir(proc));) {
		uint32_t pid = (uint32_t)strtoul(entry->d_name, NULL, 10);

		if (pid)
			VECTOR_PUSH(pids, pid);
	}
	closedir(proc);
}

void process_stat_read_all(struct process_stat_list *list)
{
	AUTO_VECTOR struct number_list pids = {0};
	struct process_stat process;

	process_list_ids(&pids);
	VECTOR_EACH(pid, &pids) {
		if (process_stat_read((pid_t)*pid, &process))
			VECTOR_PUSH(list, process);
	}
}
