/* The files under a folder, by base name. It is read once; after that any thread may search it. */
#pragma once

#include "core/base/text.h"

/* A walk stops after this many entries, so that "/" as a source directory cannot stall a run. */
#define DIRECTORY_INDEX_LIMIT 500000

struct directory_index {
	struct text_list paths; /* sorted by base name */
};

/* Walks `directory`, nearer files first. Linked folders and those of Git are not entered. */
void directory_index_init(struct directory_index *index, const char *directory);
void directory_index_deinit(struct directory_index *index);

/* Appends the paths whose base name is `name`. */
void directory_index_find(const struct directory_index *index, const char *name,
			  struct text_list *paths);
