/* From an event's name, as perf spells it, to the attributes that open it on this machine. */
#pragma once

#include "agent/perf/access.h"
#include "agent/perf/pmu.h"
#include "core/profile/task_spec.h"

#define NO_PMU_REASON "This machine has no hardware counters, as is common in virtual machines"

/* What a metric set has for an event that only some CPUs count. */
#define NO_ENCODING "none"

/* What this machine's names are looked up in. It is for one thread. */
struct event_catalog {
	struct pmu_list pmus;
	struct vendor_events *vendor; /* loaded when a name first needs it */
};

/* `directory` is PMU_DIRECTORY, except in tests. */
void event_catalog_init(struct event_catalog *catalog, const char *directory);
void event_catalog_deinit(struct event_catalog *catalog);
DEFINE_AUTO_DEINIT(event_catalog)

/* An object with the meaning, or null, of every name but those of tracepoints. */
json_t *event_catalog_list(struct event_catalog *catalog);

/* An event on one PMU. */
struct event_encoding {
	const struct pmu *pmu;	     /* the catalog's; NULL for a software event or a tracepoint */
	struct perf_event_attr attr; /* from perf_attr_create(); see named_event_attr() */
	uint64_t leader_config;	     /* of an event on that PMU that must lead its group, or 0 */
	double scale;		     /* units for each count: 1 unless sysfs says otherwise */
};

/* Intel's top-down events are shares of the slots, and open only in a group that those lead. */
#define SLOTS_CONFIG 0x400
bool event_encoding_needs_slots(const struct event_encoding *encoding);

struct named_event {
	char *name; /* the usual spelling, with its modifiers: "cycles:u" for "CPU-Cycles:u" */
	char *unit; /* "count", "ns", or what sysfs says */

	/* RANGE_USER after ":u", RANGE_KERNEL after ":k", RANGE_ALL after both. */
	enum sampling_range range;
	bool has_range;

	/* One for each type of core that has it, or each box of an uncore PMU; else one. */
	VECTOR(struct event_encoding) encodings;
};

/*
 * Takes "cycles", "L1-dcache-load-misses", "r1a8", "cpu/event=0x24,umask=1/", "msr/tsc/", a name
 * from sysfs or libpfm4, or "sched:sched_switch"; each with the modifiers u, k and p. The PMU "cpu"
 * is that of the cores, whatever it is called here.
 *
 * It fails with ERROR_INVALID for a name that is wrong, and suggests near ones; and with
 * ERROR_UNSUPPORTED for an event that this machine lacks. `out` has a name and a unit even then,
 * and must always be released. It opens nothing: see named_event_probe().
 */
struct error *named_event_resolve(struct event_catalog *catalog, const char *text,
				  struct named_event *out);
void named_event_deinit(struct named_event *event);
DEFINE_AUTO_DEINIT(named_event)

/* The first encoding that may be opened on a CPU, or NULL if its type of core lacks the event. */
const struct event_encoding *named_event_on_cpu(const struct named_event *event, int cpu);

/* Whether it is counted by the cores' own counters, of which there are few. */
bool named_event_is_hardware(const struct named_event *event);

/* Whether it happens only in the kernel, as a context switch does, and so is 0 in user mode. */
bool named_event_is_of_kernel(const struct named_event *event);

/* The modes that it is opened for: its modifiers', or else the task's `range`. */
enum sampling_range named_event_range(const struct named_event *event, enum sampling_range range);

/* The attributes of one of its encodings, for those modes. */
struct perf_event_attr named_event_attr(const struct named_event *event,
					const struct event_encoding *encoding,
					enum sampling_range range);

/* Why it did not open with this errno: ERROR_UNSUPPORTED if that is the event's own fault. */
struct error *named_event_open_error(const struct named_event *event, int code);

/*
 * Opens it as a counter on this process, or on a CPU if it counts for the whole machine. It fails
 * with ERROR_UNSUPPORTED if it does not open, or could only ever count 0 in that `range`.
 */
struct error *named_event_probe(const struct named_event *event, enum sampling_range range);
