#include "core/query/counters/count_sheet.h"

#include "core/base/memory.h"
#include "core/metrics/set_file.h"
#include "core/query/describe.h"

static bool has_events_of(const struct counts *counts, const struct formula *formula)
{
	VECTOR_EACH(event, &formula->events) {
		if (!counts_find(counts, *event))
			return false;
	}
	return true;
}

static void drop_unasked_metrics(struct count_sheet *sheet)
{
	size_t kept = 0;

	VECTOR_EACH(metric, &sheet->set.metrics) {
		if (has_events_of(&sheet->whole, &metric->formula))
			sheet->set.metrics.items[kept++] = *metric;
		else
			formula_deinit(&metric->formula);
	}
	sheet->set.metrics.count = kept;
}

static void list_event(struct count_sheet *sheet, const char *name)
{
	if (name && sheet->events.strings.count < METRIC_EVENT_LIMIT)
		string_pool_intern(&sheet->events, name);
}

static void list_events(struct count_sheet *sheet)
{
	const json_t *known = json_object_get(sheet->set.fact, "events");

	for (size_t i = 0; i < json_array_size(known); i++) {
		if (json_get_bool(json_array_get(known, i), "chosen"))
			list_event(sheet, json_get_text(json_array_get(known, i), "name"));
	}
	VECTOR_EACH(metric, &sheet->set.metrics) {
		VECTOR_EACH(event, &metric->formula.events)
			list_event(sheet, *event);
	}
	VECTOR_EACH(sum, &sheet->whole.sums)
		list_event(sheet, sum->event);
}

static void find_seconds(struct count_sheet *sheet)
{
	const struct profile *profile = sheet->profile;

	sheet->seconds = NEW_ARRAY(double, profile->executions.count);
	for (uint32_t i = 0; i < profile->executions.count; i++) {
		sheet->seconds[i] = sheet->region ? NAN : counts_seconds(profile, i);
		if (sheet->execution == NO_INDEX || sheet->execution == i)
			sheet->whole_seconds += sheet->seconds[i];
	}
}

void count_sheet_init(struct count_sheet *sheet, const struct profile *profile, uint32_t execution,
		      const char *region)
{
	*sheet = (struct count_sheet){profile, execution, region};
	metric_set_of_profile(&sheet->set, profile);
	counts_add_run(&sheet->whole, profile, execution, region);
	if (execution == NO_INDEX && profile->executions.count > 1)
		sheet->executions = counts_by_execution(profile, region);
	if (sheet->set.is_assumed)
		drop_unasked_metrics(sheet);
	list_events(sheet);
	find_seconds(sheet);
}

void count_sheet_deinit(struct count_sheet *sheet)
{
	metric_set_deinit(&sheet->set);
	string_pool_deinit(&sheet->events);
	counts_deinit(&sheet->whole);
	counts_list_deinit(&sheet->executions);
	free(sheet->seconds);
}

struct outcome count_sheet_metric(const struct count_sheet *sheet,
				  const struct derived_metric *metric, struct outcome *used)
{
	return counts_evaluate(&sheet->whole, &metric->formula, sheet->whole_seconds, used);
}

double counts_event_value(const struct counts *counts, const char *event)
{
	const struct count_sum *sum = counts_find(counts, event);

	return sum ? sum->outcome.value : NAN;
}

void count_sheet_set_values(json_t *json, const struct count_sheet *sheet,
			    const struct counts *counts, double seconds)
{
	json_t *metrics = json_object();
	json_t *events = json_object();

	VECTOR_EACH(metric, &sheet->set.metrics)
		json_set_quantity(metrics, metric->name,
				  counts_evaluate(counts, &metric->formula, seconds, NULL).value);
	VECTOR_EACH(event, &sheet->events.strings) {
		AUTO_FREE char *key = text_to_utf8(event->bytes, event->size);

		json_set_quantity(events, key, counts_event_value(counts, event->bytes));
	}
	json_object_set_new(json, "metrics", metrics);
	json_object_set_new(json, "events", events);
}

struct counted_thread {
	uint32_t thread;
	double load;
	struct counts counts;
};

typedef VECTOR(struct counted_thread) thread_list;

static bool is_of_a_thread(const struct count_sheet *sheet, const struct event_count *row)
{
	return row->thread != NO_INDEX && event_count_is_of(row, sheet->profile, sheet->region) &&
	       (sheet->execution == NO_INDEX || row->execution == sheet->execution);
}

/* The event that tells best how busy a thread was. */
static const char *load_event(const struct count_sheet *sheet)
{
	static const char *const choices[] = {"task-clock", "cycles", "instructions"};

	for (size_t i = 0; i < ARRAY_LENGTH(choices); i++) {
		if (isfinite(counts_event_value(&sheet->whole, choices[i])))
			return choices[i];
	}
	return sheet->events.strings.count ? string_pool_get(&sheet->events, 0) : "";
}

static thread_list gather_threads(const struct count_sheet *sheet)
{
	AUTO(map) struct map places = {0};
	const char *load = load_event(sheet);
	thread_list threads = {0};

	VECTOR_EACH(row, &sheet->profile->event_counts) {
		if (!is_of_a_thread(sheet, row))
			continue;

		uint32_t place = group_number(&places, row->thread);

		if (place == threads.count)
			VECTOR_PUSH(&threads, (struct counted_thread){row->thread});
		counts_add(&threads.items[place].counts, sheet->profile, row);
	}
	VECTOR_EACH(thread, &threads)
		thread->load = fmax(counts_event_value(&thread->counts, load), -1);
	return threads;
}

static int compare_loads(const void *left, const void *right)
{
	const struct counted_thread *first = left;
	const struct counted_thread *second = right;

	return COMPARE(second->load, first->load) ?: COMPARE(first->thread, second->thread);
}

void count_sheet_set_threads(json_t *json, const struct count_sheet *sheet, size_t limit)
{
	const struct profile *profile = sheet->profile;
	AUTO_VECTOR thread_list threads = gather_threads(sheet);
	json_t *rows = json_array();

	VECTOR_SORT(&threads, compare_loads);
	for (size_t i = 0; i < threads.count && i < limit; i++) {
		const struct counted_thread *thread = &threads.items[i];
		uint32_t execution = profile->threads.items[thread->thread].execution;
		json_t *row = json_object();

		describe_thread(row, profile, thread->thread);
		count_sheet_set_values(row, sheet, &thread->counts, sheet->seconds[execution]);
		json_array_append_new(rows, row);
	}
	VECTOR_EACH(thread, &threads)
		counts_deinit(&thread->counts);
	json_set_integer(json, "thread_count", (int64_t)threads.count);
	json_object_set_new(json, "threads", rows);
}
