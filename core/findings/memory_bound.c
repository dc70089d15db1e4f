#include "core/findings/memory_bound.h"

#include "core/base/memory.h"
#include "core/disasm/architecture.h"
#include "core/query/memory/places.h"
#include "core/query/ownership.h"

enum {
	FEW_INSTRUCTIONS = 8,
	X86_64_FRAME_POINTER = 6,
	X86_64_STACK_POINTER = 7,
	AARCH64_FRAME_POINTER = 29,
	AARCH64_STACK_POINTER = 31,
};

struct hot_location {
	uint32_t stack; /* one that ends there */
	double cost;
};

static int compare_costs(const void *left, const void *right, void *context)
{
	(void)context;
	return COMPARE(((const struct hot_location *)right)->cost,
		       ((const struct hot_location *)left)->cost);
}

/* A function's own variables are always in the cache. */
static bool is_local(const struct architecture *architecture, struct linear_sum address)
{
	if (address.index != NO_REGISTER)
		return false;
	if (architecture == &architecture_x86_64)
		return address.base == X86_64_FRAME_POINTER || address.base == X86_64_STACK_POINTER;
	return address.base == AARCH64_FRAME_POINTER || address.base == AARCH64_STACK_POINTER;
}

static bool uses_memory(const struct profile *profile, const struct location *location)
{
	const struct architecture *architecture = architecture_find(
		profile_string(profile, profile->modules.items[location->module].arch));

	VECTOR_EACH(range, &profile->code) {
		const struct code_view code = {(const uint8_t *)range->bytes.bytes,
					       range->bytes.size, range->address};

		if (!architecture || range->module != location->module ||
		    location->credited_address - code.address >= code.size)
			continue;

		struct memory_step step =
			architecture->memory_step(&code, location->credited_address);

		return step.size && !is_local(architecture, step.address);
	}
	return false;
}

double memory_instruction_share(const struct survey *survey)
{
	const struct profile *profile = survey->profile;
	AUTO_VECTOR VECTOR(struct hot_location) hottest = {0};
	double cost = 0;

	if (!survey->cpu || survey->cpu->total.samples < SURVEY_LEAST_SAMPLES)
		return 0;
	VECTOR_RESIZE(&hottest, profile->locations.count);
	for (uint32_t stack = 0; stack < profile->stacks.count; stack++) {
		struct hot_location *hot = &hottest.items[profile->stacks.items[stack].location];

		if (survey->cpu->stacks[stack].samples)
			*hot = (struct hot_location){stack,
						     hot->cost + survey->cpu->stacks[stack].value};
	}
	VECTOR_KEEP_FIRST(&hottest, FEW_INSTRUCTIONS, compare_costs, NULL);
	VECTOR_EACH(hot, &hottest) {
		uint32_t location = profile->stacks.items[hot->stack].location;
		uint32_t own = access_own_frame(profile, location, hot->stack);

		if (function_ownership(profile, profile->frames.items[own].function) ==
			    OWNED_BY_USER &&
		    uses_memory(profile, &profile->locations.items[location]))
			cost += hot->cost;
	}
	return cost / survey->cpu_ns;
}
