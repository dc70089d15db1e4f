#include "agent/process/process_snapshot.h"

#include <dirent.h>
#include <string.h>

#include "core/base/file.h"

enum {
	MAPS_LIMIT_BYTES = 128 * 1024 * 1024
};

void process_list_threads(pid_t pid, struct number_list *tids)
{
	AUTO_FREE char *path = text_format("/proc/%d/task", pid);
	DIR *threads = opendir(path);

	if (!threads)
		return;
	for (const struct dirent *entry; (entry = readdir(threads));) {
		if (entry->d_name[0] != '.')
			VECTOR_PUSH(tids, (uint32_t)strtoul(entry->d_name, NULL, 10));
	}
	closedir(threads);
}

/* A main thread that has exited shows no mappings, so the others are asked too. */
static void read_maps(pid_t pid, const struct number_list *tids, struct buffer *maps)
{
	for (size_t i = 0; i < tids->count && maps->size == 0; i++) {
		AUTO_FREE char *path = text_format("/proc/%d/task/%u/maps", pid, tids->items[i]);

		error_destroy(file_read(path, MAPS_LIMIT_BYTES, maps));
	}
}

void process_snapshot_post(pid_t pid, struct channel *channel)
{
	AUTO_VECTOR struct number_list tids = {0};
	AUTO(buffer) struct buffer maps = {0};

	process_list_threads(pid, &tids);
	if (tids.count == 0)
		return;

	json_t *header = message_header(PROCESS_SNAPSHOT_MESSAGE);
	json_t *threads = json_array();

	VECTOR_EACH(tid, &tids) {
		AUTO_FREE char *path = text_format("/proc/%d/task/%u/comm", pid, *tid);
		AUTO_FREE char *name = file_read_setting(path);

		if (name)
			json_array_append_new(threads, json_pack("{s:i, s:o}", "tid", (int)*tid,
								 "name", json_text(name)));
	}
	read_maps(pid, &tids, &maps);
	json_set_integer(header, "pid", pid);
	json_object_set_new(header, "threads", threads);
	channel_post(channel, header, &maps);
}

/* Reads a number, and steps over the one character after it. */
static uint64_t next_number(char **text, int base)
{
	uint64_t number = strtoull(*text, text, base);

	*text += **text != '\0';
	return number;
}

/* A line is "START-END rwxp OFFSET MAJOR:MINOR INODE PATH". Returns whether it is code. */
static bool parse_mapping(char *line, struct mapping_record *out)
{
	out->start = next_number(&line, 16);
	out->size = next_number(&line, 16) - out->start;
	if (strlen(line) < strlen("r-xp ") || line[2] != 'x')
		return false;
	line += strlen("r-xp ");
	out->file_offset = next_number(&line, 16);
	out->device = next_number(&line, 16);
	out->device |= next_number(&line, 16) << 32;
	out->inode = next_number(&line, 10);
	line += strspn(line, " ");
	out->path = line[0] ? line : "//anon";
	return !text_equals(out->path, "[vsyscall]");
}

static bool next_record(struct record_source *source, struct perf_record *out)
{
	struct snapshot_reader *reader = (struct snapshot_reader *)source;
	const json_t *threads = json_object_get(reader->header, "threads");
	const json_t *thread = json_array_get(threads, reader->next_thread++);

	memset(out, 0, sizeof(*out));
	out->pid = (uint32_t)json_get_integer(reader->header, "pid");
	out->tid = thread ? (uint32_t)json_get_integer(thread, "tid") : out->pid;
	out->kind = thread ? RECORD_NAME : RECORD_MAPPING;
	if (thread) {
		out->name.text = json_get_text(thread, "name");
		return true;
	}
	for (char *line; (line = strsep(&reader->next_line, "\n"));) {
		if (parse_mapping(line, &out->mapping))
			return true;
	}
	return false;
}

struct snapshot_reader snapshot_reader_over(struct message *message)
{
	return (struct snapshot_reader){
		.source.next = next_record,
		.header = message->header,
		.next_line = message->payload.bytes,
	};
}
