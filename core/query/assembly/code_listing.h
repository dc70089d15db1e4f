/* The kept code of one function as instructions, with what the run knows about each. */
#pragma once

#include "core/disasm/flow_graph.h"
#include "core/profile/profile.h"

/* A range of the module's kept code. */
struct kept_range {
	struct code_view code;
	uint32_t function; /* that samples found in it, or NO_INDEX */
	bool has_notes;	   /* lines and labels */
	bool is_listed;
	uint32_t first; /* its instructions, if it is listed */
	uint32_t count;
};

struct code_listing {
	const struct profile *profile;
	const struct architecture *architecture; /* NULL if it is not known: nothing is listed */
	uint32_t module;

	VECTOR(struct kept_range) ranges; /* by address */
	VECTOR(uint32_t) parts;		  /* the listed ranges, in the order of the instructions */
	struct map label_by_address;	  /* strings */

	struct instruction_list instructions;
	uint32_t *frames; /* for each instruction, its innermost frame or NO_INDEX */
	struct flow_link *links;
	struct flow_graph graph;

	/* For each location of the profile, the instruction that bears its cost, or NO_INDEX. */
	uint32_t *instruction_of_location;
};

/* For each frame, the function that it was inlined into in the end, or its own. Free it. */
uint32_t *frame_hosts(const struct profile *profile);

/* Lists every kept part of `host`: its body, its clones and its cold parts. */
void code_listing_init(struct code_listing *listing, const struct profile *profile,
		       const uint32_t *host_of_frame, uint32_t host);
void code_listing_deinit(struct code_listing *listing);
DEFINE_AUTO_DEINIT(code_listing)

/* What holds an address of the module: NULL or NO_INDEX for nothing. */
struct kept_range *code_listing_range_at(const struct code_listing *listing, uint64_t address);
uint32_t code_listing_instruction_at(const struct code_listing *listing, uint64_t address);

/* The name that the recorder gave to exactly this address, or NULL. */
const char *code_listing_label(const struct code_listing *listing, uint64_t address);
