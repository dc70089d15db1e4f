#include "agent/analyses/counters/grouping.h"

void group_list_deinit(struct group_list *groups)
{
	VECTOR_EACH(group, groups)
		vector_deinit(&group->events);
	vector_deinit(groups);
}

static size_t count_missing(const struct count_group *group, const struct count_group *need)
{
	size_t missing = 0;

	VECTOR_EACH(event, &need->events)
		missing += !number_list_has(&group->events, *event);
	return missing;
}

static bool try_to_extend(struct count_group *group, const struct count_group *need,
			  struct group_judge judge)
{
	size_t count_before = group->events.count;

	VECTOR_EACH(event, &need->events) {
		if (!number_list_has(&group->events, *event))
			VECTOR_PUSH(&group->events, *event);
	}
	if (group->events.count == count_before || judge.fits(group, judge.context))
		return true;
	group->events.count = count_before;
	return false;
}

/* Where it adds the fewest events, or else in a new group. */
static bool place(const struct count_group *need, struct group_judge judge,
		  struct group_list *groups)
{
	struct count_group fresh = {.lanes = need->lanes};

	for (size_t missing = 0; missing <= need->events.count; missing++) {
		VECTOR_EACH(group, groups) {
			if (group->lanes == need->lanes && count_missing(group, need) == missing &&
			    try_to_extend(group, need, judge))
				return true;
		}
	}
	if (try_to_extend(&fresh, need, judge)) {
		VECTOR_PUSH(groups, fresh);
		return true;
	}
	vector_deinit(&fresh.events);
	return false;
}

static bool always_fits(const struct count_group *group, void *context)
{
	(void)group;
	(void)context;
	return true;
}

static void place_apart(const struct count_group *need, struct group_judge judge,
			struct group_list *groups)
{
	VECTOR_EACH(event, &need->events) {
		const struct count_group single = {{event, 1}, need->lanes};
		struct group_list own = {0};

		if (place(&single, judge, groups))
			continue;
		/* Another program has taken the counters since it was tried. It may yet get one. */
		place(&single, (struct group_judge){always_fits}, &own);
		VECTOR_PUSH(groups, own.items[0]);
		vector_deinit(&own);
	}
}

void groups_form(const struct group_list *needs, struct group_judge judge,
		 struct group_list *groups, struct number_list *split)
{
	VECTOR_EACH(need, needs) {
		if (need->events.count < 2 || place(need, judge, groups))
			continue;
		VECTOR_PUSH(split, (uint32_t)(need - needs->items));
	}
	/* These go last, as by then many are in some group anyway. */
	VECTOR_EACH(need, needs) {
		if (need->events.count == 1 ||
		    number_list_has(split, (uint32_t)(need - needs->items)))
			place_apart(need, judge, groups);
	}
}

static size_t count_room(const struct count_group *group, struct group_judge judge)
{
	struct count_group doubled = {.lanes = group->lanes};
	size_t room = 0;

	VECTOR_EACH(event, &group->events)
		VECTOR_PUSH(&doubled.events, *event);
	for (; room < group->events.count; room++) {
		VECTOR_PUSH(&doubled.events, group->events.items[room]);
		if (!judge.fits(&doubled, judge.context))
			break;
	}
	vector_deinit(&doubled.events);
	return room;
}

void groups_choose_followed(struct group_list *groups, struct group_judge judge)
{
	size_t hardware_count = 0;

	VECTOR_EACH(group, groups)
		hardware_count += group->lanes != 0;
	VECTOR_EACH(group, groups)
		group->followed = group->lanes && hardware_count == 1 ? count_room(group, judge)
								      : group->events.count;
}
