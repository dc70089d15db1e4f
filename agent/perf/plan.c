#include "agent/perf/plan.h"

#include "agent/analyses/memory/hardware_events.h"
#include "agent/analyses/simulate/geometry.h"
#include "agent/arch/arch.h"
#include "agent/process/job_metrics.h"
#include "core/base/name_list.h"
#include "core/profile/problem.h"
#include "core/profile/task_options.h"

enum {
	/* A record's size has 16 bits. The kernel trims the copy to what fits beside the rest. */
	LARGEST_STACK_BYTES = 63 * 1024,
	SMALLEST_STACK_BYTES = 15 * 1024,
	/* Enough to find the caller of a leaf function, which often keeps no frame pointer. */
	LEAF_STACK_BYTES = 512,
	SAMPLE_OVERHEAD_BYTES = 512,
	SMALLEST_RING_BYTES = 512 * 1024,
	LARGEST_RING_BYTES = 32 * 1024 * 1024,
	COMFORTABLE_STALL_MS = 100,
	TOLERABLE_STALL_MS = 5,
	FEWEST_SAMPLES_IN_RING = 8,
	/* The rings for switches and faults are sized after this one: see ring_set.c. */
	SMALLEST_FLOOD_RING_BYTES = 8 * 1024 * 1024,
	FEWEST_FLOOD_SAMPLES_IN_RING = 256,
	/* How many occurrences the spares should outlast: 10 to 30 ms of page faults. */
	FLOOD_OCCURRENCES = 15000,
};

static struct error *choose_range(struct sampling_plan *plan, json_t *warnings)
{
	if (plan->range == RANGE_USER || plan->abilities.can_sample_kernel)
		return NULL;
	if (plan->range == RANGE_KERNEL)
		return error_with_field(
			error_create(ERROR_FORBIDDEN,
				     "Run `" ALLOW_KERNEL_SAMPLES_COMMAND "`, or sample user mode.",
				     "kernel.perf_event_paranoid is %d, which keeps this account "
				     "from sampling the kernel",
				     perf_paranoid_level()),
			"range");
	plan->range = RANGE_USER;
	/* That has a warning of its own, with the same remedy. */
	if (plan->waits.is_wanted)
		return NULL;
	problem_add(warnings, "kernel-not-allowed",
		    "To see kernel time too, run `" ALLOW_KERNEL_SAMPLES_COMMAND "`.",
		    "Only user mode was sampled, as kernel.perf_event_paranoid is %d",
		    perf_paranoid_level());
	return NULL;
}

static void choose_frequency(struct sampling_plan *plan, json_t *warnings)
{
	uint64_t highest = (uint64_t)perf_max_sample_rate();

	if (plan->frequency_hz <= highest)
		return;

	AUTO_FREE char *remedy = text_format(
		"For the full rate, run `sudo sysctl kernel.perf_event_max_sample_rate=%llu`.",
		(unsigned long long)plan->frequency_hz);

	plan->frequency_hz = highest;
	problem_add(warnings, "frequency-capped", remedy,
		    "The kernel allows at most %llu samples a second, so that rate was used",
		    (unsigned long long)highest);
}

static struct error *plan_waits(struct sampling_plan *plan, const struct task_spec *spec)
{
	if (spec->analysis != ANALYSIS_WAIT)
		return NULL;
	if (spec->cpus.count)
		return error_with_field(
			error_create(
				ERROR_INVALID,
				"Leave out the CPUs, or choose processes or a cgroup.",
				"A wait analysis must watch every CPU: a thread that has moved "
				"to another would seem to be waiting"),
			"cpus");
	plan->waits = (struct wait_plan){
		.is_wanted = true,
		/* A switch happens in the kernel, whatever range is asked for. */
		.samples_switches = plan->abilities.can_sample_kernel,
		.stack_bytes = plan->stack_bytes ? plan->stack_bytes : LEAF_STACK_BYTES,
	};
	return NULL;
}

struct error *sampling_plan_create(const struct task_spec *spec, json_t *warnings,
				   struct sampling_plan *out)
{
	static const uint32_t stack_bytes[CALL_STACK_COUNT] = {
		[CALL_STACK_DWARF] = LARGEST_STACK_BYTES,
		[CALL_STACK_FP] = LEAF_STACK_BYTES,
	};

	*out = (struct sampling_plan){
		.target = task_spec_target(spec),
		.call_stack = (enum call_stack)spec->call_stack,
		.range = (enum sampling_range)spec->range,
		.frequency_hz = (uint64_t)spec->frequency_hz,
		.stack_bytes = stack_bytes[spec->call_stack],
		.analyses_memory = spec->analysis == ANALYSIS_MEMORY,
	};
	TRY(perf_abilities_probe(&out->abilities));
	TRY(plan_waits(out, spec));
	choose_frequency(out, warnings);
	out->samples_cycles =
		out->abilities.has_cycles && !out->waits.is_wanted && !out->analyses_memory;
	return choose_range(out, warnings);
}

static struct error *check_events_of_waits(const struct text_list *events)
{
	if (events->count <= name_list_has(events, "cpu-clock"))
		return NULL;
	return error_with_field(error_create(ERROR_INVALID,
					     "Sample other events in a hotspot analysis.",
					     "A wait analysis samples the CPU timer, so "
					     "that CPU time and waits add up"),
				"event");
}

struct error *sampling_plan_for_job(const struct job *job, json_t *warnings,
				    struct sampling_plan *out)
{
	const struct task_spec *spec = job->spec;

	TRY(sampling_plan_create(spec, warnings, out));
	if (out->waits.is_wanted)
		return check_events_of_waits(&spec->events);
	if (!spec->events.count && !spec->metrics.count && !spec->metric_file &&
	    !out->analyses_memory)
		return NULL;

	const struct event_venue venue = {
		.pmu_directory = PMU_DIRECTORY,
		.try_open = sampled_event_try_open,
		.abilities = out->abilities,
		.range = out->range,
		.frequency_hz = out->frequency_hz,
		.may_see_others = job->access->is_everything,
	};

	if (out->analyses_memory) {
		hardware_events_choose(&out->events, &venue);
		return NULL;
	}
	TRY(job_define_metrics(job, &out->definitions));
	TRY(sampled_events_choose(&out->events, out->definitions, &venue, warnings));
	out->events.stack_bytes = out->stack_bytes ? out->stack_bytes : LEAF_STACK_BYTES;
	/* Beside other events the timer serves, which takes none of their counters. */
	out->samples_cycles &= !out->events.count && !out->events.has_timer;
	return NULL;
}

void sampling_plan_deinit(struct sampling_plan *plan)
{
	sampled_events_deinit(&plan->events);
	json_decref(plan->definitions);
}

bool sampling_plan_sees_kernel(const struct sampling_plan *plan)
{
	VECTOR_EACH(event, &plan->events) {
		if (event->range != RANGE_USER)
			return true;
	}
	return plan->range != RANGE_USER || plan->waits.samples_switches;
}

/* A ring pays for the whole copy, however little of it the stack fills. */
static size_t bytes_for_stall(const struct sampling_plan *plan, size_t stall_ms)
{
	size_t samples = plan->frequency_hz * stall_ms / 1000;

	if (samples < FEWEST_SAMPLES_IN_RING)
		samples = FEWEST_SAMPLES_IN_RING;
	return samples * (plan->stack_bytes + SAMPLE_OVERHEAD_BYTES);
}

size_t sampling_plan_ring_bytes(const struct sampling_plan *plan)
{
	bool may_flood =
		plan->waits.is_wanted || sampled_events_first_taken_each(&plan->events) != NO_INDEX;
	size_t size = may_flood ? SMALLEST_FLOOD_RING_BYTES : SMALLEST_RING_BYTES;

	while (size < LARGEST_RING_BYTES && size < bytes_for_stall(plan, COMFORTABLE_STALL_MS))
		size *= 2;
	return size;
}

struct error *sampling_plan_open_rings(const struct sampling_plan *plan, struct ring_set *rings)
{
	uint64_t roles = RING_BIT(RING_SAMPLES) | RING_BIT(RING_CHANGES);

	if (plan->waits.is_wanted)
		roles |= RING_BIT(RING_SWITCHES);
	if (plan->waits.samples_switches)
		roles |= RING_BIT(RING_SWITCH_SAMPLES);
	for (size_t i = 0; i < plan->events.count; i++) {
		roles |= RING_BIT(RING_EVENT + i);
		if (plan->events.items[i].takes_each)
			roles |= RING_BIT(RING_SPARES + i);
	}
	return ring_set_init(rings, sampling_plan_ring_bytes(plan), roles);
}

static uint32_t next_smaller_copy(uint32_t stack_bytes)
{
	return (stack_bytes - 1024) / 2;
}

static void fit_occurrences(struct sampled_events *events, const struct ring_set *rings)
{
	/* Primes, so that the spares keep in step with no loop. */
	static const uint32_t periods[] = {31, 61, 127, 251, 509};
	uint32_t index = sampled_events_first_taken_each(events);

	if (index == NO_INDEX)
		return;
	while (events->stack_bytes > SMALLEST_STACK_BYTES &&
	       ring_set_bytes(rings, RING_EVENT + index) / events->stack_bytes <
		       FEWEST_FLOOD_SAMPLES_IN_RING)
		events->stack_bytes = next_smaller_copy(events->stack_bytes);

	size_t spares = ring_set_bytes(rings, RING_SPARES + index) /
			(events->stack_bytes + SAMPLE_OVERHEAD_BYTES);

	for (size_t i = 0;
	     i < ARRAY_LENGTH(periods) && spares * events->spare_period < FLOOD_OCCURRENCES; i++)
		events->spare_period = periods[i];
}

void sampling_plan_fit_rings(struct sampling_plan *plan, const struct ring_set *rings)
{
	struct wait_plan *waits = &plan->waits;

	while (plan->stack_bytes > SMALLEST_STACK_BYTES &&
	       ring_set_bytes(rings, RING_SAMPLES) < bytes_for_stall(plan, TOLERABLE_STALL_MS))
		plan->stack_bytes = next_smaller_copy(plan->stack_bytes);
	while (waits->samples_switches && waits->stack_bytes > SMALLEST_STACK_BYTES &&
	       ring_set_bytes(rings, RING_SWITCH_SAMPLES) / waits->stack_bytes <
		       FEWEST_FLOOD_SAMPLES_IN_RING)
		waits->stack_bytes = next_smaller_copy(waits->stack_bytes);
	fit_occurrences(&plan->events, rings);
}

static struct record_origin origin_of(const struct sampling_plan *plan, enum ring_role role)
{
	if (role < RING_EVENT)
		return (struct record_origin){0};

	size_t index = (role - RING_EVENT) % SAMPLED_EVENT_LIMIT;

	return (struct record_origin){(uint8_t)(index + 1), plan->events.items[index].takes_each,
				      role >= RING_SPARES};
}

struct record_layout sampling_plan_layout(const struct sampling_plan *plan, enum ring_role role)
{
	struct record_layout layout = {
		.sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
			       PERF_SAMPLE_CPU | PERF_SAMPLE_PERIOD,
		.samples_switches = role == RING_SWITCH_SAMPLES,
		.origin = origin_of(plan, role),
	};

	if (role == RING_SWITCHES)
		return (struct record_layout){
			.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_RAW,
			.woken_tid_offset = plan->waits.wakeups.tid_offset,
		};
	/* Asked for its period, the kernel would ignore that of the spares, and sample them all. */
	if (layout.origin.takes_each)
		layout.sample_type &= ~(uint64_t)PERF_SAMPLE_PERIOD;
	if (layout.origin.event && plan->events.items[layout.origin.event - 1].is_of_memory)
		layout.sample_type |= PERF_SAMPLE_ADDR | PERF_SAMPLE_WEIGHT | PERF_SAMPLE_DATA_SRC;
	/* Even without call stacks, these tell where the program has entered the kernel. */
	if (plan->call_stack != CALL_STACK_NONE || layout.samples_switches ||
	    plan->analyses_memory || layout.origin.takes_each) {
		layout.sample_type |=
			PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
		layout.register_mask = arch_native()->sampled_register_mask;
	}
	return layout;
}

json_t *sampling_plan_to_json(const struct sampling_plan *plan)
{
	json_t *json = json_object();

	json_set_text(json, "target", target_kind_names[plan->target]);
	json_set_text(json, "event", plan->samples_cycles ? "cycles" : "cpu-clock");
	json_set_integer(json, "frequency_hz", (int64_t)plan->frequency_hz);
	json_set_text(json, "call_stack", task_option_choice_name("call_stack", plan->call_stack));
	json_set_text(json, "range", task_option_choice_name("range", plan->range));
	json_set_integer(json, "stack_bytes", plan->stack_bytes);
	json_set_bool(json, "skid_corrected", true);
	if (plan->analyses_memory)
		json_set_integer(
			json, "line_bytes",
			geometry_read(GEOMETRY_FOLDER).caches[CACHE_DATA].model.line_bytes);
	if (plan->waits.is_wanted)
		json_set_text(json, "wait_stacks",
			      plan->waits.samples_switches ? "switches" : "polls");
	return json;
}
