/* Finding and reading the source file that debug info names. */
#pragma once

#include <time.h>

#include "agent/binary/directory_index.h"
#include "agent/process/file_owner.h"
#include "core/base/buffer.h"
#include "core/profile/profile.h"

#define SOURCE_FILE_LIMIT_BYTES (16U << 20)
#define SOURCE_TOTAL_LIMIT_BYTES (64U << 20)

struct source_search {
	const char *source_dir; /* borrowed; may be NULL */
	struct directory_index files;
	bool is_indexed;
	size_t total_bytes;
};

struct wanted_source {
	const char *path;
	const char *binary_path;
	const char *root;		/* as in struct binary_place */
	const struct file_owner *owner; /* the same */
	time_t built_at;
	bool is_hearsay; /* no binary here names it, so only the source directory is searched */

	/* How much of the path must match. The C library's malloc.c is not the user's malloc.c. */
	unsigned parts_to_match;
};

/* For that member. */
unsigned source_parts_to_match(const char *binary_path, const char *path);

struct found_source {
	enum source_status status;
	char *path; /* or NULL */
	struct buffer text;
};

/*
 * Tries the path as it was compiled, then the file of the source directory that shares the longest
 * ending with it. Only regular text files are read.
 */
struct found_source source_search_find(struct source_search *search,
				       const struct wanted_source *request);

/* Lists the source directory, unless that is done. A search does so when it first needs to. */
void source_search_index(struct source_search *search);

/* Fills `found` from an open file. Returns false, and leaves it alone, for -1 or a file of no text.
 */
bool source_search_take(struct source_search *search, int fd, const char *path, time_t built_at,
			struct found_source *found);

void source_search_deinit(struct source_search *search);
void found_source_deinit(struct found_source *source);
DEFINE_AUTO_DEINIT(found_source)
