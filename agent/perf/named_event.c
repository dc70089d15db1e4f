/* What is done with an event once its name is resolved. */
#include <errno.h>

#include "agent/perf/event_names.h"

#define ALLOW_KERNEL_REMEDY "Record as root, or run `" ALLOW_KERNEL_SAMPLES_COMMAND "`."

/* Event 0 with the unit masks 0x80 to 0x87. */
#define FIRST_TOPDOWN_CONFIG 0x8000
#define TOPDOWN_INDEX_MASK 0x700

void named_event_deinit(struct named_event *event)
{
	free(event->name);
	free(event->unit);
	vector_deinit(&event->encodings);
}

const struct event_encoding *named_event_on_cpu(const struct named_event *event, int cpu)
{
	VECTOR_EACH(encoding, &event->encodings) {
		const struct pmu *pmu = encoding->pmu;

		if (!pmu || !pmu->cpus.count || number_list_has(&pmu->cpus, (uint32_t)cpu))
			return encoding;
	}
	return NULL;
}

static const struct pmu *first_pmu(const struct named_event *event)
{
	return event->encodings.count ? event->encodings.items[0].pmu : NULL;
}

bool named_event_is_hardware(const struct named_event *event)
{
	return first_pmu(event) && first_pmu(event)->kind == PMU_CORE;
}

static bool knows_modes(const struct named_event *event)
{
	return !first_pmu(event) || named_event_is_hardware(event);
}

bool named_event_is_of_kernel(const struct named_event *event)
{
	if (!event->encodings.count)
		return false;

	const struct perf_event_attr *attr = &event->encodings.items[0].attr;

	/* Those of system calls fire with the registers of user mode. */
	if (attr->type == PERF_TYPE_TRACEPOINT)
		return !text_starts_with(event->name, "syscalls:");
	return attr->type == PERF_TYPE_SOFTWARE &&
	       (attr->config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
		attr->config == PERF_COUNT_SW_CPU_MIGRATIONS ||
		attr->config == PERF_COUNT_SW_CGROUP_SWITCHES);
}

enum sampling_range named_event_range(const struct named_event *event, enum sampling_range range)
{
	if (!knows_modes(event))
		return RANGE_ALL;
	return event->has_range ? event->range : range;
}

struct perf_event_attr named_event_attr(const struct named_event *event,
					const struct event_encoding *encoding,
					enum sampling_range range)
{
	struct perf_event_attr attr = encoding->attr;

	attr.exclude_kernel = named_event_range(event, range) == RANGE_USER;
	attr.exclude_user = named_event_range(event, range) == RANGE_KERNEL;
	/* Such a PMU refuses an event that excludes anything. */
	attr.exclude_hv = knows_modes(event);
	return attr;
}

struct error *named_event_open_error(const struct named_event *event, int code)
{
	bool is_machine_wide = first_pmu(event) && first_pmu(event)->kind == PMU_MACHINE;

	switch (code) {
	case ENOENT:
	case ENODEV:
	case ENXIO:
	case EOPNOTSUPP:
	case EINVAL:
		return error_create(ERROR_UNSUPPORTED, "`perfboard events` lists those that work.",
				    "This %s does not offer %s",
				    first_pmu(event) ? "machine's PMU" : "kernel", event->name);
	case EBUSY:
		return error_create(ERROR_UNSUPPORTED, "End the other profiler.",
				    "Another program has the counter for %s to itself",
				    event->name);
	case EACCES:
		if (perf_paranoid_level() > 2 || perf_paranoid_level() < 1)
			return perf_open_error(code);
		return error_create(
			ERROR_UNSUPPORTED,
			is_machine_wide ? "Record as root." : ALLOW_KERNEL_REMEDY,
			"kernel.perf_event_paranoid is %d, which keeps this account from using %s",
			perf_paranoid_level(), event->name);
	default:
		return perf_open_error(code);
	}
}

static int open_alone(const struct named_event *event, const struct event_encoding *encoding,
		      enum sampling_range range)
{
	struct perf_event_attr attr = named_event_attr(event, encoding, range);
	const struct pmu *pmu = encoding->pmu;
	bool is_machine_wide = pmu && pmu->kind == PMU_MACHINE && pmu->cpus.count;

	attr.precise_ip = 0;
	if (event_encoding_needs_slots(encoding))
		attr.config = SLOTS_CONFIG;
	return is_machine_wide ? perf_open(&attr, -1, (int)pmu->cpus.items[0])
			       : perf_open(&attr, 0, -1);
}

bool event_encoding_needs_slots(const struct event_encoding *encoding)
{
	const struct perf_event_attr *attr = &encoding->attr;

	if (!encoding->pmu || attr->type != encoding->pmu->type ||
	    (attr->config & ~(__u64)TOPDOWN_INDEX_MASK) != FIRST_TOPDOWN_CONFIG)
		return false;

	AUTO_FREE char *slots = pmu_find_event(encoding->pmu, "slots");

	return slots != NULL;
}

struct error *named_event_probe(const struct named_event *event, enum sampling_range range)
{
	int code = ENOENT;

	if (named_event_is_of_kernel(event) && named_event_range(event, range) == RANGE_USER)
		return error_create(
			ERROR_UNSUPPORTED,
			"Include the kernel in the range. That needs root, or "
			"`" ALLOW_KERNEL_SAMPLES_COMMAND "`.",
			"The event %s happens in the kernel, and only user mode is watched",
			event->name);
	VECTOR_EACH(encoding, &event->encodings) {
		AUTO_FD int fd = open_alone(event, encoding, range);

		if (fd >= 0)
			return NULL;
		code = errno;
	}
	return named_event_open_error(event, code);
}
