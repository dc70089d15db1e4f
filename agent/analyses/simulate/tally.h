/* Sums of what the dumps said, and the rows of the profile that they become. */
#pragma once

#include "agent/analyses/simulate/events.h"
#include "agent/analyses/simulate/objects.h"
#include "agent/recorder/namer.h"

struct cell {
	uint32_t thread;
	uint32_t location;
	struct costs costs;
};

struct tally {
	struct profile *profile;
	struct object_set objects;
	const struct simulated_event *metrics[SIMULATED_EVENT_COUNT]; /* in the profile's order */

	/* What is no sample yet. */
	VECTOR(struct cell) cells;
	struct map cell_by_place;

	VECTOR(struct costs) threads; /* by row, from the start of each */
	uint64_t sample_count;
};

/* Gives the profile its metrics, `foremost` first. It borrows the profile. */
void tally_init(struct tally *tally, struct profile *profile,
		const struct simulated_event *foremost);
void tally_deinit(struct tally *tally);

/* `thread` is a row of the profile, and `location` is from the tally's `objects`. */
void tally_add(struct tally *tally, uint32_t thread, uint32_t location, struct costs costs);

/* Names what is new, and turns the cells into samples. */
void tally_write_samples(struct tally *tally, struct namer *namer);
