/*
 * A run on the agent's disk, from its start until the server has it. RUN_STAMP.run holds its
 * batches and then its `finished`, framed as they are sent; RUN_STAMP.output holds its latest
 * output.
 */
#pragma once

#include "agent/remote/http_client.h"
#include "core/base/channel.h"

struct run_key {
	int64_t id;
	int64_t stamp;
};

struct run_keys {
	struct run_key *items;
	size_t count;
	size_t capacity;
};

struct spool {
	struct run_key key;
	char *stem; /* the files' path without its suffix */
	int fd;
	VECTOR(int64_t) batch_ends;

	/* The latest of each message, framed; empty before the first. */
	struct buffer progress;
	struct buffer output;
	struct buffer finished;
	bool progress_is_unsent;
	bool output_is_unsent;
	bool output_is_unsaved;
	int64_t output_saved_ns;

	struct error *error; /* the disk failed: later batches are dropped, and the run will fail */
};

/* The runs in a state folder. */
struct error *spool_list(const char *state_folder, struct run_keys *out);

/* Opens a run's files, or makes them, and drops a torn last message. A failure sets `error`. */
void spool_init(struct spool *spool, const char *state_folder, struct run_key key);
void spool_deinit(struct spool *spool);

/* Takes a node's report about the run. It may amend the header. */
void spool_add(struct spool *spool, struct message *report);

/* Finishes a run that no node will. */
void spool_fail(struct spool *spool, const struct error *reason);

static inline bool spool_is_finished(const struct spool *spool)
{
	return spool->finished.size;
}

/* The batches from `first` on that fit in `limit` bytes, but at least one. *end follows the last.
 */
struct file_range spool_batches(const struct spool *spool, size_t first, int64_t limit,
				size_t *end);

void spool_remove_files(const struct spool *spool);

/* The `finished` of a run that fails. */
json_t *failure_header(int64_t run_id, const struct error *reason);
