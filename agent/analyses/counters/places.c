#include "agent/analyses/counters/places.h"

#include <errno.h>

#include "agent/perf/cpus.h"
#include "agent/process/cpu_stat.h"
#include "core/base/memory.h"

static struct place *add_place(struct places *places, pid_t pid, pid_t tid)
{
	struct place *place = NEW(struct place);

	place->pid = pid;
	place->tid = tid;
	bank_init(&place->bank, places->plan, places->plan->slots.count);
	VECTOR_PUSH(&places->all, place);
	return place;
}

static void drop_last(struct places *places)
{
	struct place *place = places->all.items[--places->all.count];

	bank_deinit(&place->bank);
	free(place);
}

static struct error *open_error(const struct count_plan *plan, int code)
{
	if (code != EMFILE)
		return perf_open_error(code);
	return error_create(ERROR_FAILED, RAISE_OPEN_FILES_REMEDY " Or count fewer events.",
			    "The limit on open files is too low for the counters, which take up to "
			    "%zu for each thread or CPU",
			    plan->slots.count * (plan->lanes.count ? plan->lanes.count : 1));
}

static struct error *open_place(struct places *places, pid_t pid, struct bank_place where)
{
	struct bank *bank = &add_place(places, pid, pid ? where.scope.tid : 0)->bank;

	VECTOR_EACH(group, &places->plan->groups) {
		int code = bank_open_group(bank, group, group->events.count, where);

		if (code) {
			drop_last(places);
			return open_error(places->plan, code);
		}
	}
	return NULL;
}

struct error *places_add_thread(struct places *places, pid_t pid, pid_t tid, enum bank_start start)
{
	return open_place(places, pid, (struct bank_place){{tid, -1}, -1, true, start});
}

/* Each box is read through one CPU of its socket. */
static struct error *open_boxes(struct places *places, size_t slot)
{
	VECTOR_EACH(encoding, &count_plan_event_of(places->plan, slot)->named.encodings) {
		VECTOR_EACH(cpu, &encoding->pmu->cpus) {
			int code = bank_open_alone(&add_place(places, 0, 0)->bank, slot, encoding,
						   (struct bank_place){{-1, -1}, (int)*cpu});

			if (code)
				return open_error(places->plan, code);
		}
	}
	return NULL;
}

struct error *places_add_cpus(struct places *places, const struct number_list *cpus, int cgroup_fd)
{
	AUTO_VECTOR struct cpu_list online = {0};

	cpu_list_read(&online);
	VECTOR_EACH(cpu, &online) {
		if (!cpus->count || number_list_has(cpus, (uint32_t)cpu->number))
			TRY(open_place(places, 0,
				       (struct bank_place){{-1, cgroup_fd}, cpu->number}));
	}
	for (size_t slot = 0; slot < places->plan->slots.count; slot++) {
		const struct counted_event *event = count_plan_event_of(places->plan, slot);

		if (!event->lack && counted_event_is_of_machine(event))
			TRY(open_boxes(places, slot));
	}
	places->cpus = cpus;
	if (places->plan->is_of_whole_cpus)
		places->busy = add_place(places, 0, 0);
	return NULL;
}

void places_drop_process(struct places *places, pid_t pid)
{
	while (places->all.count && VECTOR_LAST(&places->all)->pid == pid)
		drop_last(places);
}

void places_clear(struct places *places)
{
	while (places->all.count)
		drop_last(places);
	vector_deinit(&places->all);
	places->busy = NULL;
}

void places_switch(const struct places *places, bool is_on)
{
	VECTOR_EACH(place, &places->all)
		bank_switch(&(*place)->bank, is_on);
}

static bool is_busy_time(const struct places *places, size_t slot)
{
	return places->busy && counted_event_software_id(count_plan_event_of(places->plan, slot)) ==
				       PERF_COUNT_SW_TASK_CLOCK;
}

static void read_busy_time(struct places *places)
{
	if (!places->busy)
		return;

	struct cpu_times busy = cpu_stat_read(places->cpus).busy;

	for (size_t slot = 0; slot < places->plan->slots.count; slot++) {
		if (is_busy_time(places, slot))
			places->busy->bank.latest[slot] =
				(struct reading){true, (double)(busy.user_ns + busy.system_ns)};
	}
}

void places_read(struct places *places)
{
	read_busy_time(places);
	VECTOR_EACH(place, &places->all)
		bank_read(&(*place)->bank);
}

void places_restart(struct places *places)
{
	read_busy_time(places);
	VECTOR_EACH(place, &places->all)
		bank_restart(&(*place)->bank);
}

static struct count add_up(const struct places *places, size_t slot, bool is_interval)
{
	const char *lack = count_plan_event_of(places->plan, slot)->lack;
	bool is_busy = is_busy_time(places, slot);
	struct count_tally tally = {0};

	if (lack)
		return (struct count){SOURCE_UNAVAILABLE, .note = lack};
	VECTOR_EACH(place, &places->all) {
		const struct bank *bank = &(*place)->bank;
		const struct reading *from = is_interval ? bank->charted : bank->base;

		if (!is_busy || *place == places->busy)
			count_tally_add(&tally, reading_since(bank->latest[slot], from[slot]));
	}
	return count_tally_result(&tally);
}

struct count places_total(const struct places *places, size_t slot)
{
	return add_up(places, slot, false);
}

struct count places_take_interval(struct places *places, size_t slot)
{
	struct count count = add_up(places, slot, true);

	VECTOR_EACH(place, &places->all)
		(*place)->bank.charted[slot] = (*place)->bank.latest[slot];
	return count;
}
