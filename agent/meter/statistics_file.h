/* A file of /proc or /sys that is read again and again, and the numbers in it. */
#pragma once

#include <stdbool.h>

#include "core/base/buffer.h"

/* Set `path`, which is borrowed, and leave the rest zero. */
struct statistics_file {
	const char *path;
	bool is_open;
	int fd;
	struct buffer text;
};

/* Its present text, which holds until the next call; NULL if it cannot be read. */
char *statistics_file_read(struct statistics_file *file);
void statistics_file_deinit(struct statistics_file *file);

/* What follows `key` on the first line that starts with that word, past any colon; or NULL. */
const char *statistics_find(const char *text, const char *key);

/* The number there, in bytes if it is given in kB; or -1. `text` may be NULL. */
int64_t statistics_number(const char *text, const char *key);

/* Reads up to `count` numbers of one line, and returns how many it had. The others become -1. */
size_t statistics_columns(const char *line, int64_t *columns, size_t count);

/* The time stalled so far in a file of pressure, on its line "some" or "full"; or -1. */
int64_t statistics_pressure_ns(const char *text, const char *key);
