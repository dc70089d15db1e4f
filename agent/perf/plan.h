/* How a task is really sampled, given what the machine and the account allow. */
#pragma once

#include "agent/perf/access.h"
#include "agent/perf/record.h"
#include "agent/perf/ring_set.h"
#include "agent/perf/sampled_events.h"
#include "agent/perf/wakeup_tracepoint.h"
#include "agent/process/launch_plan.h"

/* What a wait analysis adds. All zeros in any other. */
struct wait_plan {
	bool is_wanted;
	bool samples_switches;		  /* else only their times are told */
	uint32_t stack_bytes;		  /* copied with each */
	struct wakeup_tracepoint wakeups; /* left to the supervisor, which knows who may see them */
};

struct sampling_plan {
	struct perf_abilities abilities;
	bool samples_cycles; /* for CPU time; else the CPU timer */
	enum target_kind target;
	enum call_stack call_stack;
	enum sampling_range range;
	uint64_t frequency_hz;
	uint32_t stack_bytes; /* copied with each sample */
	bool analyses_memory;
	struct wait_plan waits;
	struct sampled_events events;
	json_t *definitions; /* the run's fact `metrics`, or NULL */
};

/* Where the plan falls short of the task, it adds a warning to `warnings`, a JSON array. */
struct error *sampling_plan_create(const struct task_spec *spec, json_t *warnings,
				   struct sampling_plan *out);

/* The same with the events that the task names, itself or by its metrics. Needs deinit always. */
struct error *sampling_plan_for_job(const struct job *job, json_t *warnings,
				    struct sampling_plan *out);
void sampling_plan_deinit(struct sampling_plan *plan);
DEFINE_AUTO_DEINIT(sampling_plan)

/* Whether any sample can have frames in the kernel. */
bool sampling_plan_sees_kernel(const struct sampling_plan *plan);

/* The size of ring that rides out a stall of the reader. */
size_t sampling_plan_ring_bytes(const struct sampling_plan *plan);

/* Makes the rings that the plan needs. */
struct error *sampling_plan_open_rings(const struct sampling_plan *plan, struct ring_set *rings);

/* Copies less stack if these rings would hold too few samples. */
void sampling_plan_fit_rings(struct sampling_plan *plan, const struct ring_set *rings);

struct record_layout sampling_plan_layout(const struct sampling_plan *plan, enum ring_role role);

/* The run's `recording` fact. */
json_t *sampling_plan_to_json(const struct sampling_plan *plan);
