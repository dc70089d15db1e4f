#include "agent/analyses/regions/region_accounts.h"

#define ROOT_BIT (1U << 31)

static uint32_t add_name(struct region_accounts *accounts, const struct marker *begin)
{
	AUTO_FREE char *valid = text_to_utf8(begin->name, begin->name_size);

	text_cut(valid, PERFBOARD_NAME_BYTES - 1);

	AUTO_FREE char *trimmed = text_as_seen(valid);
	AUTO_FREE char *printable = text_printable(trimmed);

	return string_pool_intern(&accounts->names, *printable ? printable : UNNAMED_REGION_NAME);
}

static uint32_t name_of(struct region_accounts *accounts, const struct marker *begin)
{
	uint32_t spelling = string_pool_find(&accounts->spellings, begin->name, begin->name_size);

	accounts->losses.cut_name_calls += begin->name_size == PERFBOARD_NAME_BYTES;
	if (spelling != NO_INDEX)
		return accounts->name_by_spelling.items[spelling];
	if (accounts->name_by_spelling.count >= REGION_NAME_LIMIT) {
		accounts->losses.renamed_calls++;
		return string_pool_intern(&accounts->names, OTHER_REGIONS_NAME);
	}
	string_pool_intern_bytes(&accounts->spellings, begin->name, begin->name_size);
	VECTOR_PUSH(&accounts->name_by_spelling, add_name(accounts, begin));
	return VECTOR_LAST(&accounts->name_by_spelling);
}

/* The account of that name in the caller's chain, else a new one, else NO_INDEX. */
static uint32_t find_or_add(struct region_accounts *accounts, struct region_account wanted)
{
	size_t nesting = 0;

	for (uint32_t i = wanted.parent; i != NO_INDEX; i = accounts->all.items[i].parent) {
		if (accounts->all.items[i].name == wanted.name)
			return i;
		nesting++;
	}
	if (nesting >= REGION_NESTING_LIMIT) {
		accounts->losses.too_deep_calls++;
		return NO_INDEX;
	}
	if (accounts->all.count >= REGION_ACCOUNT_LIMIT) {
		accounts->losses.unbooked_calls++;
		return NO_INDEX;
	}
	VECTOR_PUSH(&accounts->figures, (struct region_figures){0});
	return (uint32_t)VECTOR_PUSH(&accounts->all, wanted);
}

struct region_call region_accounts_call(struct region_accounts *accounts, uint32_t thread,
					uint32_t caller, const struct marker *begin)
{
	const struct region_account wanted = {thread, caller, name_of(accounts, begin)};
	uint64_t key = map_pair_key(caller == NO_INDEX ? thread | ROOT_BIT : caller, wanted.name);
	uint32_t callee = map_get(&accounts->by_caller, key);

	if (callee == NO_INDEX)
		callee = find_or_add(accounts, wanted);
	if (callee == NO_INDEX)
		return (struct region_call){caller, NO_INDEX};
	if (caller != NO_INDEX && callee <= caller)
		return (struct region_call){caller, callee, .is_recursive = true};
	map_put(&accounts->by_caller, key, callee);
	return (struct region_call){callee, callee};
}

void region_accounts_deinit(struct region_accounts *accounts)
{
	string_pool_deinit(&accounts->spellings);
	vector_deinit(&accounts->name_by_spelling);
	string_pool_deinit(&accounts->names);
	vector_deinit(&accounts->all);
	vector_deinit(&accounts->figures);
	map_deinit(&accounts->by_caller);
	*accounts = (struct region_accounts){.losses = accounts->losses};
}
