#include "tests/unit/count_sketch.h"

#include <string.h>

#include "core/base/name_list.h"
#include "core/metrics/counts.h"
#include "core/metrics/definitions.h"
#include "core/query/weighing.h"

struct profile *counted_sketch(const char *categories)
{
	struct profile *profile = profile_create();
	AUTO(text_list) struct text_list names = {0};
	json_t *fact = NULL;

	name_list_parse(categories, &names);
	assert_succeeds(metrics_define(&(struct metric_request){.metrics = &names}, &fact));
	json_object_set_new(profile->facts, "metrics", fact);
	sketch_set_fact(profile, "task", "{'analysis': 'counters'}");
	return profile;
}

struct profile *simulated_sketch(void)
{
	struct profile *profile = counted_sketch("overview cache branches os");
	AUTO(text_list) struct text_list events = {0};

	name_list_parse("instructions L1-dcache-loads L1-dcache-load-misses branches branch-misses",
			&events);
	VECTOR_EACH(event, &events) {
		sketch_add_metric(profile, *event, "count", (uint32_t)profile->metrics.count, 1);
		VECTOR_LAST(&profile->metrics).source = SOURCE_SIMULATED;
	}
	sketch_set_fact(profile, "task", "{'analysis': 'counters', 'simulate': true}");
	sketch_set_fact(profile, "recording", "{'simulated': true}");
	return profile;
}

/* Cuts "name=value" short after its name, and returns the value's text. */
static const char *split_item(char *item)
{
	strsep(&item, "=");
	assert_non_null(item);
	return item;
}

void sketch_count_like(struct profile *profile, struct event_count like, const char *counts)
{
	AUTO(text_list) struct text_list items = {0};

	name_list_parse(counts, &items);
	VECTOR_EACH(item, &items) {
		const char *value = split_item(*item);
		struct event_count row = like;

		row.execution = (uint32_t)profile->executions.count - 1;
		row.event = profile_intern(profile, *item);
		row.unit =
			profile_intern(profile, text_equals(*item, "task-clock") ? "ns" : "count");
		row.value = (int64_t)strtod(value, NULL);
		if (text_equals(value, "-")) {
			row.source = SOURCE_UNAVAILABLE;
			row.note = profile_intern(profile, "This machine has no such counter");
		}
		VECTOR_PUSH(&profile->event_counts, row);
		if (row.thread == NO_INDEX && !row.region && !row.group)
			VECTOR_PUSH(&profile->counters,
				    (struct counter){row.execution, row.event, row.unit, row.source,
						     row.note, row.value});
	}
}

void sketch_execution(struct profile *profile, double seconds, const char *counts)
{
	VECTOR_PUSH(&profile->executions,
		    (struct execution){(int64_t)(seconds * 1e9), .ending = ENDING_EXITED});
	sketch_count_like(profile,
			  (struct event_count){.thread = NO_INDEX,
					       .source = profile_is_simulated(profile)
								 ? SOURCE_SIMULATED
								 : SOURCE_MEASURED,
					       .coverage = 1},
			  counts);
}

void sketch_simulate(struct profile *profile, const char *stack, const char *counts)
{
	AUTO(text_list) struct text_list items = {0};

	name_list_parse(counts, &items);
	VECTOR_EACH(item, &items) {
		const char *value = split_item(*item);

		sketch_add(profile, stack, 1);
		VECTOR_LAST(&profile->samples).metric = metric_find(profile, *item);
		VECTOR_LAST(&profile->samples).weight = (int64_t)strtod(value, NULL);
	}
}
