#include "agent/recorder/thread_index.h"

#include "core/base/file.h"

#define ENDED_NAME "[ended]"

enum {
	NAME_LIMIT_BYTES = 256
};

static uint32_t known_row(struct thread_index *index, struct thread thread)
{
	if (thread.execution != index->execution)
		map_deinit(&index->rows);
	index->execution = thread.execution;
	return map_get(&index->rows, map_pair_key(thread.pid, thread.tid));
}

uint32_t thread_index_put(struct thread_index *index, struct thread thread)
{
	uint32_t row = known_row(index, thread);

	if (row == NO_INDEX) {
		row = (uint32_t)VECTOR_PUSH(&index->profile->threads, thread);
		map_put(&index->rows, map_pair_key(thread.pid, thread.tid), row);
	}

	struct thread *known = &index->profile->threads.items[row];

	if (known->name != thread.name || known->process_name != thread.process_name)
		batch_restate(index->encoder, TABLE_THREADS, row);
	*known = thread;
	return row;
}

static uint32_t read_name(struct profile *profile, uint32_t pid, uint32_t tid)
{
	AUTO_FREE char *path = text_format("/proc/%u/task/%u/comm", pid, tid);
	AUTO(buffer) struct buffer text = {0};
	AUTO(error) struct error *error = file_read(path, NAME_LIMIT_BYTES, &text);
	AUTO_FREE char *name = text_trim(error ? ENDED_NAME : buffer_text(&text));

	return profile_intern(profile, name);
}

uint32_t thread_index_find(struct thread_index *index, uint32_t execution, uint32_t pid,
			   uint32_t tid)
{
	struct thread thread = {.execution = execution, .pid = pid, .tid = tid};
	uint32_t row = known_row(index, thread);

	if (row != NO_INDEX)
		return row;
	thread.name = read_name(index->profile, pid, tid);
	thread.process_name = read_name(index->profile, pid, pid);
	return thread_index_put(index, thread);
}

void thread_index_deinit(struct thread_index *index)
{
	map_deinit(&index->rows);
}
