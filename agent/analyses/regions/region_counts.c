#include "agent/analyses/regions/region_counts.h"

#include <math.h>
#include <string.h>

#define CUT_NOTE "A call had no marker at one end, so it is as a look at the thread last found it."
#define BRIEF_NOTE "Its calls were too short, or too many, for any of them to be counted."
#define MACHINE_NOTE "It counts for a socket or a device, and never for a thread."
#define PARTLY_NOTE                                                                                \
	"Scaled up from %.2g%% of the region's running time, as not every marker paused."
#define USER_MODE_NOTE "In a region, user mode only."

/* Every region has these. */
static const struct {
	const char *name;
	int id;
} usual_events[] = {
	{"task-clock", PERF_COUNT_SW_TASK_CLOCK},
	{"page-faults", PERF_COUNT_SW_PAGE_FAULTS},
	{"minor-faults", PERF_COUNT_SW_PAGE_FAULTS_MIN},
	{"major-faults", PERF_COUNT_SW_PAGE_FAULTS_MAJ},
	{"context-switches", PERF_COUNT_SW_CONTEXT_SWITCHES},
};

struct row_writer {
	const struct region_sum *sum;
	const struct region_harvest *harvest;
	struct profile *profile;
};

static void add_row(struct row_writer writer, const char *event, const char *unit, uint32_t group,
		    struct count count)
{
	struct profile *profile = writer.profile;

	VECTOR_PUSH(&profile->event_counts, (struct event_count){
						    .execution = writer.harvest->execution,
						    .event = profile_intern(profile, event),
						    .group = group,
						    .thread = writer.sum->thread,
						    .region = writer.sum->name,
						    .unit = profile_intern(profile, unit),
						    .source = count.source,
						    .note = profile_intern(profile, count.note),
						    .value = llround(count.value),
						    .coverage = count.coverage,
					    });
}

static int64_t stamped_value(const struct region_sum *sum, int id)
{
	const int64_t *counts = sum->figures.counts;

	switch (id) {
	case PERF_COUNT_SW_PAGE_FAULTS:
		return counts[STAMP_MINOR_FAULTS] + counts[STAMP_MAJOR_FAULTS];
	case PERF_COUNT_SW_PAGE_FAULTS_MIN:
		return counts[STAMP_MINOR_FAULTS];
	case PERF_COUNT_SW_PAGE_FAULTS_MAJ:
		return counts[STAMP_MAJOR_FAULTS];
	case PERF_COUNT_SW_CONTEXT_SWITCHES:
		return counts[STAMP_VOLUNTARY_SWITCHES] + counts[STAMP_INVOLUNTARY_SWITCHES];
	default:
		return region_sum_running_ns(sum);
	}
}

static void add_stamped(struct row_writer writer, const char *name, const char *unit, int64_t value)
{
	struct count count = {SOURCE_MEASURED, (double)value, 1};

	if (writer.sum->figures.cut_calls)
		count = (struct count){SOURCE_ESTIMATED, (double)value, 1, CUT_NOTE};
	add_row(writer, name, unit, SOFTWARE_GROUP, count);
}

static void add_usual_events(struct row_writer writer)
{
	const struct count_plan *plan = writer.harvest->events->task;
	const int64_t *counts = writer.sum->figures.counts;

	for (size_t i = 0; i < ARRAY_LENGTH(usual_events); i++) {
		if (!plan || !count_plan_find(plan, usual_events[i].name))
			add_stamped(writer, usual_events[i].name,
				    usual_events[i].id == PERF_COUNT_SW_TASK_CLOCK ? "ns" : "count",
				    stamped_value(writer.sum, usual_events[i].id));
	}
	add_stamped(writer, "voluntary-switches", "count", counts[STAMP_VOLUNTARY_SWITCHES]);
	add_stamped(writer, "involuntary-switches", "count", counts[STAMP_INVOLUNTARY_SWITCHES]);
}

static void append_note(char **note, const char *more)
{
	if (more)
		text_replace(note, *note ? text_format("%s %s", *note, more) : text_copy(more));
}

/* From the time between readings to all of the region's. */
static struct count scale_up(const struct region_sum *sum, struct count count, char **note)
{
	double share = (double)sum->figures.covered_ns / (double)region_sum_running_ns(sum);

	append_note(note, count.note);
	if (count.source == SOURCE_UNAVAILABLE || !sum->figures.unread_edges)
		return count;
	share = share > 0 ? fmin(share, 1) : 1;

	AUTO_FREE char *partly = text_format(PARTLY_NOTE, fmin(99, 100 * share));

	append_note(note, partly);
	return (struct count){SOURCE_ESTIMATED, count.value / share, count.coverage * share};
}

static struct count read_count(struct row_writer writer, size_t slot, char **note)
{
	const struct region_events *events = writer.harvest->events;
	const struct counted_event *event = count_plan_event_of(events->task, slot);
	const struct region_sum *sum = writer.sum;
	int refusal = writer.harvest->refusals.items[slot];

	if (!sum->readings || !sum->readings[slot].is_open) {
		*note = refusal ? text_format("The program's account could not open it on its "
					      "threads: %s.",
					      strerror(refusal))
				: text_copy(BRIEF_NOTE);
		return (struct count){SOURCE_UNAVAILABLE};
	}

	struct count count = scale_up(sum, reading_count(sum->readings[slot]), note);

	append_note(note, events->task->slots.items[slot].note);
	if (event->lanes && named_event_range(&event->named, events->task->range) !=
				    named_event_range(&event->named, events->user_mode.range))
		append_note(note, USER_MODE_NOTE);
	return count;
}

static void add_slot(struct row_writer writer, size_t slot)
{
	const struct count_plan *plan = writer.harvest->events->task;
	const struct counted_event *event = count_plan_event_of(plan, slot);
	struct count count = {SOURCE_UNAVAILABLE, .note = event->lack ? event->lack : MACHINE_NOTE};
	AUTO_FREE char *note = NULL;

	if (region_event_is_stamped(event)) {
		add_stamped(writer, event->name, event->named.unit,
			    stamped_value(writer.sum, counted_event_software_id(event)));
		return;
	}
	if (region_event_needs_counter(event)) {
		count = read_count(writer, slot, &note);
		count.note = note;
	} else if (writer.sum->thread != NO_INDEX) {
		return;
	}
	add_row(writer, event->name, event->named.unit, plan->slots.items[slot].group, count);
}

void region_counts_add(const struct region_sum *sum, const struct region_harvest *harvest,
		       struct profile *profile)
{
	const struct row_writer writer = {sum, harvest, profile};

	for (size_t slot = 0; slot < region_events_task_slots(harvest->events); slot++)
		add_slot(writer, slot);
	add_usual_events(writer);
}
