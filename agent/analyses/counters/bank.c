#include "agent/analyses/counters/bank.h"

#include <errno.h>
#include <string.h>
#include <sys/ioctl.h>

#include "agent/perf/cpus.h"
#include "core/base/memory.h"

void bank_init(struct bank *bank, const struct count_plan *plan, size_t slot_count)
{
	struct reading *readings = NEW_ARRAY(struct reading, 3 * slot_count);

	*bank = (struct bank){
		.plan = plan,
		.slot_count = slot_count,
		.latest = readings,
		.base = readings + slot_count,
		.charted = readings + 2 * slot_count,
	};
}

static void close_from(struct bank *bank, size_t count)
{
	while (bank->counters.count > count)
		close(bank->counters.items[--bank->counters.count].fd);
}

void bank_close(struct bank *bank)
{
	close_from(bank, 0);
	vector_deinit(&bank->counters);
}

void bank_deinit(struct bank *bank)
{
	bank_close(bank);
	free(bank->latest);
}

/* It joins the group of *leader_fd, or becomes that. Only a leader is ever switched. */
static int open_counter(struct bank *bank, struct perf_event_attr attr, struct bank_counter counter,
			struct bank_place place, int *leader_fd)
{
	counter.leads = *leader_fd < 0;
	attr.disabled = counter.leads && place.start != BANK_STARTS_NOW;
	attr.enable_on_exec = counter.leads && place.start == BANK_STARTS_AT_EXEC;
	attr.inherit = place.is_inherited;
	attr.precise_ip = 0;
	/* Not PERF_FORMAT_GROUP: such a read fails while any heir is being made or torn down. */
	attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
	counter.fd = perf_open_in_group(&attr, place.scope, place.cpu, *leader_fd);
	if (counter.fd < 0)
		return errno;
	if (counter.leads)
		*leader_fd = counter.fd;
	VECTOR_PUSH(&bank->counters, counter);
	return 0;
}

int bank_open_alone(struct bank *bank, size_t slot, const struct event_encoding *encoding,
		    struct bank_place place)
{
	const struct counted_event *event = count_plan_event_of(bank->plan, slot);
	struct perf_event_attr attr = named_event_attr(&event->named, encoding, bank->plan->range);
	const struct bank_counter counter = {
		.slot = slot, .slot_count = 1, .scale = encoding->scale};

	/* On a CPU, the task clock is not kept up; the CPU clock runs whenever the event does. */
	if (place.scope.tid < 0 && counted_event_software_id(event) == PERF_COUNT_SW_TASK_CLOCK)
		attr.config = PERF_COUNT_SW_CPU_CLOCK;
	return open_counter(bank, attr, counter, place, &(int){-1});
}

static int open_software(struct bank *bank, const struct count_group *group, size_t count,
			 struct bank_place place)
{
	int code = 0;

	for (size_t slot = group->first_slot; !code && slot < group->first_slot + count; slot++) {
		const struct counted_event *event = count_plan_event_of(bank->plan, slot);

		if (!event->lack && !counted_event_is_of_machine(event))
			code = bank_open_alone(bank, slot, event->named.encodings.items, place);
	}
	return code;
}

/* A group, or its first members, on one type of core. */
struct lane_group {
	const struct count_plan *plan;
	const struct count_group *group;
	size_t count;
	const struct pmu *pmu;
};

static const struct event_encoding *encoding_of(const struct lane_group *lane, size_t member)
{
	return counted_event_on(&lane->plan->events.items[lane->group->events.items[member]],
				lane->pmu);
}

static struct perf_event_attr attr_of(const struct lane_group *lane, size_t member)
{
	return named_event_attr(&lane->plan->events.items[lane->group->events.items[member]].named,
				encoding_of(lane, member), lane->plan->range);
}

static int open_member(struct bank *bank, const struct lane_group *lane, size_t member,
		       struct bank_place place, int *leader_fd)
{
	const struct bank_counter counter = {.slot = lane->group->first_slot + member,
					     .slot_count = 1,
					     .scale = encoding_of(lane, member)->scale};

	return open_counter(bank, attr_of(lane, member), counter, place, leader_fd);
}

/* Top-down events must be led by the slots. *opened gets the member that was taken for that. */
static int open_slots(struct bank *bank, const struct lane_group *lane, struct bank_place place,
		      int *leader_fd, size_t *opened)
{
	size_t needy = 0;

	while (needy < lane->count && !event_encoding_needs_slots(encoding_of(lane, needy)))
		needy++;
	if (needy == lane->count)
		return 0;

	struct perf_event_attr attr = attr_of(lane, needy);

	attr.config = SLOTS_CONFIG;
	for (size_t member = 0; member < lane->count; member++) {
		const struct perf_event_attr *other = &encoding_of(lane, member)->attr;

		if (other->type == attr.type && other->config == attr.config) {
			*opened = member;
			return open_member(bank, lane, member, place, leader_fd);
		}
	}
	return open_counter(bank, attr, (struct bank_counter){0}, place, leader_fd);
}

/* Without one, time on a type of core that lacks the events would pass for multiplexing. */
static int open_witness(struct bank *bank, const struct lane_group *lane, struct bank_place place,
			int *leader_fd)
{
	struct perf_event_attr attr =
		perf_attr_create(PERF_TYPE_HARDWARE,
				 cpu_hardware_config(lane->pmu->type, PERF_COUNT_HW_INSTRUCTIONS));
	const struct bank_counter counter = {
		.is_witness = true, .slot = lane->group->first_slot, .slot_count = lane->count};
	int code = open_counter(bank, attr, counter, place, leader_fd);

	/* Before Linux 6.6, Arm's PMUs cannot be told apart in this way. 8 is their INST_RETIRED.
	 */
	if (code != ENOENT || !text_starts_with(lane->pmu->name, "arm"))
		return code;
	return open_counter(bank, perf_attr_create(lane->pmu->type, 8), counter, place, leader_fd);
}

static int open_members(struct bank *bank, const struct lane_group *lane, struct bank_place place,
			int *leader_fd)
{
	size_t opened = SIZE_MAX;
	int code = open_slots(bank, lane, place, leader_fd, &opened);

	for (size_t member = 0; !code && member < lane->count; member++) {
		if (member != opened)
			code = open_member(bank, lane, member, place, leader_fd);
	}
	return code;
}

int bank_open_lane(struct bank *bank, const struct count_group *group, size_t count, size_t lane,
		   struct bank_place place)
{
	const struct lane_group part = {bank->plan, group, count, bank->plan->lanes.items[lane]};
	size_t count_before = bank->counters.count;
	bool starts_now = place.start == BANK_STARTS_NOW;
	int leader_fd = -1;

	/* A group starts once it is whole. */
	if (starts_now)
		place.start = BANK_WAITS;

	int code = group->lanes & 1U << lane ? open_members(bank, &part, place, &leader_fd)
					     : open_witness(bank, &part, place, &leader_fd);

	if (code)
		close_from(bank, count_before);
	else if (starts_now)
		ioctl(leader_fd, PERF_EVENT_IOC_ENABLE, 0);
	return code;
}

static bool is_on_lane(struct bank_place place, const struct pmu *lane)
{
	return place.cpu < 0 || !lane->cpus.count ||
	       number_list_has(&lane->cpus, (uint32_t)place.cpu);
}

int bank_open_group(struct bank *bank, const struct count_group *group, size_t count,
		    struct bank_place place)
{
	size_t count_before = bank->counters.count;
	int code = group->lanes ? 0 : open_software(bank, group, count, place);

	for (size_t lane = 0; group->lanes && count && lane < bank->plan->lanes.count; lane++) {
		if (!code && is_on_lane(place, bank->plan->lanes.items[lane]))
			code = bank_open_lane(bank, group, count, lane, place);
	}
	if (code)
		close_from(bank, count_before);
	return code;
}

void bank_switch(const struct bank *bank, bool is_on)
{
	VECTOR_EACH(counter, &bank->counters) {
		if (counter->leads)
			ioctl(counter->fd, is_on ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE,
			      0);
	}
}

static struct reading read_counter(const struct bank_counter *counter)
{
	struct {
		uint64_t count;
		int64_t enabled_ns;
		int64_t running_ns;
	} raw;

	if (read(counter->fd, &raw, sizeof(raw)) != sizeof(raw))
		return (struct reading){0};
	if (counter->is_witness)
		return (struct reading){true, 0, raw.enabled_ns, .elsewhere_ns = raw.running_ns};
	return (struct reading){true, (double)raw.count * counter->scale, raw.enabled_ns,
				raw.running_ns};
}

void bank_read(struct bank *bank)
{
	if (bank->counters.count)
		memset(bank->latest, 0, bank->slot_count * sizeof(*bank->latest));
	VECTOR_EACH(counter, &bank->counters) {
		struct reading reading = read_counter(counter);

		for (size_t i = 0; i < counter->slot_count; i++)
			reading_join(&bank->latest[counter->slot + i], reading);
	}
}

void bank_restart(struct bank *bank)
{
	bank_read(bank);
	memcpy(bank->base, bank->latest, bank->slot_count * sizeof(*bank->latest));
	memcpy(bank->charted, bank->latest, bank->slot_count * sizeof(*bank->latest));
}
