/* Follows a process's /tmp/perf-PID.map, which may appear late, grow, or be written anew. */
#pragma once

#include <sys/stat.h>

#include "agent/runtime/perf_map.h"
#include "agent/runtime/process_view.h"

#define PERF_MAP_LIMIT_MB 512

enum perf_map_state {
	PERF_MAP_ABSENT,
	PERF_MAP_READ,
	PERF_MAP_STALE,	  /* it was last written before the process started */
	PERF_MAP_FOREIGN, /* it belongs to neither the process's owner nor root */
	PERF_MAP_UNREADABLE,
	PERF_MAP_TOO_LARGE,
	PERF_MAP_STATE_COUNT
};

struct perf_map_file {
	enum perf_map_state state;
	int fd;
	struct stat seen;
	off_t offset;
	size_t total_bytes;
	struct buffer tail; /* the bytes before `offset`, to tell growth from rewriting */
	struct buffer line; /* not yet ended */
};

void perf_map_file_init(struct perf_map_file *file);

/* Adds the lines that are new. A file that `is_snapshot` is read whole whenever it has changed. */
void perf_map_file_read(struct perf_map_file *file, const struct process_view *process,
			bool is_snapshot, struct perf_map *map);

/* For a process that has ended: a last line counts even without its line end. */
void perf_map_file_take_last_line(struct perf_map_file *file, struct perf_map *map);

/* Keeps only the state. */
void perf_map_file_deinit(struct perf_map_file *file);
