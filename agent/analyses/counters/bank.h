/* The counters on one thread or one CPU, and what they have read. */
#pragma once

#include "agent/analyses/counters/count_plan.h"
#include "agent/analyses/counters/scaling.h"

enum bank_start {
	BANK_WAITS, /* for bank_switch() */
	BANK_STARTS_AT_EXEC,
	BANK_STARTS_NOW,
};

struct bank_place {
	struct perf_scope scope;
	int cpu; /* -1 for wherever the thread runs */
	bool is_inherited;
	enum bank_start start;
};

struct bank_counter {
	int fd;
	bool leads;
	bool is_witness; /* it tells only when its group had its turn, for `slot_count` slots */
	size_t slot;
	size_t slot_count; /* 0 for one that is there only to lead */
	double scale;
};

struct bank {
	const struct count_plan *plan;
	VECTOR(struct bank_counter) counters;

	/* By slot: as last read, as at the start of the execution, and as last charted. */
	size_t slot_count;
	struct reading *latest;
	struct reading *base;
	struct reading *charted;
};

void bank_init(struct bank *bank, const struct count_plan *plan, size_t slot_count);
void bank_deinit(struct bank *bank);
DEFINE_AUTO_DEINIT(bank)

/* Those that open return 0, or else an errno and have then opened nothing. */

/* Opens the first `count` events of a group, on every type of core that the place has. */
int bank_open_group(struct bank *bank, const struct count_group *group, size_t count,
		    struct bank_place place);

/* Opens a hardware group on one type of core. */
int bank_open_lane(struct bank *bank, const struct count_group *group, size_t count, size_t lane,
		   struct bank_place place);

/* Opens one encoding of the event in a slot. */
int bank_open_alone(struct bank *bank, size_t slot, const struct event_encoding *encoding,
		    struct bank_place place);

/* Closes the counters, and keeps the readings. */
void bank_close(struct bank *bank);

void bank_switch(const struct bank *bank, bool is_on);
void bank_read(struct bank *bank);

/* Reads, and counts from here on. */
void bank_restart(struct bank *bank);

static inline struct reading bank_reading(const struct bank *bank, size_t slot)
{
	return reading_since(bank->latest[slot], bank->base[slot]);
}
