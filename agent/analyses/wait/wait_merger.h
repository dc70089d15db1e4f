/*
 * Lets short waits that are alike and close together share a sample, so that a run grows with its
 * length and not with its rate of switches. No time is lost, only its exact place. At a low rate,
 * each wait keeps a sample of its own.
 */
#pragma once

#include "agent/analyses/wait/wait_harvest.h"

struct shared_sample {
	struct sample sample;
	uint32_t stretch;
};

/* All zeros is ready. */
struct wait_merger {
	struct sample_list long_waits;
	VECTOR(struct shared_sample) samples; /* of the short ones */
	struct map latest_by_kind;
	int64_t window_ns; /* waits that lie within so much time may share a sample */
	int64_t counting_since_ns;
	uint32_t added_count; /* samples since then */
	uint32_t wait_count;
};

/*
 * Waits are alike if they have one thread, stack, `labels`, `cpu` and `stretch`, which is that of
 * their ledger_span. So no sample reaches across a long wait. `now_ns` never goes back.
 */
void wait_merger_add(struct wait_merger *merger, struct sample wait, uint32_t stretch,
		     int64_t now_ns);

/* Moves out the samples that are complete by `now_ns`: all, for INT64_MAX. */
void wait_merger_take(struct wait_merger *merger, int64_t now_ns, struct sample_list *out);

void wait_merger_deinit(struct wait_merger *merger);
DEFINE_AUTO_DEINIT(wait_merger)
