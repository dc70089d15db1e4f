/* Adds files, functions and frames to a profile, each distinct one once. */
#pragma once

#include "core/profile/profile.h"

struct frame_table {
	struct profile *profile; /* borrowed; nothing else may add to those tables */
	struct map file_by_path;
	struct string_pool function_keys;
	struct string_pool frame_keys;
};

uint32_t frame_table_file(struct frame_table *table, const char *path);

uint32_t frame_table_function(struct frame_table *table, struct function function);

uint32_t frame_table_frame(struct frame_table *table, struct frame frame);
void frame_table_deinit(struct frame_table *table);
