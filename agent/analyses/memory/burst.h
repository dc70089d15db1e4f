/*
 * A hardware breakpoint on one instruction of one thread. It keeps the registers each time that the
 * instruction is about to run, and switches itself off after so many times. The program sees no
 * signal.
 */
#pragma once

#include "agent/arch/arch.h"
#include "agent/perf/ring_set.h"

struct burst {
	struct ring ring;
	uint32_t wanted_hits;
};

/* `opener` is the socket of mapped_file.h. It may want fewer hits than asked. Returns false with
 * errno set. */
bool burst_start(struct burst *burst, int opener, uint32_t tid, uint64_t runtime_addr,
		 uint32_t hits);

uint32_t burst_count_hits(const struct burst *burst);

/* Of a hit below that count. Returns false if it has none. */
bool burst_read_registers(const struct burst *burst, uint32_t hit, struct registers *out);

void burst_deinit(struct burst *burst);
