/*
 * What a process was before any event was opened on it: its threads and executable mappings.
 * The supervisor, which may read them, sends them to the recorder as one message.
 */
#pragma once

#include "agent/perf/record.h"
#include "core/base/channel.h"
#include "core/base/number_list.h"

#define PROCESS_SNAPSHOT_MESSAGE "process"

/* What the kernel puts after the path of a file that has been removed. */
#define DELETED_MARK " (deleted)"

/* Appends the ids of a process's threads, in the order that they were made. */
void process_list_threads(pid_t pid, struct number_list *tids);

/* Its path without DELETED_MARK. The caller frees it. */
char *mapping_file_path(const struct mapping_record *mapping);

/* Whether an open /proc/PID/maps, or -1, still lists that file at that address. */
bool process_maps_have(int maps_fd, const struct mapping_record *mapping);

/* Sends nothing for a process that is gone. */
void process_snapshot_post(pid_t pid, struct channel *channel);

/* Gives such a message as the records that the kernel would have written. */
struct snapshot_reader {
	struct record_source source; /* first, so that each can be found from the other */
	const json_t *header;
	size_t next_thread;
	char *next_line;
};

/* Borrows the message, and cuts its payload into lines. */
struct snapshot_reader snapshot_reader_over(struct message *message);
