/*
 * A run grows by numbered batches. Each holds what changed since the one before, and every prefix
 * of a run's batches is a valid profile.
 */
#pragma once

#include "core/profile/chunk.h"

/* Enough for 64 GiB of rows. */
#define BATCH_CHUNK_LIMIT 4096

/* A parsed batch. The chunks borrow the bytes that it was parsed from. */
struct batch {
	uint64_t number; /* counted from zero */
	json_t *facts;	 /* the facts that are new or changed */
	VECTOR(struct chunk) chunks;
};

/* Checks the framing only; what is inside the chunks is checked when the run is loaded. */
struct error *batch_parse(const struct buffer *bytes, struct batch *out);
void batch_deinit(struct batch *batch);
DEFINE_AUTO_DEINIT(batch)

/* Cuts a growing profile into batches. All zeros is an encoder before its first batch. */
struct batch_encoder {
	uint64_t next_number;
	size_t sent_rows[TABLE_COUNT];
	json_t *sent_facts;
};

/* Appends the next batch to `out`, and empties the profile's bulk tables, such as samples. */
void batch_encode(struct batch_encoder *encoder, struct profile *profile, struct buffer *out);

/* Has the next batch send a changed row again, with those after it. Not for bulk tables. */
void batch_restate(struct batch_encoder *encoder, enum table_id table, size_t row);

void batch_encoder_deinit(struct batch_encoder *encoder);
DEFINE_AUTO_DEINIT(batch_encoder)
