/* The kernel's performance monitoring units, as sysfs describes them. */
#pragma once

#include <linux/perf_event.h>

#include "core/base/error.h"
#include "core/base/number_list.h"
#include "core/base/text.h"

#define PMU_DIRECTORY "/sys/bus/event_source/devices"

enum pmu_kind {
	PMU_CORE,    /* the hardware counters of one type of core */
	PMU_MACHINE, /* counts for a socket or a device, never for a thread */
	PMU_OTHER,   /* follows threads, but cannot tell user mode from kernel mode */
};

struct pmu {
	char *name;
	char *path;
	uint32_t type;
	enum pmu_kind kind;
	struct number_list cpus; /* on which its events are opened; empty for all */
};

struct pmu_list {
	struct pmu *items; /* by name */
	size_t count;
	size_t capacity;
	size_t core_count; /* more than 1 on a hybrid CPU */
};

/* It leaves out the kernel's software PMUs, whose events have no description here. */
void pmu_list_read(const char *directory, struct pmu_list *pmus);
void pmu_list_deinit(struct pmu_list *pmus);

/* "cpu" stands for every core PMU, and "uncore_imc" for "uncore_imc_0", "uncore_imc_1", ... */
bool pmu_answers_to(const struct pmu *pmu, const char *name);

/* Appends the names of its events, in order. */
void pmu_list_events(const struct pmu *pmu, struct text_list *names);

/* Its own spelling of an event's name in any case, or NULL. The caller frees it. */
char *pmu_find_event(const struct pmu *pmu, const char *name);

/* False for one of Arm's common events that this core lacks: it would open, and count 0. */
bool pmu_may_have(const struct pmu *pmu, const struct perf_event_attr *attr);

/* What one count of an event is worth. */
struct pmu_unit {
	char *name; /* owned; NULL for a plain count */
	double scale;
};

/*
 * Sets the configs of `attr` from terms such as "event=0x24,umask=1,edge" or "mem-loads,ldlat=9".
 * ERROR_NOT_FOUND means that the PMU has no event or term of some name. Only an event sets *unit.
 */
struct error *pmu_encode(const struct pmu *pmu, const char *terms, struct perf_event_attr *attr,
			 struct pmu_unit *unit);
