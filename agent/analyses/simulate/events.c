#include "agent/analyses/simulate/events.h"

#include <string.h>

#include "agent/perf/generic_events.h"

#define OF(cost) (1U << COST_##cost)
#define NO_CACHE (-1)

#define LOADS_NOTE "An instruction that changes memory in place counts as a load only."
#define REACH_NOTE "Every miss of L1 counts, as no level in between is modelled."
#define BRANCHES_NOTE                                                                              \
	"Conditional and indirect ones, without direct jumps, direct calls and returns."
#define GUESS_NOTE "Valgrind's predictor is simpler than a real one, and so guesses worse."

const struct simulated_event simulated_events[SIMULATED_EVENT_COUNT] = {
	{"instructions", OF(INSTRUCTIONS), NO_CACHE, "User mode only."},
	{"L1-dcache-loads", OF(LOADS), NO_CACHE, LOADS_NOTE},
	{"L1-dcache-load-misses", OF(LOAD_MISSES), CACHE_DATA},
	{"L1-dcache-stores", OF(STORES), NO_CACHE, LOADS_NOTE},
	{"L1-dcache-store-misses", OF(STORE_MISSES), CACHE_DATA},
	{"L1-icache-load-misses", OF(INSTRUCTION_MISSES), CACHE_INSTRUCTIONS},
	{"LLC-loads", OF(LOAD_MISSES), NO_CACHE, REACH_NOTE},
	{"LLC-load-misses", OF(LOAD_LAST_MISSES), CACHE_LAST},
	{"LLC-stores", OF(STORE_MISSES), NO_CACHE, REACH_NOTE},
	{"LLC-store-misses", OF(STORE_LAST_MISSES), CACHE_LAST},
	{"cache-references", OF(INSTRUCTION_MISSES) | OF(LOAD_MISSES) | OF(STORE_MISSES), NO_CACHE,
	 REACH_NOTE},
	{"cache-misses", OF(INSTRUCTION_LAST_MISSES) | OF(LOAD_LAST_MISSES) | OF(STORE_LAST_MISSES),
	 CACHE_LAST},
	{"branches", OF(CONDITIONALS) | OF(INDIRECTS), NO_CACHE, BRANCHES_NOTE},
	{"branch-misses", OF(CONDITIONAL_MISSES) | OF(INDIRECT_MISSES), NO_CACHE, GUESS_NOTE},
};

int64_t simulated_event_value(const struct simulated_event *event, const struct costs *costs)
{
	int64_t value = 0;

	for (unsigned rest = event->costs; rest; rest &= rest - 1)
		value += costs->of[__builtin_ctz(rest)];
	return value;
}

char *simulated_event_note(const struct simulated_event *event, const struct geometry *geometry)
{
	if (event->cache == NO_CACHE)
		return text_copy(event->note);

	AUTO_FREE char *cache = modelled_cache_describe(&geometry->caches[event->cache]);

	return text_format("In a cache of %s, without prefetching.", cache);
}

const struct simulated_event *simulated_event_find(const char *name)
{
	/* All that is simulated is in user mode. */
	AUTO_FREE char *plain =
		text_format("%.*s", (int)strlen(name) - 2 * text_ends_with(name, ":u"), name);
	AUTO_FREE char *usual = generic_event_find(plain, &(struct generic_event){0});

	for (size_t i = 0; i < SIMULATED_EVENT_COUNT; i++) {
		if (text_equals(simulated_events[i].name, usual))
			return &simulated_events[i];
	}
	return NULL;
}

const char *unsimulated_event_reason(const char *name)
{
	if (strcasestr(name, "cycles") || strcasestr(name, "clock"))
		return "A simulation does not model time.";
	if (strcasestr(name, "tlb"))
		return "A simulation does not model the TLB.";
	if (strcasestr(name, "l2"))
		return "A simulation models only the first and the last level of cache.";
	return "A simulation models only instructions, caches and branches.";
}

const struct simulated_event *simulated_metric_subject(const json_t *metric)
{
	const json_t *names = json_object_get(metric, "events");
	const struct simulated_event *subject = NULL;

	for (size_t i = 0; i < json_array_size(names); i++) {
		const struct simulated_event *event =
			simulated_event_find(json_string_value(json_array_get(names, i)));

		if (!event)
			return NULL;
		if (!subject || text_ends_with(event->name, "-misses"))
			subject = event;
	}
	return subject;
}

/* NULL if the task names nothing that is simulated. */
static const struct simulated_event *first_asked_for(const struct task_spec *spec,
						     const json_t *metrics)
{
	const json_t *chosen = spec->metrics.count ? json_object_get(metrics, "metrics") : NULL;
	const struct simulated_event *first = NULL;

	VECTOR_EACH(name, &spec->events) {
		if (simulated_event_find(*name))
			return simulated_event_find(*name);
	}
	for (size_t i = 0; i < json_array_size(chosen); i++) {
		const struct simulated_event *subject =
			simulated_metric_subject(json_array_get(chosen, i));

		if (subject && text_ends_with(subject->name, "-misses"))
			return subject;
		first = first ? first : subject;
	}
	return first;
}

static struct error *not_simulated(const char *name)
{
	struct error *error =
		error_create(ERROR_INVALID, NULL, "The event \"%.80s\" cannot be simulated", name);
	AUTO(buffer) struct buffer names = {0};

	for (size_t i = 0; i < SIMULATED_EVENT_COUNT; i++)
		buffer_format(&names, "%s%s", i ? ", " : "", simulated_events[i].name);
	return error_with_remedy(error, "%s Run without simulation, or choose from: %s.",
				 unsimulated_event_reason(name), buffer_text(&names));
}

static bool is_generic(const char *name)
{
	AUTO_FREE char *usual = generic_event_find(name, &(struct generic_event){0});

	return usual;
}

struct error *simulated_events_check(const struct task_spec *spec, const json_t *metrics)
{
	bool has_any = first_asked_for(spec, metrics);

	/* Among other counts, a known event is shown as unavailable. */
	VECTOR_EACH(name, &spec->events) {
		bool may_lack = has_any && spec->analysis == ANALYSIS_COUNTERS && is_generic(*name);

		if (!simulated_event_find(*name) && !may_lack)
			return error_with_field(not_simulated(*name), "event");
	}
	if (has_any || !spec->metrics.count)
		return NULL;
	return error_with_field(error_create(ERROR_INVALID,
					     "Choose the categories cache or branches, or run "
					     "without simulation.",
					     "None of the chosen metrics can be simulated"),
				"metrics");
}

const struct simulated_event *simulated_event_foremost(const struct task_spec *spec,
						       const json_t *metrics)
{
	const struct simulated_event *first = first_asked_for(spec, metrics);

	return first ? first : &simulated_events[0];
}
