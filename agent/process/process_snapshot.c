#include "agent/process/process_snapshot.h"

#include <dirent.h>
#include <string.h>

#include "agent/process/file_owner.h"
#include "core/base/file.h"
#include "core/base/memory.h"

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

static bool have_same_owner(const char *left_status, const char *right_status)
{
	AUTO(file_owner) struct file_owner left = {0};
	AUTO(file_owner) struct file_owner right = {0};

	return file_owner_from_status(&left, left_status) &&
	       file_owner_from_status(&right, right_status) && file_owner_equals(&left, &right);
}

/*
 * A main thread that has exited shows no mappings, so the others are asked too. Returns the status
 * that goes with them, or NULL if the owner changed meanwhile.
 */
static char *read_maps(pid_t pid, const struct number_list *tids, struct buffer *maps)
{
	VECTOR_EACH(tid, tids) {
		AUTO_FREE char *path = text_format("/proc/%d/task/%u/maps", pid, *tid);
		AUTO_FREE char *before = process_read_status(*tid);

		error_destroy(file_read(path, MAPS_LIMIT_BYTES, maps));
		if (maps->size == 0)
			continue;

		AUTO_FREE char *after = process_read_status(*tid);

		return have_same_owner(before, after) ? TAKE(after) : NULL;
	}
	return NULL;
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

	AUTO_FREE char *status = read_maps(pid, &tids, &maps);

	json_set_text(header, "status", status);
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

char *mapping_file_path(const struct mapping_record *mapping)
{
	const char *path = mapping->path;

	return memory_copy(path,
			   strlen(path) -
				   (text_ends_with(path, DELETED_MARK) ? strlen(DELETED_MARK) : 0));
}

bool process_maps_have(int maps_fd, const struct mapping_record *mapping)
{
	AUTO(buffer) struct buffer maps = {0};
	AUTO_FREE char *wanted = mapping_file_path(mapping);
	struct mapping_record listed = {0};

	error_destroy(file_read_fd(maps_fd, "maps", MAPS_LIMIT_BYTES, &maps));

	char *rest = maps.bytes;

	for (char *line; (line = strsep(&rest, "\n"));) {
		if (!parse_mapping(line, &listed) ||
		    listed.start >= mapping->start + mapping->size ||
		    listed.start + listed.size <= mapping->start)
			continue;

		AUTO_FREE char *path = mapping_file_path(&listed);

		/* A record has the path as the process sees it, which may be in a chroot. */
		if (text_ends_with(path, wanted))
			return true;
	}
	return false;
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
	out->mapping.process_status = json_get_text(reader->header, "status");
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
