#include "agent/perf/generic_events.h"

#include <linux/perf_event.h>
#include <string.h>

#define HARDWARE(name)                                                                             \
	{                                                                                          \
		PERF_TYPE_HARDWARE, PERF_COUNT_HW_##name                                           \
	}
#define SOFTWARE(name)                                                                             \
	{                                                                                          \
		PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##name                                           \
	}

enum {
	SPELLING_LIMIT = 4,
	OPERATION_SHIFT = 8,
	RESULT_SHIFT = 16,
	LOADS = 1 << PERF_COUNT_HW_CACHE_OP_READ,
	STORES = 1 << PERF_COUNT_HW_CACHE_OP_WRITE,
	PREFETCHES = 1 << PERF_COUNT_HW_CACHE_OP_PREFETCH,
};

static const struct {
	struct generic_event event;
	const char *name;
	const char *alias;
} plain_events[] = {
	{HARDWARE(CPU_CYCLES), "cycles", "cpu-cycles"},
	{HARDWARE(INSTRUCTIONS), "instructions"},
	{HARDWARE(CACHE_REFERENCES), "cache-references"},
	{HARDWARE(CACHE_MISSES), "cache-misses"},
	{HARDWARE(BRANCH_INSTRUCTIONS), "branches", "branch-instructions"},
	{HARDWARE(BRANCH_MISSES), "branch-misses"},
	{HARDWARE(BUS_CYCLES), "bus-cycles"},
	{HARDWARE(STALLED_CYCLES_FRONTEND), "stalled-cycles-frontend", "idle-cycles-frontend"},
	{HARDWARE(STALLED_CYCLES_BACKEND), "stalled-cycles-backend", "idle-cycles-backend"},
	{HARDWARE(REF_CPU_CYCLES), "ref-cycles"},
	{SOFTWARE(CPU_CLOCK), "cpu-clock"},
	{SOFTWARE(TASK_CLOCK), "task-clock"},
	{SOFTWARE(PAGE_FAULTS), "page-faults", "faults"},
	{SOFTWARE(PAGE_FAULTS_MIN), "minor-faults"},
	{SOFTWARE(PAGE_FAULTS_MAJ), "major-faults"},
	{SOFTWARE(CONTEXT_SWITCHES), "context-switches", "cs"},
	{SOFTWARE(CPU_MIGRATIONS), "cpu-migrations", "migrations"},
	{SOFTWARE(ALIGNMENT_FAULTS), "alignment-faults"},
	{SOFTWARE(EMULATION_FAULTS), "emulation-faults"},
	{SOFTWARE(CGROUP_SWITCHES), "cgroup-switches"},
};

/* perf also takes "L2" for the last level, which would mislead. */
static const struct {
	const char *spellings[SPELLING_LIMIT];
	unsigned operations;
} caches[PERF_COUNT_HW_CACHE_MAX] = {
	[PERF_COUNT_HW_CACHE_L1D] = {{"L1-dcache", "l1-d", "l1d", "L1-data"},
				     LOADS | STORES | PREFETCHES},
	[PERF_COUNT_HW_CACHE_L1I] = {{"L1-icache", "l1-i", "l1i", "L1-instruction"},
				     LOADS | PREFETCHES},
	[PERF_COUNT_HW_CACHE_LL] = {{"LLC"}, LOADS | STORES | PREFETCHES},
	[PERF_COUNT_HW_CACHE_DTLB] = {{"dTLB", "d-tlb", "Data-TLB"}, LOADS | STORES | PREFETCHES},
	[PERF_COUNT_HW_CACHE_ITLB] = {{"iTLB", "i-tlb", "Instruction-TLB"}, LOADS},
	[PERF_COUNT_HW_CACHE_BPU] = {{"branch", "bpu", "btb", "bpc"}, LOADS},
	[PERF_COUNT_HW_CACHE_NODE] = {{"node"}, LOADS | STORES | PREFETCHES},
};

/* What follows a cache's name, by operation and by result. */
static const char *const endings[PERF_COUNT_HW_CACHE_OP_MAX][2][SPELLING_LIMIT] = {
	{{"loads", "load", "read", "refs"}, {"load-misses", "load-miss", "read-misses", "misses"}},
	{{"stores", "store", "write"}, {"store-misses", "store-miss", "write-misses"}},
	{{"prefetches", "prefetch"}, {"prefetch-misses", "prefetch-miss"}},
};

struct cache_event {
	const char *const *caches;
	const char *const *endings;
	uint64_t config;
};

enum {
	CACHE_EVENT_COUNT = PERF_COUNT_HW_CACHE_MAX * PERF_COUNT_HW_CACHE_OP_MAX * 2
};

/* Returns false for an operation that its cache does not have. */
static bool cache_event_at(unsigned index, struct cache_event *out)
{
	unsigned result = index % 2;
	unsigned operation = index / 2 % PERF_COUNT_HW_CACHE_OP_MAX;
	unsigned cache = index / 2 / PERF_COUNT_HW_CACHE_OP_MAX;

	*out = (struct cache_event){caches[cache].spellings, endings[operation][result],
				    cache | operation << OPERATION_SHIFT | result << RESULT_SHIFT};
	return caches[cache].operations & 1U << operation;
}

static char *cache_event_name(const struct cache_event *event)
{
	return text_format("%s-%s", event->caches[0], event->endings[0]);
}

static bool is_among(const char *name, const char *const *spellings)
{
	for (size_t i = 0; i < SPELLING_LIMIT && spellings[i]; i++) {
		if (strcasecmp(name, spellings[i]) == 0)
			return true;
	}
	return false;
}

static bool cache_event_is_named(const struct cache_event *event, const char *name)
{
	for (size_t i = 0; i < SPELLING_LIMIT && event->caches[i]; i++) {
		size_t length = strlen(event->caches[i]);

		if (strncasecmp(name, event->caches[i], length) == 0 && name[length] == '-' &&
		    is_among(name + length + 1, event->endings))
			return true;
	}
	return false;
}

char *generic_event_find(const char *name, struct generic_event *out)
{
	struct cache_event cache;

	for (size_t i = 0; i < ARRAY_LENGTH(plain_events); i++) {
		const char *spellings[SPELLING_LIMIT] = {plain_events[i].name,
							 plain_events[i].alias};

		if (is_among(name, spellings)) {
			*out = plain_events[i].event;
			return text_copy(plain_events[i].name);
		}
	}
	for (unsigned i = 0; i < CACHE_EVENT_COUNT; i++) {
		if (cache_event_at(i, &cache) && cache_event_is_named(&cache, name)) {
			*out = (struct generic_event){PERF_TYPE_HW_CACHE, cache.config};
			return cache_event_name(&cache);
		}
	}
	return NULL;
}

void generic_events_list(struct text_list *names)
{
	struct cache_event cache;

	for (size_t i = 0; i < ARRAY_LENGTH(plain_events); i++)
		text_list_add(names, plain_events[i].name);
	for (unsigned i = 0; i < CACHE_EVENT_COUNT; i++) {
		if (cache_event_at(i, &cache))
			text_list_adopt(names, cache_event_name(&cache));
	}
}
