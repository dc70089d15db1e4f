#include "agent/recorder/event_accounting.h"

#include <inttypes.h>
#include <math.h>
#include <sys/param.h>

#include "core/profile/problem.h"
#include "core/profile/task_options.h"

/* Of an event's count, how much may be in no sample, or in spares, without a word. */
#define NOTABLE_SHORTFALL 0.1
#define NOTABLE_LOSS 0.01
#define NOTABLE_STAND_INS 0.25
#define NOTABLE_COUNT 20

/* A precise PMU marks nearly every sample as exact. Some accept the setting, and ignore it. */
#define EXACT_FROM 0.95

static const struct event_total *total_of(const struct execution_report *report, size_t event)
{
	return &report->totals[EVENT_NAMED + event];
}

/* The share of the time in which it had a counter. */
static double coverage_of(const struct sampling_plan *plan, const struct execution_report *report,
			  size_t event)
{
	const struct sampled_event *sampled = &plan->events.items[event];
	double whole_ns = (double)report->totals[EVENT_TASK_CLOCK].count;
	double share = (double)total_of(report, event)->running_ns / whole_ns;

	/* One that some cores lack stands still on those, which must not be made up for. */
	if (sampled->takes_each || sampled->lacks_cores || !(share < MULTIPLEXED_BELOW))
		return 1;
	return share;
}

static enum value_source source_of(double coverage)
{
	if (coverage == 0)
		return SOURCE_UNAVAILABLE;
	return coverage < 1 ? SOURCE_ESTIMATED : SOURCE_MEASURED;
}

uint32_t event_accounting_metric(const struct sampling_plan *plan, size_t event)
{
	return (uint32_t)(event + (event >= plan->events.clock_place));
}

void event_accounting_add_metrics(const struct accounting *accounting, size_t first, size_t end,
				  struct profile *profile)
{
	const struct sampling_plan *plan = accounting->plan;

	for (size_t i = first; i < end; i++) {
		double coverage = coverage_of(plan, &accounting->report, i);

		VECTOR_PUSH(&profile->metrics,
			    (struct metric){
				    .name = profile_intern(profile, plan->events.items[i].name),
				    .unit = profile_intern(profile, "count"),
				    .base = event_accounting_metric(plan, i),
				    .source = source_of(coverage),
				    .scale = coverage > 0 ? 1 / coverage : 1,
			    });
	}
}

static char *note_of(const struct sampled_event *event, double coverage)
{
	AUTO_FREE char *scaling =
		coverage < 1 ? text_format(SCALED_NOTE_FORMAT, 100 * coverage) : text_copy("");
	const char *modes = event->range == RANGE_USER ? "User mode only. " : "";

	if (coverage == 0)
		return text_copy(NO_COUNTER_NOTE);
	if (event->range == RANGE_KERNEL)
		modes = "Kernel mode only. ";

	AUTO_FREE char *note = text_format("%s%s%s", scaling, modes,
					   event->lacks_cores ? "Some kinds of core lack it." : "");

	return text_trim(note);
}

/* A meter may have the same count from /proc. That of both modes is the one to keep. */
static void set_counter(struct profile *profile, const struct event_count *count, bool is_whole)
{
	const struct counter counter = {count->execution, count->event, count->unit,
					count->source,	  count->note,	count->value};

	for (size_t row = profile->counters.count; row-- > 0;) {
		struct counter *other = &profile->counters.items[row];

		if (other->execution != counter.execution)
			break;
		if (other->name != counter.name)
			continue;
		if (is_whole || other->source == SOURCE_UNAVAILABLE)
			*other = counter;
		return;
	}
	VECTOR_PUSH(&profile->counters, counter);
}

static void set_event_count(struct profile *profile, const struct event_count *count)
{
	for (size_t row = profile->event_counts.count; row-- > 0;) {
		struct event_count *other = &profile->event_counts.items[row];

		if (other->execution != count->execution)
			break;
		if (other->event == count->event && other->thread == NO_INDEX && !other->region) {
			*other = *count;
			return;
		}
	}
	VECTOR_PUSH(&profile->event_counts, *count);
}

/* Some metrics set an event against it. */
static void repeat_task_clock(struct profile *profile, uint32_t execution)
{
	uint32_t name = profile_intern(profile, "task-clock");

	for (size_t row = profile->counters.count; row-- > 0;) {
		const struct counter *clock = &profile->counters.items[row];

		if (clock->name != name)
			continue;
		set_event_count(profile, &(struct event_count){
						 .execution = execution,
						 .event = name,
						 .thread = NO_INDEX,
						 .unit = clock->unit,
						 .source = clock->source,
						 .note = clock->note,
						 .value = clock->value,
						 .coverage = 1,
					 });
		return;
	}
}

void event_accounting_write_counts(const struct sampling_plan *plan,
				   const struct execution_report *report, struct profile *profile)
{
	for (size_t i = 0; i < plan->events.count; i++) {
		const struct sampled_event *event = &plan->events.items[i];
		double coverage = coverage_of(plan, report, i);
		double value = coverage > 0 ? (double)total_of(report, i)->count / coverage : 0;
		AUTO_FREE char *note = note_of(event, coverage);
		const struct event_count count = {
			.execution = report->index,
			.event = profile_intern(profile, event->name),
			/* Those that were never off their counters cover the same time. */
			.group = coverage < 1 ? (uint32_t)i + 1 : 0,
			.thread = NO_INDEX,
			.unit = profile_intern(profile, "count"),
			.source = source_of(coverage),
			.note = profile_intern(profile, note),
			.value = llround(value),
			.coverage = coverage,
		};

		set_event_count(profile, &count);
		set_counter(profile, &count, event->range == RANGE_ALL);
	}
	repeat_task_clock(profile, report->index);
}

static uint64_t shortfall_of(const struct accounting *accounting, size_t event)
{
	uint64_t counted = total_of(&accounting->report, event)->count;
	uint64_t sampled = (uint64_t)accounting->event_weights[event];

	return counted > sampled ? counted - sampled : 0;
}

/* Those for which no spare stands. */
static uint64_t lost_samples_of(const struct accounting *accounting, size_t event)
{
	const struct event_tally *tally = &accounting->tally.events[event];
	uint64_t lost = MAX(total_of(&accounting->report, event)->lost, tally->lost_samples);

	if (!accounting->plan->events.items[event].takes_each)
		return lost;
	return MIN(lost, shortfall_of(accounting, event));
}

uint64_t event_accounting_lost_samples(const struct accounting *accounting)
{
	uint64_t lost = 0;

	for (size_t i = 0; i < accounting->plan->events.count; i++)
		lost += lost_samples_of(accounting, i);
	return lost;
}

json_t *event_accounting_fact(const struct accounting *accounting)
{
	const struct sampled_events *events = &accounting->plan->events;
	json_t *fact = json_array();

	for (size_t i = 0; i < events->count; i++) {
		const struct event_tally *tally = &accounting->tally.events[i];
		json_t *json = json_object();

		json_set_text(json, "name", events->items[i].name);
		json_set_text(json, "range",
			      task_option_choice_name("range", events->items[i].range));
		json_set_bool(json, "takes_each", events->items[i].takes_each);
		json_set_bool(json, "exact",
			      events->items[i].takes_each ||
				      (double)tally->exact_samples >
					      EXACT_FROM * (double)tally->samples);
		json_set_bool(json, "lacks_cores", events->items[i].lacks_cores);
		json_set_quantity(json, "coverage",
				  coverage_of(accounting->plan, &accounting->report, i));
		json_set_integer(json, "counted", (int64_t)total_of(&accounting->report, i)->count);
		json_set_integer(json, "sampled", accounting->event_weights[i]);
		json_set_integer(json, "estimated", (int64_t)tally->stood_in);
		json_set_integer(json, "lost_samples", (int64_t)lost_samples_of(accounting, i));
		json_set_integer(json, "throttles", (int64_t)tally->throttles);
		json_array_append_new(fact, json);
	}
	return fact;
}

static const char *remedy_for_shortfall(const struct accounting *accounting, size_t event)
{
	const struct sampled_event *sampled = &accounting->plan->events.items[event];

	if (sampled->takes_each)
		return "They came faster than the buffers took them. Use frame pointers, sample "
		       "fewer events, or record as root, which gets larger buffers.";
	if (lost_samples_of(accounting, event) || accounting->tally.events[event].throttles)
		return "Samples were lost or held back. Lower the frequency, or sample fewer "
		       "events.";
	return "Record for longer, or raise the frequency: what a thread counts after its last "
	       "sample is in none.";
}

static void warn_of_event(const struct accounting *accounting, size_t event, json_t *warnings)
{
	const struct sampling_plan *plan = accounting->plan;
	const char *name = plan->events.items[event].name;
	uint64_t count = total_of(&accounting->report, event)->count;
	uint64_t shortfall = shortfall_of(accounting, event);
	double missing = (double)shortfall / (double)count;
	double stood_in = (double)accounting->tally.events[event].stood_in / (double)count;

	if (coverage_of(plan, &accounting->report, event) == 0)
		problem_add(warnings, "event-not-counted",
			    "Sample fewer events, or end what else uses the counters.",
			    "No hardware counter was free for %s", name);
	else if (shortfall >= NOTABLE_COUNT &&
		 missing > (lost_samples_of(accounting, event) ? NOTABLE_LOSS : NOTABLE_SHORTFALL))
		problem_add(warnings, "event-undersampled", remedy_for_shortfall(accounting, event),
			    "The samples of %s stand for only %.0f%% of the %" PRIu64
			    " that were counted, so its figures read too low",
			    name, floor(100 * (1 - missing)), count);
	else if (stood_in > NOTABLE_STAND_INS)
		problem_add(
			warnings, "event-flood",
			"Large figures hold. For exact small ones, use frame pointers, or record "
			"as root on a quiet machine.",
			"%.0f%% of the %s came too fast to be taken one by one, and were sampled "
			"one in %u",
			100 * fmin(stood_in, 1), name, plan->events.spare_period);
}

void event_accounting_warn(const struct accounting *accounting, json_t *warnings)
{
	for (size_t i = 0; i < accounting->plan->events.count; i++)
		warn_of_event(accounting, i, warnings);
}
