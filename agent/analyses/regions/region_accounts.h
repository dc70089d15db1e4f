/*
 * One execution's accounts. There is one for each thread and each way in which its regions nested,
 * and it gets the time in which exactly those were open. No name is twice in one chain of accounts.
 */
#pragma once

#include "agent/analyses/regions/marker_log.h"
#include "core/profile/profile.h"

#define OTHER_REGIONS_NAME "[other regions]"
#define UNNAMED_REGION_NAME "[unnamed]"

enum {
	REGION_NAME_LIMIT = 1000,
	REGION_NESTING_LIMIT = 64, /* of different names */
	REGION_ACCOUNT_LIMIT = 100000,
};

struct region_account {
	uint32_t thread; /* as the books number them; NO_INDEX for those that share accounts */
	uint32_t parent; /* an earlier account, or NO_INDEX */
	uint32_t name;
};

struct region_figures {
	/* Of the account's own region. */
	int64_t calls;
	int64_t recursive_calls;
	int64_t cut_calls;
	int64_t unread_edges;  /* at which its thread's counters were not read */
	uint32_t readings_end; /* of its part of a region_counters' readings; 0 if it has none */

	/* Of every region in its chain. */
	int64_t wall_ns;
	int64_t running_ns;
	int64_t delayed_ns;	       /* waiting for a CPU */
	int64_t seen_ns[REASON_COUNT]; /* what looks at the blocked thread stand for */
	int64_t blocked_stretches;     /* between two markers, in which it may have blocked */
	int64_t covered_ns;	       /* running time between two readings of the counters */
	int64_t counts[STAMP_COUNT];
};

struct region_figure_list {
	struct region_figures *items;
	size_t count;
	size_t capacity;
};

/* What the accounts could not keep as it was marked, since the start of the recording. */
struct account_losses {
	uint64_t renamed_calls; /* past the limit on names */
	uint64_t cut_name_calls;
	uint64_t too_deep_calls;
	uint64_t unbooked_calls; /* past the limit on accounts */
};

/* All zeros is empty. */
struct region_accounts {
	struct string_pool spellings; /* as the program gave them */
	VECTOR(uint32_t) name_by_spelling;
	struct string_pool names;
	VECTOR(struct region_account) all;
	struct region_figure_list figures; /* in step with `all` */
	struct map by_caller;
	struct account_losses losses;
};

/* A call that is open. */
struct region_call {
	uint32_t account; /* that gets the time; that of its caller if this one recurses or is lost
			   */
	uint32_t callee;  /* that gets the call, or NO_INDEX */
	bool is_recursive;
	bool is_cut;
};

/* For a begin while `caller` gets the thread's time. That may be NO_INDEX. */
struct region_call region_accounts_call(struct region_accounts *accounts, uint32_t thread,
					uint32_t caller, const struct marker *begin);

/* Whether threads that are new had better share accounts. */
static inline bool region_accounts_are_crowded(const struct region_accounts *accounts)
{
	return accounts->all.count >= REGION_ACCOUNT_LIMIT / 2;
}

/* Leaves it empty, but for its losses. */
void region_accounts_deinit(struct region_accounts *accounts);
