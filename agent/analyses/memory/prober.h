/*
 * Decides where bursts go, within a budget. They measure how hot code moves through memory, and
 * learn the addresses of instructions that overwrite their own base register.
 */
#pragma once

#include "agent/analyses/memory/block_table.h"
#include "agent/analyses/simulate/geometry.h"
#include "agent/recorder/process_table.h"
#include "core/profile/accesses.h"

/* A sample in a block. It is all borrowed for the call. */
struct block_sample {
	struct sampled_block *block;
	const struct live_thread *thread;
	const struct registers *registers;
	const struct sample *sample;
	uint64_t bias;
};

struct found_pattern {
	struct access_pattern row; /* without its location and its object */
	struct binary *binary;
	uint64_t elf_addr;
	uint32_t pid;
	uint64_t data_addr; /* one that it used */
};

struct found_patterns {
	struct found_pattern *items;
	size_t count;
	size_t capacity;
};

struct prober;

/* `opener` is the socket of mapped_file.h. */
struct prober *prober_create(int opener, struct cache_shape cache);
void prober_destroy(struct prober *prober);

/* For each sample in a block. It may start a burst there. */
void prober_see(struct prober *prober, const struct block_sample *seen);

/* The one address that this step has had on this thread, or 0. Asking often starts a burst. */
uint64_t prober_recall(struct prober *prober, const struct block_sample *seen, size_t step);

/* Reads the bursts that are over. With `is_last` all are, and what was learned is forgotten. */
void prober_tend(struct prober *prober, bool is_last, struct found_patterns *found);

/* Whether a block with at least so many samples was never measured to the end. */
bool prober_misses_hot_code(const struct block_table *table, uint64_t least_samples);

/* The errno for which no burst has worked so far, or 0. */
int prober_refusal(const struct prober *prober);
