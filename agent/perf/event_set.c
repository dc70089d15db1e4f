#include "agent/perf/event_set.h"

#include <errno.h>
#include <sys/ioctl.h>

static struct perf_event_attr for_ring(const struct sampling_plan *plan,
				       struct perf_event_attr attr)
{
	attr.sample_id_all = 1;
	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	attr.read_format = plan->abilities.has_lost_count ? PERF_FORMAT_LOST : 0;
	return attr;
}

static struct perf_event_attr ring_event_attr(const struct sampling_plan *plan, uint32_t type,
					      uint64_t config)
{
	return for_ring(plan, perf_attr_create(type, config));
}

static void ask_for_samples(struct perf_event_attr *attr, const struct sampling_plan *plan,
			    enum ring_role role, enum sampling_range range)
{
	struct record_layout layout = sampling_plan_layout(plan, role);

	attr->sample_type = layout.sample_type;
	attr->sample_regs_user = layout.register_mask;
	attr->sample_stack_user = plan->stack_bytes;
	attr->exclude_callchain_user = plan->call_stack != CALL_STACK_FP;
	attr->exclude_kernel = range == RANGE_USER;
	/* Some kernels refuse an ordinary user the kernel's call chain, even where it is empty. */
	attr->exclude_callchain_kernel = attr->exclude_kernel;
	attr->exclude_user = range == RANGE_KERNEL;
}

static struct perf_event_attr sampling_attr(const struct sampling_plan *plan, const struct cpu *cpu)
{
	struct perf_event_attr attr =
		ring_event_attr(plan, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);

	if (plan->samples_cycles) {
		attr.type = PERF_TYPE_HARDWARE;
		attr.config = cpu_hardware_config(cpu->pmu_type, PERF_COUNT_HW_CPU_CYCLES);
	}
	attr.freq = 1;
	attr.sample_freq = plan->frequency_hz;
	ask_for_samples(&attr, plan, RING_SAMPLES, plan->range);
	return attr;
}

static struct perf_event_attr named_attr(const struct sampling_plan *plan, size_t index,
					 const struct event_encoding *encoding)
{
	const struct sampled_event *event = &plan->events.items[index];
	struct perf_event_attr attr =
		for_ring(plan, sampled_event_attr(event, encoding, plan->frequency_hz));

	ask_for_samples(&attr, plan, RING_EVENT + index, event->range);
	if (event->takes_each)
		attr.sample_stack_user = plan->events.stack_bytes;
	return attr;
}

static struct perf_event_attr changes_attr(const struct sampling_plan *plan)
{
	struct perf_event_attr attr =
		ring_event_attr(plan, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	attr.mmap = 1;
	attr.mmap2 = 1;
	attr.build_id = plan->abilities.has_build_ids;
	attr.comm = 1;
	attr.comm_exec = 1;
	attr.task = 1;
	return attr;
}

static struct perf_event_attr switches_attr(const struct sampling_plan *plan)
{
	struct perf_event_attr attr =
		ring_event_attr(plan, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);

	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME;
	attr.context_switch = 1;
	return attr;
}

/* It has neither the stack nor the registers of whoever wakes, which may be any user's process. */
static struct perf_event_attr wakeups_attr(const struct sampling_plan *plan)
{
	struct perf_event_attr attr =
		ring_event_attr(plan, PERF_TYPE_TRACEPOINT, plan->waits.wakeups.id);

	attr.sample_period = 1;
	attr.sample_type = sampling_plan_layout(plan, RING_SWITCHES).sample_type;
	attr.exclude_kernel = 0;
	return attr;
}

/* With a period of 1, the kernel never throttles it. */
static struct perf_event_attr switch_samples_attr(const struct sampling_plan *plan)
{
	struct record_layout layout = sampling_plan_layout(plan, RING_SWITCH_SAMPLES);
	struct perf_event_attr attr =
		ring_event_attr(plan, PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES);

	attr.sample_period = 1;
	attr.sample_type = layout.sample_type;
	attr.sample_regs_user = layout.register_mask;
	attr.sample_stack_user = plan->waits.stack_bytes;
	attr.exclude_callchain_user = plan->call_stack != CALL_STACK_FP;
	attr.exclude_kernel = 0;
	return attr;
}

/* Whom and where an event watches, and when it starts. */
struct placement {
	struct perf_scope scope;
	int cpu; /* -1 for wherever the thread runs */
	enum event_start start;
	bool joins_latest; /* it is in the group of the event that was opened before it */
};

/* `ring` is NULL for a counter. */
static struct error *open_event(struct event_set *set, enum event_role role,
				struct perf_event_attr attr, struct placement place,
				const struct ring *ring)
{
	bool is_changes = role == EVENT_CHANGES;

	attr.inherit = place.scope.tid >= 0;
	attr.enable_on_exec = place.start == START_AT_EXEC ||
			      (is_changes && place.start == START_CHANGES_AT_EXEC);
	attr.disabled = !(is_changes && place.start == START_CHANGES_NOW);
	attr.read_format |= PERF_FORMAT_TOTAL_TIME_RUNNING;

	AUTO_FD int fd = perf_open_in_group(&attr, place.scope, place.cpu,
					    place.joins_latest ? VECTOR_LAST(&set->events).fd : -1);

	if (fd < 0 || (ring && ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, ring->fd) != 0))
		return perf_open_error(errno);
	VECTOR_PUSH(&set->events, (struct open_event){fd_take(&fd), role});
	return NULL;
}

static struct error *open_wait_events(struct event_set *set, const struct cpu_rings *rings,
				      struct placement place)
{
	const struct sampling_plan *plan = set->plan;

	if (plan->waits.samples_switches)
		TRY(open_event(set, EVENT_SWITCH_SAMPLES, switch_samples_attr(plan), place,
			       &rings->of[RING_SWITCH_SAMPLES]));
	if (plan->waits.is_wanted)
		TRY(open_event(set, EVENT_SWITCHES, switches_attr(plan), place,
			       &rings->of[RING_SWITCHES]));
	return NULL;
}

static struct error *open_memory_event(struct event_set *set, size_t index,
				       const struct event_encoding *encoding,
				       struct placement place, const struct ring *ring)
{
	struct perf_event_attr leader =
		perf_attr_create(encoding->attr.type, encoding->leader_config);

	if (encoding->leader_config)
		TRY(open_event(set, EVENT_LEADERS, leader, place, NULL));
	place.joins_latest = encoding->leader_config;
	return open_event(set, EVENT_NAMED + index, named_attr(set->plan, index, encoding), place,
			  ring);
}

static struct error *open_named_events(struct event_set *set, const struct cpu_rings *rings,
				       struct placement place)
{
	const struct sampled_events *events = &set->plan->events;

	for (size_t i = 0; i < events->count; i++) {
		const struct event_encoding *encoding =
			named_event_on_cpu(&events->items[i].named, rings->cpu.number);

		if (!encoding)
			continue;
		/* A memory analysis does without them where it has to. */
		if (events->items[i].is_of_memory) {
			error_destroy(open_memory_event(set, i, encoding, place,
							&rings->of[RING_EVENT + i]));
			continue;
		}

		struct perf_event_attr attr = named_attr(set->plan, i, encoding);

		TRY(open_event(set, EVENT_NAMED + i, attr, place, &rings->of[RING_EVENT + i]));
		if (!events->items[i].takes_each)
			continue;
		/* Nothing else may differ: the kernel can prepare one sample for both. */
		attr.sample_period = events->spare_period;
		TRY(open_event(set, EVENT_SPARES, attr, place, &rings->of[RING_SPARES + i]));
	}
	return NULL;
}

/* A counter that cannot be opened is reported as unavailable, and does not stop the recording. */
static void open_counter(struct event_set *set, enum event_role role, uint32_t type,
			 uint64_t config, struct placement place)
{
	struct perf_event_attr attr = perf_attr_create(type, config);

	attr.exclude_kernel = !set->plan->abilities.can_sample_kernel;
	error_destroy(open_event(set, role, attr, place, NULL));
}

static void open_task_clock(struct event_set *set, struct placement place)
{
	/* On a CPU, the task clock is not kept up; the CPU clock runs whenever the event does. */
	open_counter(set, EVENT_TASK_CLOCK, PERF_TYPE_SOFTWARE,
		     place.scope.tid >= 0 ? PERF_COUNT_SW_TASK_CLOCK : PERF_COUNT_SW_CPU_CLOCK,
		     place);
}

static void open_hardware_counters(struct event_set *set, uint32_t pmu_type, struct placement place)
{
	if (!set->plan->abilities.has_cycles || sampled_events_need_counters(&set->plan->events))
		return;
	open_counter(set, EVENT_CYCLES, PERF_TYPE_HARDWARE,
		     cpu_hardware_config(pmu_type, PERF_COUNT_HW_CPU_CYCLES), place);
	open_counter(set, EVENT_INSTRUCTIONS, PERF_TYPE_HARDWARE,
		     cpu_hardware_config(pmu_type, PERF_COUNT_HW_INSTRUCTIONS), place);
}

static bool is_first_of_its_pmu(const struct ring_set *rings, const struct cpu_rings *candidate)
{
	for (const struct cpu_rings *other = rings->cpus.items; other < candidate; other++) {
		if (other->cpu.pmu_type == candidate->cpu.pmu_type)
			return false;
	}
	return true;
}

struct error *event_set_add_thread(struct event_set *set, pid_t tid, enum event_start start)
{
	const struct placement anywhere = {{tid, -1}, -1, start};

	/* An inherited event can write only to a ring of one CPU. */
	VECTOR_EACH(rings, &set->rings->cpus) {
		const struct placement place = {{tid, -1}, rings->cpu.number, start};

		TRY(open_event(set, EVENT_CHANGES, changes_attr(set->plan), place,
			       &rings->of[RING_CHANGES]));
		TRY(open_event(set, EVENT_SAMPLES, sampling_attr(set->plan, &rings->cpu), place,
			       &rings->of[RING_SAMPLES]));
		TRY(open_named_events(set, rings, place));
		TRY(open_wait_events(set, rings, place));
		if (is_first_of_its_pmu(set->rings, rings))
			open_hardware_counters(set, rings->cpu.pmu_type, anywhere);
	}
	open_task_clock(set, anywhere);
	return NULL;
}

struct error *event_set_add_cpus(struct event_set *set, const struct number_list *cpus,
				 int cgroup_fd)
{
	VECTOR_EACH(rings, &set->rings->cpus) {
		const struct placement everyone = {{-1, -1}, rings->cpu.number, START_CHANGES_NOW};
		const struct placement place = {
			{-1, cgroup_fd}, rings->cpu.number, START_CHANGES_NOW};
		struct perf_event_attr attr = sampling_attr(set->plan, &rings->cpu);

		/* A process may map its code on another CPU, or before it joins the cgroup. */
		TRY(open_event(set, EVENT_CHANGES, changes_attr(set->plan), everyone,
			       &rings->of[RING_CHANGES]));
		if (cpus->count && !number_list_has(cpus, (uint32_t)rings->cpu.number))
			continue;
		/* Only the timer ticks on an idle CPU, and some PMUs refuse this setting. */
		attr.exclude_idle = !set->plan->samples_cycles;
		TRY(open_event(set, EVENT_SAMPLES, attr, place, &rings->of[RING_SAMPLES]));
		TRY(open_named_events(set, rings, place));
		TRY(open_wait_events(set, rings, place));
		open_hardware_counters(set, rings->cpu.pmu_type, place);
		open_task_clock(set, place);
	}
	return NULL;
}

struct error *event_set_add_wakeups(struct event_set *set)
{
	if (!set->plan->waits.wakeups.id)
		return NULL;
	VECTOR_EACH(rings, &set->rings->cpus) {
		const struct placement everyone = {{-1, -1}, rings->cpu.number, START_CHANGES_NOW};

		TRY(open_event(set, EVENT_WAKEUPS, wakeups_attr(set->plan), everyone,
			       &rings->of[RING_SWITCHES]));
	}
	return NULL;
}

void event_set_enable_wakeups(const struct event_set *set)
{
	VECTOR_EACH(event, &set->events) {
		if (event->role == EVENT_WAKEUPS)
			ioctl(event->fd, PERF_EVENT_IOC_ENABLE, 0);
	}
}

void event_set_close_from(struct event_set *set, size_t count)
{
	while (set->events.count > count)
		fd_close(&set->events.items[--set->events.count].fd);
}

void event_set_enable(const struct event_set *set)
{
	VECTOR_EACH(event, &set->events)
		ioctl(event->fd, PERF_EVENT_IOC_ENABLE, 0);
}

void event_set_disable(const struct event_set *set)
{
	VECTOR_EACH(event, &set->events)
		ioctl(event->fd, PERF_EVENT_IOC_DISABLE, 0);
}

void event_set_pause(const struct event_set *set)
{
	VECTOR_EACH(event, &set->events) {
		if (event->role != EVENT_CHANGES)
			ioctl(event->fd, PERF_EVENT_IOC_DISABLE, 0);
	}
}

void event_totals_add(struct event_total sums[EVENT_ROLE_COUNT],
		      const struct event_total parts[EVENT_ROLE_COUNT], int sign)
{
	for (int role = 0; role < EVENT_ROLE_COUNT; role++) {
		sums[role].is_open |= parts[role].is_open;
		sums[role].count += (uint64_t)sign * parts[role].count;
		sums[role].running_ns += (uint64_t)sign * parts[role].running_ns;
		sums[role].lost += (uint64_t)sign * parts[role].lost;
	}
}

void event_set_read(const struct event_set *set, struct event_total totals[EVENT_ROLE_COUNT])
{
	memset(totals, 0, EVENT_ROLE_COUNT * sizeof(*totals));
	VECTOR_EACH(event, &set->events) {
		struct event_total *total = &totals[event->role];
		struct {
			uint64_t count;
			uint64_t running_ns;
			uint64_t lost;
		} reading = {0};

		if (read(event->fd, &reading, sizeof(reading)) <= 0)
			continue;
		total->is_open = true;
		total->count += reading.count;
		total->running_ns += reading.running_ns;
		total->lost += reading.lost;
	}
}

void event_set_deinit(struct event_set *set)
{
	event_set_close_from(set, 0);
	vector_deinit(&set->events);
}
