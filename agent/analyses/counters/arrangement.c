/* A plan's groups and slots, from its events and metrics. */
#include "agent/analyses/counters/count_plan.h"
#include "core/base/buffer.h"
#include "core/profile/problem.h"

/* Its hardware events, on the types of core that have them all. It is empty if any event lacks. */
static struct count_group need_of_metric(const struct count_plan *plan, const json_t *metric)
{
	const json_t *names = json_object_get(metric, "events");
	struct count_group need = {.lanes = UINT32_MAX};

	for (size_t i = 0; i < json_array_size(names); i++) {
		const struct counted_event *event =
			count_plan_find(plan, json_string_value(json_array_get(names, i)));

		if (!event || event->lack) {
			need.lanes = 0;
		} else if (event->lanes) {
			need.lanes &= event->lanes;
			VECTOR_PUSH(&need.events, (uint32_t)(event - plan->events.items));
		}
	}
	if (!need.lanes)
		need.events.count = 0;
	return need;
}

/* The first are in step with the metrics. Then each event has one, on all of its types of core. */
static void list_needs(const struct count_plan *plan, struct group_list *needs)
{
	const json_t *metrics = json_object_get(plan->metrics, "metrics");

	for (size_t i = 0; i < json_array_size(metrics); i++)
		VECTOR_PUSH(needs, need_of_metric(plan, json_array_get(metrics, i)));
	for (uint32_t i = 0; i < plan->events.count; i++) {
		if (!plan->events.items[i].lanes)
			continue;
		VECTOR_PUSH(needs, (struct count_group){.lanes = plan->events.items[i].lanes});
		VECTOR_PUSH(&VECTOR_LAST(needs).events, i);
	}
}

static void warn_of_splits(const struct count_plan *plan, const struct number_list *split,
			   json_t *warnings)
{
	const json_t *metrics = json_object_get(plan->metrics, "metrics");
	AUTO(buffer) struct buffer names = {0};

	VECTOR_EACH(index, split)
		buffer_format(&names, "%s%s", names.size ? ", " : "",
			      json_get_text(json_array_get(metrics, *index), "name"));
	if (names.size)
		problem_add(
			warnings, "group-split",
			"End other profilers. If the NMI watchdog holds a counter, `sudo sysctl "
			"kernel.nmi_watchdog=0` frees it.",
			"Too few counters were free to count the events of %s together, so they "
			"were counted in turns",
			names.bytes);
}

static void describe_range(const struct count_plan *plan, const struct counted_event *event,
			   struct buffer *note)
{
	enum sampling_range range = named_event_range(&event->named, plan->range);
	int id = counted_event_software_id(event);

	if (id == PERF_COUNT_SW_TASK_CLOCK && plan->is_of_whole_cpus)
		buffer_append_text(note, "The CPUs' busy time, from /proc/stat. ");
	if (range == RANGE_ALL)
		return;
	if (id == PERF_COUNT_SW_TASK_CLOCK || id == PERF_COUNT_SW_CPU_CLOCK)
		buffer_append_text(note, "A clock runs in both user and kernel mode. ");
	else
		buffer_format(note, "%s mode only. ", range == RANGE_USER ? "User" : "Kernel");
}

static char *describe_slot(const struct count_plan *plan, const struct count_group *group,
			   const struct counted_event *event)
{
	AUTO(buffer) struct buffer note = {0};

	describe_range(plan, event, &note);
	for (size_t lane = 0; group->lanes && lane < plan->lanes.count; lane++) {
		if (!(group->lanes & 1U << lane))
			buffer_format(&note, "It leaves out the time on %s cores. ",
				      plan->lanes.items[lane]->name);
	}
	return note.size ? text_trim(note.bytes) : NULL;
}

static void add_slots(struct count_plan *plan, uint32_t group_index)
{
	struct count_group *group = &plan->groups.items[group_index];

	group->first_slot = plan->slots.count;
	VECTOR_EACH(index, &group->events) {
		struct counted_event *event = &plan->events.items[*index];

		if (!event->slot && group->lanes == event->lanes)
			event->slot = plan->slots.count;
		VECTOR_PUSH(&plan->slots, (struct count_slot){*index, group_index,
							      describe_slot(plan, group, event)});
	}
}

void count_plan_arrange(struct count_plan *plan, struct group_judge judge, json_t *warnings)
{
	AUTO(group_list) struct group_list needs = {0};
	AUTO_VECTOR struct number_list split = {0};

	VECTOR_PUSH(&plan->groups, (struct count_group){0});
	for (uint32_t i = 0; i < plan->events.count; i++) {
		if (!plan->events.items[i].lanes)
			VECTOR_PUSH(&plan->groups.items[SOFTWARE_GROUP].events, i);
	}
	list_needs(plan, &needs);
	groups_form(&needs, judge, &plan->groups, &split);
	groups_choose_followed(&plan->groups, judge);
	warn_of_splits(plan, &split, warnings);
	for (uint32_t i = 0; i < plan->groups.count; i++)
		add_slots(plan, i);
}
