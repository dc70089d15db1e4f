/* On the naming thread: names the data of accesses and patterns, and adds them to the profile. */
#pragma once

#include "agent/analyses/regions/region_writer.h"
#include "agent/recorder/namer.h"

/* Set the first three members, which are borrowed, and leave the rest zero. */
struct memory_writer {
	struct profile *profile;
	struct namer *namer;
	struct region_writer *regions;

	VECTOR(struct static_name) names;
	struct map name_by_address;
	size_t field_count;
	int burst_refusal;
	bool is_unjudged;
};

/* After the harvest's locations, stacks and threads. Times stay as the harvest has them. */
void memory_writer_add(struct memory_writer *writer, const struct memory_harvest *harvest);

void memory_writer_warn(const struct memory_writer *writer, json_t *warnings);
void memory_writer_deinit(struct memory_writer *writer);
