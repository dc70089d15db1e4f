/* Which events share a group. A PMU counts a group all at once, and its groups take turns. */
#pragma once

#include "core/base/number_list.h"

struct count_group {
	struct number_list events; /* the first leads */
	uint32_t lanes;		   /* a bit for each type of core that counts it; 0 for software */
	size_t followed;	   /* so many of the first are also counted for each thread */
	size_t first_slot;	   /* see count_plan.h */
};

struct group_list {
	struct count_group *items;
	size_t count;
	size_t capacity;
};

void group_list_deinit(struct group_list *groups);
DEFINE_AUTO_DEINIT(group_list)

struct group_judge {
	/* Whether the PMUs can count all of it at once. An event may be in it twice. */
	bool (*fits)(const struct count_group *group, void *context);
	void *context;
};

/*
 * Appends groups such that one has all the events of each need, and there are few. Each event must
 * fit alone. A need that does not fit is taken apart, and its index is added to `split`.
 */
void groups_form(const struct group_list *needs, struct group_judge judge,
		 struct group_list *groups, struct number_list *split);

/* A thread's own counters come on top of the target's. They must not make exact totals estimates.
 */
void groups_choose_followed(struct group_list *groups, struct group_judge judge);
