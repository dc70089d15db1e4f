#include "agent/recorder/frame_table.h"

uint32_t frame_table_file(struct frame_table *table, const char *path)
{
	uint32_t name = profile_intern(table->profile, path);
	uint32_t file = map_get(&table->file_by_path, name);

	if (file == NO_INDEX) {
		file = (uint32_t)VECTOR_PUSH(&table->profile->files, (struct source_file){name});
		map_put(&table->file_by_path, name, file);
	}
	return file;
}

uint32_t frame_table_function(struct frame_table *table, struct function function)
{
	uint32_t index =
		string_pool_intern_bytes(&table->function_keys, &function, sizeof(function));

	if (index == table->profile->functions.count)
		VECTOR_PUSH(&table->profile->functions, function);
	return index;
}

uint32_t frame_table_frame(struct frame_table *table, struct frame frame)
{
	uint32_t index = string_pool_intern_bytes(&table->frame_keys, &frame, sizeof(frame));

	if (index == table->profile->frames.count)
		VECTOR_PUSH(&table->profile->frames, frame);
	return index;
}

void frame_table_deinit(struct frame_table *table)
{
	map_deinit(&table->file_by_path);
	string_pool_deinit(&table->function_keys);
	string_pool_deinit(&table->frame_keys);
}
