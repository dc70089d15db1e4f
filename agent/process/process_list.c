#include "agent/process/process_list.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <poll.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>

#include "agent/process/container_name.h"
#include "agent/process/process_snapshot.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/map.h"
#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/base/words.h"

enum {
	COMM_LIMIT = 15,
	COMMAND_LIMIT_BYTES = 2048
};

static bool stat_entry(pid_t pid, const char *entry, struct stat *out)
{
	AUTO_FREE char *path = text_format("/proc/%d/%s", pid, entry);

	return stat(path, out) == 0;
}

static int open_entry(pid_t pid, const char *entry)
{
	AUTO_FREE char *path = text_format("/proc/%d/%s", pid, entry);

	return open(path, O_RDONLY | O_CLOEXEC);
}

static char *read_entry(pid_t pid, const char *entry)
{
	AUTO_FREE char *path = text_format("/proc/%d/%s", pid, entry);
	char *text = file_read_setting(path);

	return text ? text : text_copy("");
}

static bool runs_this_binary(pid_t pid)
{
	struct stat own;
	struct stat other;

	return stat_entry(getpid(), "exe", &own) && stat_entry(pid, "exe", &other) &&
	       own.st_dev == other.st_dev && own.st_ino == other.st_ino;
}

static bool is_in_own_line(pid_t pid)
{
	struct process_stat step = {.parent = getpid()};

	if (!runs_this_binary(pid))
		return false;
	while (runs_this_binary(step.parent) && process_stat_read(step.parent, &step)) {
		if (step.pid == pid)
			return true;
	}
	return false;
}

/* Once the main thread has exited, only the others show the process's memory and cgroup. */
static struct process_stat read_live_thread(const struct process_stat *process)
{
	AUTO_VECTOR struct number_list tids = {0};
	struct process_stat thread = *process;

	if (process->state == 'Z')
		process_list_threads(process->pid, &tids);
	if (tids.count > 1)
		process_stat_read((pid_t)tids.items[1], &thread);
	return thread;
}

static enum process_obstacle find_obstacle(const struct process_access *access,
					   const struct process_stat *process)
{
	/* A process whose main thread has left lives on in the others. */
	if (strchr("ZX", process->state) && process->threads <= 1)
		return OBSTACLE_ZOMBIE;
	if (!process_access_allows(access, process->pid))
		return OBSTACLE_NOT_GRANTED;

	/* Opening this takes the same right as sampling does. */
	AUTO_FD int maps = open_entry(read_live_thread(process).pid, "maps");

	if (maps < 0 && (errno == EACCES || errno == EPERM))
		return OBSTACLE_KERNEL;
	return is_in_own_line(process->pid) ? OBSTACLE_PERFBOARD : OBSTACLE_NONE;
}

enum process_obstacle process_find_obstacle(const struct process_access *access, pid_t pid)
{
	struct process_stat process;

	return process_stat_read(pid, &process) ? find_obstacle(access, &process) : OBSTACLE_GONE;
}

static char *read_executable(pid_t pid)
{
	AUTO_FREE char *link = text_format("/proc/%d/exe", pid);
	AUTO_FREE char *path = NEW_ARRAY(char, PATH_MAX + 1);

	if (readlink(link, path, PATH_MAX) <= 0)
		return NULL;
	return memory_copy(path,
			   strlen(path) -
				   (text_ends_with(path, DELETED_MARK) ? strlen(DELETED_MARK) : 0));
}

static void read_arguments(pid_t pid, struct text_list *arguments)
{
	AUTO_FD int fd = open_entry(pid, "cmdline");
	char bytes[COMMAND_LIMIT_BYTES + 1] = {0};
	ssize_t size = fd < 0 ? 0 : read(fd, bytes, COMMAND_LIMIT_BYTES);

	/* A process that has given itself a title pads it. */
	while (size > 0 && (bytes[size - 1] == 0 || bytes[size - 1] == ' '))
		bytes[--size] = 0;
	for (const char *word = bytes; word < bytes + size; word += strlen(word) + 1)
		text_list_add(arguments, word);
}

/* Finer than the ticks of /proc/PID/stat, and open to everyone too. */
static int64_t read_cpu_ns(pid_t pid)
{
	struct timespec used;
	clockid_t clock;

	if (clock_getcpuclockid(pid, &clock) != 0 || clock_gettime(clock, &used) != 0)
		return -1;
	return used.tv_sec * NS_PER_S + used.tv_nsec;
}

static char *name_container(const struct process_list *list, const struct membership *membership)
{
	if (!membership->container_id)
		return NULL;
	for (size_t i = list->processes.count; i-- > 0;) {
		const struct listed_process *known = &list->processes.items[i];

		if (text_equals(known->membership.container_id, membership->container_id))
			return text_copy(known->container);
	}
	return container_name_find("", membership);
}

static void add_process(struct process_list *list, const struct process_stat *stat)
{
	struct stat folder;

	if (!stat_entry(stat->pid, "", &folder))
		return;

	struct process_stat live = read_live_thread(stat);
	AUTO_FREE char *cgroups = read_entry(live.pid, "cgroup");
	struct listed_process process = {
		.stat = *stat,
		.uid = folder.st_uid,
		.comm = read_entry(stat->pid, "comm"),
		.executable = read_executable(live.pid),
		.cpu_ns = read_cpu_ns(stat->pid),
		.cpu_share = NAN,
	};

	process.stat.resident_bytes = live.resident_bytes;
	read_arguments(live.pid, &process.arguments);
	membership_parse(cgroups, &process.membership);
	process.container = name_container(list, &process.membership);
	VECTOR_PUSH(&list->processes, process);
}

void process_list_read(struct process_list *list, const struct process_access *access)
{
	AUTO_VECTOR struct process_stat_list all = {0};

	process_stat_read_all(&all);
	VECTOR_EACH(stat, &all) {
		if (!stat->is_kernel_thread && find_obstacle(access, stat) == OBSTACLE_NONE)
			add_process(list, stat);
	}
}

void process_list_deinit(struct process_list *list)
{
	VECTOR_EACH(process, &list->processes) {
		free(process->comm);
		free(process->executable);
		free(process->container);
		text_list_deinit(&process->arguments);
		membership_deinit(&process->membership);
	}
	vector_deinit(&list->processes);
}

void process_list_measure(struct process_list *list, int interval_ms)
{
	int64_t start_ns = clock_monotonic_ns();

	VECTOR_EACH(process, &list->processes)
		process->cpu_ns = read_cpu_ns(process->stat.pid);
	poll(NULL, 0, interval_ms);

	double elapsed_ns = (double)(clock_monotonic_ns() - start_ns);

	VECTOR_EACH(process, &list->processes) {
		int64_t cpu_ns = read_cpu_ns(process->stat.pid);

		if (process->cpu_ns < 0 || cpu_ns < process->cpu_ns)
			continue;
		process->cpu_share = (double)(cpu_ns - process->cpu_ns) / elapsed_ns;
		process->cpu_ns = cpu_ns;
	}
}

const char *listed_process_name(const struct listed_process *process)
{
	if (strlen(process->comm) < COMM_LIMIT)
		return process->comm;
	/* A script's name follows its interpreter, and at most one argument to that. */
	for (size_t i = 0; i < process->arguments.count && i < 3; i++) {
		const char *name = path_base(process->arguments.items[i]);

		if (text_starts_with(name, process->comm))
			return name;
	}
	if (process->executable && text_starts_with(path_base(process->executable), process->comm))
		return path_base(process->executable);
	return process->comm;
}

char *process_owner_name(uid_t uid)
{
	const struct passwd *entry = getpwuid(uid);

	return entry ? text_copy(entry->pw_name) : text_format("%u", uid);
}

/* A lone word may be a title, such as "nginx: worker process", which quotes would only clutter. */
static char *describe_command(const struct listed_process *process)
{
	const struct text_list *words = &process->arguments;

	if (words->count > 1)
		return words_join(words);
	return text_copy(words->count ? words->items[0] : process->comm);
}

static int64_t started_at_ms(const struct process_stat *stat)
{
	int64_t since_boot_ms = (int64_t)stat->started_ticks * 1000 / sysconf(_SC_CLK_TCK);

	return clock_unix_ms() - clock_read_ns(CLOCK_BOOTTIME) / NS_PER_MS + since_boot_ms;
}

static json_t *process_to_json(const struct listed_process *process, const char *owner)
{
	AUTO_FREE char *command = describe_command(process);
	json_t *json = json_object();

	json_set_integer(json, "pid", process->stat.pid);
	json_set_integer(json, "parent", process->stat.parent);
	json_set_text(json, "user", owner);
	json_set_text(json, "name", listed_process_name(process));
	json_set_text(json, "command", command);
	json_set_quantity(json, "cpu_s",
			  process->cpu_ns < 0 ? NAN : (double)process->cpu_ns / NS_PER_S);
	json_set_quantity(json, "cpu_share", process->cpu_share);
	json_set_integer(json, "started_at", started_at_ms(&process->stat));
	json_set_integer(json, "memory_bytes", process->stat.resident_bytes);
	json_set_integer(json, "threads", process->stat.threads);
	json_set_text(json, "container", process->container);
	json_set_text(json, "container_id", process->membership.container_id);
	json_set_text(json, "unit", membership_unit(&process->membership));
	json_set_text(json, "cgroup", process->membership.cgroup);
	return json;
}

static int compare_busy_first(const void *left, const void *right)
{
	const struct listed_process *first = left;
	const struct listed_process *second = right;
	int order = COMPARE(fmax(second->cpu_share, 0), fmax(first->cpu_share, 0));

	return order ? order : COMPARE(second->cpu_ns, first->cpu_ns);
}

json_t *process_list_to_json(struct process_list *list, size_t limit_bytes)
{
	AUTO(text_list) struct text_list owners = {0};
	AUTO(map) struct map owner_by_uid = {0};
	json_t *json = json_array();
	size_t bytes = 0;

	VECTOR_SORT(&list->processes, compare_busy_first);
	VECTOR_EACH(process, &list->processes) {
		/* Each look-up may go to a directory server. */
		if (map_get(&owner_by_uid, process->uid) == NO_INDEX) {
			map_put(&owner_by_uid, process->uid, (uint32_t)owners.count);
			text_list_adopt(&owners, process_owner_name(process->uid));
		}

		AUTO_JSON json_t *row = process_to_json(
			process, owners.items[map_get(&owner_by_uid, process->uid)]);

		bytes += json_dumpb(row, NULL, 0, 0);
		if (bytes > limit_bytes)
			break;
		json_array_append(json, row);
	}
	return json;
}
