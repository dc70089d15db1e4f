#include "core/query/call_sites.h"

#include "core/base/memory.h"
#include "core/query/ownership.h"
#include "core/query/weighing.h"

static uint8_t rank_of(const struct profile *profile, uint32_t function)
{
	const struct function *row = &profile->functions.items[function];

	/* A program's entry point is in every stack of its first thread, and says nothing. */
	if (function_module(profile, row)->kind == MODULE_KERNEL ||
	    text_equals(profile_string(profile, row->name), "_start"))
		return OWNED_BY_NONE;
	return (uint8_t)function_ownership(profile, function);
}

uint32_t *stacks_call_sites(const struct profile *profile)
{
	AUTO(call_table) struct call_table *owned = NULL;
	const struct call_table *table = profile_call_table(profile, &owned);
	AUTO_FREE uint8_t *functions = NEW_ARRAY(uint8_t, profile->functions.count);
	AUTO_FREE uint8_t *stacks = NEW_ARRAY(uint8_t, profile->stacks.count);
	uint32_t *sites = NEW_ARRAY(uint32_t, profile->stacks.count);

	for (uint32_t i = 0; i < profile->functions.count; i++)
		functions[i] = rank_of(profile, i);
	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.items[i].parent;

		if (parent != NO_INDEX) {
			stacks[i] = stacks[parent];
			sites[i] = sites[parent];
		}
		for (size_t at = table->starts.items[i]; at < table->starts.items[i + 1]; at++) {
			struct call call = table->calls.items[at];

			if (functions[call.function] < stacks[i])
				continue;
			stacks[i] = functions[call.function];
			sites[i] = call.frame;
		}
	}
	return sites;
}
