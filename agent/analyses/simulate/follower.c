#include "agent/analyses/simulate/follower.h"

#include <fcntl.h>
#include <string.h>

#include "agent/analyses/simulate/log_line.h"
#include "agent/analyses/simulate/valgrind.h"
#include "core/base/file.h"
#include "core/base/path.h"

#define DUMP_LIMIT_BYTES ((size_t)1 << 30)

enum {
	/* Reading further ahead would let Valgrind run further ahead: see folder.c. */
	READ_BYTES = 1024,
	LINE_LIMIT_BYTES = 16 * 1024,
	/* What could not be ended may write for ever. */
	LAST_READ_LIMIT = 1024,
};

static struct simulated_process *add_process(struct follower *follower, uint32_t pid,
					     const char *command)
{
	uint32_t before = map_get(&follower->latest_by_pid, pid);
	struct simulated_process *process = simulated_process_create(pid, command);

	if (before != NO_INDEX)
		follower->processes.items[before]->has_ended = true;
	map_put(&follower->latest_by_pid, pid,
		(uint32_t)VECTOR_PUSH(&follower->processes, process));
	return process;
}

/* One that is heard of without having started was forked. */
static struct simulated_process *process_of(struct follower *follower, uint32_t pid)
{
	uint32_t index = map_get(&follower->latest_by_pid, pid);

	return index == NO_INDEX ? add_process(follower, pid, NULL)
				 : follower->processes.items[index];
}

static void find_parent(struct follower *follower, struct simulated_process *child,
			const struct dump *first)
{
	uint32_t parent = map_get(&follower->by_call_block, first->first_block);

	simulated_process_inherit(child,
				  parent == NO_INDEX ? NULL : follower->processes.items[parent]);
	follower->mishaps.unseen_forks += parent == NO_INDEX;
}

static struct error *read_dump(struct follower *follower, int fd)
{
	AUTO(buffer) struct buffer text = {0};
	AUTO(dump) struct dump dump = {0};

	TRY(file_read_fd(fd, "a dump", DUMP_LIMIT_BYTES, &text));
	TRY(dump_parse(&text, &dump));

	struct simulated_process *process = process_of(follower, dump.pid);

	if (!process->name)
		find_parent(follower, process, &dump);
	if (dump.cause == DUMP_BEFORE_CALL)
		map_put(&follower->by_call_block, dump.last_block,
			map_get(&follower->latest_by_pid, dump.pid));
	simulated_process_add_dump(process, &dump, follower->tally);
	return NULL;
}

/* It closes *fd, which may be -1. */
static void take_dump(struct follower *follower, int *fd)
{
	AUTO(error) struct error *error = *fd < 0 ? NULL : read_dump(follower, *fd);

	if (error)
		mishaps_note_bad_dump(&follower->mishaps, error->message);
	fd_close(fd);
}

static int open_and_unlink(const struct follower *follower, const char *name)
{
	if (!text_starts_with(name, VALGRIND_DUMP_PREFIX))
		return -1;

	int fd = openat(follower->folder->fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);

	unlinkat(follower->folder->fd, name, 0);
	return fd;
}

static void begin_dump(struct follower *follower, struct simulated_process *process,
		       const char *path)
{
	take_dump(follower, &process->dump_fd);
	process->dump_fd = open_and_unlink(follower, path_base(path));
	if (process->dump_fd < 0)
		mishaps_note_bad_dump(&follower->mishaps, "it is gone");
}

static void hear_of_process(struct follower *follower, const struct log_line *line)
{
	struct simulated_process *process = process_of(follower, line->pid);
	struct simulated_mapping *latest =
		process->mappings.count ? &VECTOR_LAST(&process->mappings) : NULL;

	if (line->news == LOG_OBJECT)
		VECTOR_PUSH(&process->mappings, (struct simulated_mapping){object_set_open(
							&follower->tally->objects, line->text)});
	else if (line->news == LOG_BIAS && latest)
		latest->bias = line->number;
	else if (line->news == LOG_BAD_DEBUG_INFO && latest)
		text_replace(&follower->mishaps.bad_debug_info, text_copy(latest->object->path));
	else if (line->news == LOG_DUMP_BEGUN)
		begin_dump(follower, process, line->text);
	else if (line->news == LOG_DUMPS_DONE)
		take_dump(follower, &process->dump_fd);
}

static void hear(struct follower *follower, const char *text)
{
	const struct log_line line = log_line_parse(text);
	struct mishaps *mishaps = &follower->mishaps;

	switch (line.news) {
	case LOG_OTHER:
		break;
	case LOG_VERSION:
		text_replace(&follower->version,
			     text_format("%.*s", (int)strspn(line.text, "0123456789."), line.text));
		break;
	case LOG_START:
		add_process(follower, line.pid, line.text);
		break;
	case LOG_BAD_BYTES:
		text_replace(&mishaps->bad_bytes, text_copy(line.text));
		break;
	case LOG_REFUSED_EXEC:
		text_replace(&mishaps->refused_exec, text_copy(line.text));
		break;
	case LOG_FAILURE:
		if (!mishaps->failure)
			mishaps->failure = text_copy(line.text);
		break;
	default:
		hear_of_process(follower, &line);
	}
}

bool follower_read(struct follower *follower)
{
	struct buffer *line = &follower->partial_line;
	char bytes[READ_BYTES];
	ssize_t count = read(follower->folder->log_fd, bytes, sizeof(bytes));

	for (ssize_t i = 0; i < count; i++) {
		if (bytes[i] == '\n') {
			hear(follower, buffer_text(line));
			buffer_set_size(line, 0);
			continue;
		}
		/* Its start names the program, and its end may be another process's message. */
		if (line->size == LINE_LIMIT_BYTES)
			buffer_set_size(line, LINE_LIMIT_BYTES / 2);
		buffer_append_byte(line, bytes[i]);
	}
	return count > 0;
}

/* Each process also leaves an empty file, whose name has no thread's number. */
static void take_unannounced_dumps(struct follower *follower)
{
	AUTO(text_list) struct text_list names = {0};

	simulation_folder_list(follower->folder, &names);
	VECTOR_EACH(name, &names) {
		AUTO_FD int fd = open_and_unlink(follower, *name);

		if (strchr(*name, '-'))
			take_dump(follower, &fd);
	}
}

static void forget_processes(struct follower *follower)
{
	VECTOR_EACH(process, &follower->processes)
		simulated_process_destroy(*process);
	follower->processes.count = 0;
	map_deinit(&follower->latest_by_pid);
	map_deinit(&follower->by_call_block);
}

void follower_end_execution(struct follower *follower)
{
	for (int i = 0; i < LAST_READ_LIMIT && follower_read(follower); i++)
		continue;
	for (size_t i = 0; i < follower->processes.count; i++)
		take_dump(follower, &follower->processes.items[i]->dump_fd);
	take_unannounced_dumps(follower);
	VECTOR_EACH(process, &follower->processes)
		follower->mishaps.cut_processes += !(*process)->has_ended;
	forget_processes(follower);
}

void follower_deinit(struct follower *follower)
{
	forget_processes(follower);
	vector_deinit(&follower->processes);
	buffer_deinit(&follower->partial_line);
	free(follower->version);
	mishaps_deinit(&follower->mishaps);
}
