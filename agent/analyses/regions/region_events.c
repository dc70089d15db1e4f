#include "agent/analyses/regions/region_events.h"

#include "agent/analyses/counters/trial.h"
#include "agent/process/cpu_identity.h"
#include "core/metrics/definitions.h"

#define STALL_EVENT "stalled-cycles-memory"

static bool add_event(struct count_plan *plan, const char *name, const char *encoding)
{
	error_destroy(count_plan_add_event(plan, name, encoding));

	struct counted_event *event = &VECTOR_LAST(&plan->events);

	if (event->lanes && !event->lack)
		return true;
	free(event->name);
	free(event->lack);
	named_event_deinit(&event->named);
	plan->events.count--;
	return false;
}

/* The CPU's metric set knows its number. */
static bool add_stall_event(struct count_plan *plan)
{
	AUTO(text_list) struct text_list cpu = {0};
	AUTO(text_list) struct text_list names = {0};
	AUTO_JSON json_t *defined = NULL;

	cpu_identity_read(CPU_INFO_PATH, &cpu);
	text_list_add(&names, STALL_EVENT);
	error_destroy(
		metrics_define(&(struct metric_request){.cpu = &cpu, .events = &names}, &defined));

	const json_t *event = json_array_get(json_object_get(defined, "events"), 0);

	return add_event(plan, STALL_EVENT, json_get_text(event, "encoding"));
}

static const char *find_stall_events(struct region_events *events, const char *directory)
{
	struct count_plan *plan = &events->stalls;
	const struct job job = {&(struct task_spec){.range = RANGE_USER},
				.access = &(struct process_access){0}};
	AUTO(error) struct error *error = count_plan_init(plan, &job, directory);

	if (error)
		return "The program's account may not use perf events.";
	if (!plan->lanes.count || !add_event(plan, "cycles", NULL))
		return NO_PMU_REASON ".";
	if (add_stall_event(plan))
		return NULL;
	return "No event is known for this CPU that counts the cycles stalled on memory.";
}

static void plan_stalls(struct region_events *events, const char *directory)
{
	struct count_plan *plan = &events->stalls;

	events->stall_lack = text_copy(find_stall_events(events, directory));
	if (events->stall_lack)
		return;
	events->stall_group.lanes = plan->events.items[STALL_CYCLES].lanes &
				    plan->events.items[STALL_STALLED_CYCLES].lanes;
	for (uint32_t slot = 0; slot < STALL_SLOT_COUNT; slot++) {
		VECTOR_PUSH(&events->stall_group.events, slot);
		VECTOR_PUSH(&plan->slots, (struct count_slot){slot});
	}
}

void region_events_prepare(struct region_events *events, const char *directory)
{
	if (events->is_ready)
		return;
	events->is_ready = true;
	plan_stalls(events, directory);
	if (!events->task)
		return;
	/* A pause runs thousands of the kernel's instructions, which would drown a short region's.
	 */
	events->user_mode = *events->task;
	if (events->user_mode.range == RANGE_ALL)
		events->user_mode.range = RANGE_USER;
}

void region_events_deinit(struct region_events *events)
{
	if (events->is_ready)
		count_plan_deinit(&events->stalls);
	vector_deinit(&events->stall_group.events);
	free(events->stall_lack);
}

bool region_event_is_stamped(const struct counted_event *event)
{
	switch (counted_event_software_id(event)) {
	case PERF_COUNT_SW_TASK_CLOCK:
	case PERF_COUNT_SW_CPU_CLOCK:
		return true;
	case PERF_COUNT_SW_PAGE_FAULTS:
	case PERF_COUNT_SW_PAGE_FAULTS_MIN:
	case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
	case PERF_COUNT_SW_CONTEXT_SWITCHES:
		return !event->named.has_range;
	default:
		return false;
	}
}

bool region_event_needs_counter(const struct counted_event *event)
{
	return !event->lack && !region_event_is_stamped(event) &&
	       !counted_event_is_of_machine(event);
}

bool region_events_want_pauses(const struct region_events *events)
{
	if (!events->task)
		return false;
	/* Waking a thread from a pause would itself move it to another CPU. */
	VECTOR_EACH(event, &events->task->events) {
		if (region_event_needs_counter(event) &&
		    counted_event_software_id(event) != PERF_COUNT_SW_CPU_MIGRATIONS)
			return true;
	}
	return false;
}
