#include "agent/analyses/memory/hardware_events.h"

#include "core/base/memory.h"

static const struct {
	const char *name;
	const char *encoding;
	unsigned precision;
	bool sees_kernel; /* it cannot be kept to one mode */
} candidates[] = {
	/* Loads that take under 30 cycles have hit L1 or L2. */
	{"mem-loads", "cpu/mem-loads,ldlat=30/", 2},
	{"mem-stores", "cpu/mem-stores/", 2},
	{"ibs_op", "ibs_op/cnt_ctl=1/", 0, true},
};

/* From Golden Cove on, the kernel gives the sources of loads only in a group that this event leads.
 */
static uint64_t leader_config(const struct event_encoding *encoding, const char *name)
{
	struct perf_event_attr leader = {0};
	AUTO(error) struct error *error =
		pmu_encode(encoding->pmu, "mem-loads-aux", &leader, &(struct pmu_unit){0});

	return error || !text_equals(name, "mem-loads") ? 0 : leader.config;
}

static bool opens(const struct sampled_event *event, const struct event_encoding *encoding,
		  const struct event_venue *venue)
{
	struct perf_event_attr attr = sampled_event_attr(event, encoding, venue->frequency_hz);

	attr.inherit = 1;
	attr.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR;
	return venue->try_open(&attr) == 0;
}

static void add_candidate(struct sampled_events *events, const struct event_venue *venue,
			  size_t index)
{
	struct sampled_event event = {.range = candidates[index].sees_kernel ? RANGE_ALL
									     : RANGE_USER,
				      .is_of_memory = true};
	AUTO(error) struct error *error =
		named_event_resolve(&events->catalog, candidates[index].encoding, &event.named);
	size_t kept = 0;

	VECTOR_EACH(encoding, &event.named.encodings) {
		encoding->attr.precise_ip = candidates[index].precision;
		encoding->attr.exclude_hv = !candidates[index].sees_kernel;
		encoding->leader_config = leader_config(encoding, candidates[index].name);
		if (!error && opens(&event, encoding, venue))
			event.named.encodings.items[kept++] = *encoding;
	}
	event.named.encodings.count = kept;
	if (!kept) {
		named_event_deinit(&event.named);
		return;
	}
	event.name = text_copy(candidates[index].name);
	VECTOR_PUSH(events, event);
}

void hardware_events_choose(struct sampled_events *events, const struct event_venue *venue)
{
	event_catalog_init(&events->catalog, venue->pmu_directory);
	for (size_t i = 0; i < ARRAY_LENGTH(candidates); i++) {
		if (!candidates[i].sees_kernel || venue->range == RANGE_ALL)
			add_candidate(events, venue, i);
	}
}
