/* On the thread that owns the profile: labels samples with their regions, and writes the tables. */
#pragma once

#include "agent/analyses/regions/region_split.h"
#include "core/profile/batch.h"

/* Set the first three members, and leave the rest zero. */
struct region_writer {
	struct profile *profile;
	struct batch_encoder *encoder;
	enum wait_evidence evidence;

	/* Of the present execution, by the harvests' numbers. */
	VECTOR(uint32_t) names;
	VECTOR(uint32_t) thread_rows;
	VECTOR(struct placed_account) accounts;
	struct map labels_by_account;

	struct map labels_by_name;
	struct region_losses losses;
	uint64_t uncounted_rows; /* of threads, which event_counts had no room for */
};

/* Before the harvest's samples. Its threads have their rows. */
void region_writer_learn(struct region_writer *writer, const struct region_harvest *harvest);

/* Adds the labels of an account's regions, and notes a wait's time. NO_INDEX has none. */
void region_writer_label(struct region_writer *writer, uint32_t account, bool is_wait,
			 struct sample *sample);

/* After the harvest's samples, and the reports that came with it. */
void region_writer_write(struct region_writer *writer, const struct region_harvest *harvest);

void region_writer_deinit(struct region_writer *writer);
DEFINE_AUTO_DEINIT(region_writer)
