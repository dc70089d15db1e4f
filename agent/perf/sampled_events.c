#include "agent/perf/sampled_events.h"

#include <errno.h>

#include "core/base/buffer.h"
#include "core/base/map.h"
#include "core/profile/problem.h"

#define COUNT_REMEDY "Count it in a counters analysis (--analysis counters)."

enum {
	/* At 3, Intel's CPUs leave an event one counter, which it would have to share. */
	USUAL_PRECISION = 2,
	FIRST_SPARE_PERIOD = 13,
};

struct chooser {
	struct sampled_events *events;
	const json_t *definitions;
	const struct event_venue *venue;
};

static void sampled_event_deinit(struct sampled_event *event)
{
	free(event->name);
	named_event_deinit(&event->named);
}
DEFINE_AUTO_DEINIT(sampled_event)

int sampled_event_try_open(struct perf_event_attr *attr)
{
	AUTO_FD int fd = perf_open(attr, 0, -1);

	return fd < 0 ? errno : 0;
}

struct perf_event_attr sampled_event_attr(const struct sampled_event *event,
					  const struct event_encoding *encoding,
					  uint64_t frequency_hz)
{
	struct perf_event_attr attr = named_event_attr(&event->named, encoding, event->range);

	/* With a period of 1, the kernel never throttles a software event. */
	attr.freq = !event->takes_each;
	attr.sample_period = event->takes_each ? 1 : frequency_hz;
	return attr;
}

static bool is_timer(const struct named_event *named)
{
	const struct perf_event_attr *attr = &named->encodings.items[0].attr;

	return attr->type == PERF_TYPE_SOFTWARE && attr->config <= PERF_COUNT_SW_TASK_CLOCK;
}

static struct error *check_pmu(const struct named_event *named, const struct event_venue *venue)
{
	const struct event_encoding *first = &named->encodings.items[0];

	if (first->pmu && (!named_event_is_hardware(named) || event_encoding_needs_slots(first)))
		return error_create(ERROR_UNSUPPORTED, COUNT_REMEDY,
				    "The event %s can be counted, but not sampled", named->name);
	if (first->pmu && !venue->abilities.has_cycles)
		return error_create(
			ERROR_UNSUPPORTED,
			"Try --analysis counters, or simulate the program with --simulate.",
			"This machine's hardware counters do not interrupt, so %s cannot "
			"be sampled",
			named->name);
	/* Some hand the stack of whoever wakes a thread to the events of that thread. */
	if (first->attr.type == PERF_TYPE_TRACEPOINT && named_event_is_of_kernel(named) &&
	    !venue->may_see_others)
		return error_create(ERROR_UNSUPPORTED, "Ask an admin. " COUNT_REMEDY,
				    "Samples of %s can show other accounts' processes",
				    named->name);
	return NULL;
}

/* In user mode alone, an event of the kernel would open and never strike. */
static struct error *choose_range(struct sampled_event *event, const struct event_venue *venue)
{
	const struct named_event *named = &event->named;

	event->range = named_event_range(named, event->is_of_kernel ? RANGE_ALL : venue->range);
	if (event->is_of_kernel && event->range == RANGE_USER)
		return error_create(ERROR_INVALID, "Leave out the u.",
				    "The event %s never happens in user mode", named->name);
	if (event->is_of_kernel && !venue->abilities.can_sample_kernel)
		return error_create(
			ERROR_UNSUPPORTED,
			"Record as root, or run `" ALLOW_KERNEL_SAMPLES_COMMAND
			"`. A wait analysis (--analysis wait) needs neither, and shows "
			"where threads leave the CPU.",
			"The event %s happens in the kernel, which this account may not "
			"sample",
			named->name);
	return NULL;
}

/* Lowers its precision until it opens. Returns the last errno, or 0. */
static int fit_precision(const struct sampled_event *event, struct event_encoding *encoding,
			 const struct event_venue *venue)
{
	if (!encoding->pmu)
		encoding->attr.precise_ip = 0;
	else if (!encoding->attr.precise_ip)
		encoding->attr.precise_ip = USUAL_PRECISION;
	for (;; encoding->attr.precise_ip--) {
		struct perf_event_attr attr =
			sampled_event_attr(event, encoding, venue->frequency_hz);

		attr.inherit = 1;
		attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME;

		int code = venue->try_open(&attr);

		if (code == 0 || encoding->attr.precise_ip == 0)
			return code;
	}
}

static struct error *keep_what_opens(struct sampled_event *event, const struct chooser *chooser)
{
	struct named_event *named = &event->named;
	size_t kept = 0;
	int code = 0;

	VECTOR_EACH(encoding, &named->encodings) {
		code = fit_precision(event, encoding, chooser->venue);
		if (code == 0)
			named->encodings.items[kept++] = *encoding;
	}
	if (kept == 0)
		return named_event_open_error(named, code);
	named->encodings.count = kept;
	event->lacks_cores =
		named_event_is_hardware(named) && kept < chooser->events->catalog.pmus.core_count;
	return NULL;
}

static struct error *prepare(const struct chooser *chooser, const json_t *definition,
			     struct sampled_event *event)
{
	const char *name = json_get_text(definition, "name");
	const char *encoding = json_get_text(definition, "encoding");
	struct named_event *named = &event->named;

	TRY(named_event_resolve(&chooser->events->catalog, encoding ? encoding : name, named));
	event->name = text_copy(encoding ? name : named->name);
	if (is_timer(named) && named->has_range)
		return error_create(ERROR_INVALID, "Choose the modes with --range.",
				    "The CPU timer takes no modifier, as in %s", named->name);
	if (is_timer(named))
		return NULL;
	/* The scheduler's statistics count nanoseconds, not occurrences. */
	event->takes_each = !named->encodings.items[0].pmu &&
			    !text_starts_with(named->name, "sched:sched_stat_");
	event->is_of_kernel = named_event_is_of_kernel(named);
	TRY(check_pmu(named, chooser->venue));
	TRY(choose_range(event, chooser->venue));
	return keep_what_opens(event, chooser);
}

static bool has_event(const struct sampled_events *events, const char *name)
{
	VECTOR_EACH(event, events) {
		if (text_equals(event->name, name))
			return true;
	}
	return false;
}

static struct error *add_event(const struct chooser *chooser, const json_t *definition)
{
	struct sampled_events *events = chooser->events;
	AUTO(sampled_event) struct sampled_event event = {0};

	TRY(prepare(chooser, definition, &event));
	if (is_timer(&event.named)) {
		if (json_get_bool(definition, "chosen") && events->clock_place > events->count)
			events->clock_place = events->count;
		events->has_timer = true;
	} else if (!has_event(events, event.name)) {
		VECTOR_PUSH(events, event);
		event = (struct sampled_event){0};
	}
	if (events->count > SAMPLED_EVENT_LIMIT)
		return error_create(ERROR_INVALID,
				    "Choose fewer, or count them in a counters analysis.",
				    "A task can sample at most %d events", SAMPLED_EVENT_LIMIT);
	return NULL;
}

static const json_t *definition_of(const struct chooser *chooser, const json_t *name)
{
	const json_t *definition;
	size_t index;

	json_array_foreach(json_object_get(chooser->definitions, "events"), index, definition) {
		if (json_equal(json_object_get(definition, "name"), name))
			return definition;
	}
	return NULL;
}

static void drop_from(struct sampled_events *events, size_t count)
{
	while (events->count > count)
		sampled_event_deinit(&events->items[--events->count]);
}

/* All of its events, or none. */
static struct error *add_metric(const struct chooser *chooser, const json_t *metric)
{
	size_t count_before = chooser->events->count;
	struct error *error = NULL;
	const json_t *name;
	size_t index;

	json_array_foreach(json_object_get(metric, "events"), index, name) {
		if (!error)
			error = add_event(chooser, definition_of(chooser, name));
	}
	if (error)
		drop_from(chooser->events, count_before);
	return error;
}

static struct error *add_metrics(const struct chooser *chooser, json_t *warnings)
{
	AUTO(error) struct error *lack = NULL;
	AUTO(buffer) struct buffer left_out = {0};
	const json_t *metric;
	size_t index;

	json_array_foreach(json_object_get(chooser->definitions, "metrics"), index, metric) {
		AUTO(error) struct error *error = add_metric(chooser, metric);

		if (!error)
			continue;
		if (error->kind != ERROR_UNSUPPORTED)
			return TAKE(error);
		buffer_format(&left_out, "%s%s", lack ? ", " : "", json_get_text(metric, "name"));
		if (!lack)
			lack = TAKE(error);
	}
	if (lack && chooser->events->count == 0)
		return TAKE(lack);
	if (lack)
		problem_add(warnings, "metrics-not-sampled", lack->remedy,
			    "These metrics were left out: %s. %s", buffer_text(&left_out),
			    lack->message);
	return NULL;
}

struct error *sampled_events_choose(struct sampled_events *events, const json_t *definitions,
				    const struct event_venue *venue, json_t *warnings)
{
	const struct chooser chooser = {events, definitions, venue};
	const json_t *definition;
	size_t index;

	event_catalog_init(&events->catalog, venue->pmu_directory);
	events->spare_period = FIRST_SPARE_PERIOD;
	events->clock_place = SIZE_MAX;
	json_array_foreach(json_object_get(definitions, "events"), index, definition) {
		if (json_get_bool(definition, "chosen"))
			TRY(error_with_field(add_event(&chooser, definition), "event"));
	}
	TRY(error_with_field(add_metrics(&chooser, warnings), "metrics"));
	if (events->clock_place > events->count)
		events->clock_place = events->count;
	return NULL;
}

void sampled_events_deinit(struct sampled_events *events)
{
	drop_from(events, 0);
	vector_deinit(events);
	event_catalog_deinit(&events->catalog);
}

bool sampled_events_need_counters(const struct sampled_events *events)
{
	VECTOR_EACH(event, events) {
		if (named_event_is_hardware(&event->named))
			return true;
	}
	return false;
}

uint32_t sampled_events_first_taken_each(const struct sampled_events *events)
{
	for (uint32_t i = 0; i < events->count; i++) {
		if (events->items[i].takes_each)
			return i;
	}
	return NO_INDEX;
}
