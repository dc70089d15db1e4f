/* The caches that Valgrind is to model: this machine's, as far as Valgrind can take them. */
#pragma once

#include "core/base/json.h"

#define GEOMETRY_FOLDER "/sys/devices/system/cpu/cpu0/cache"

enum cache_role {
	CACHE_INSTRUCTIONS,
	CACHE_DATA,
	CACHE_LAST,
	CACHE_ROLE_COUNT
};

struct cache_shape {
	int64_t size_bytes;
	int64_t ways;
	int64_t line_bytes;
};

struct modelled_cache {
	int level; /* the real one that it stands for; 0 if the machine does not tell of one */
	struct cache_shape real;
	struct cache_shape model;
};

struct geometry {
	struct modelled_cache caches[CACHE_ROLE_COUNT];
};

/* Reads a folder such as GEOMETRY_FOLDER. A typical cache stands in for one that it lacks. */
struct geometry geometry_read(const char *folder);

/* Appends Valgrind's options, such as "--D1=32768,8,64". */
void geometry_add_options(const struct geometry *geometry, struct text_list *options);

/* "48 KiB, 12-way, 64-byte lines, as this machine's L1". The caller frees it. */
char *modelled_cache_describe(const struct modelled_cache *cache);

/* Warns if a cache had to be assumed. */
void geometry_warn(const struct geometry *geometry, json_t *warnings);
