#include "agent/analyses/regions/region_sums.h"

#include <sys/param.h>

#include "core/base/memory.h"

static struct region_sum *sum_of(struct region_sums *sums, const struct placed_account *accounts,
				 uint32_t account, uint32_t thread)
{
	const struct placed_account *placed = &accounts[account];
	uint64_t key = map_pair_key(thread, placed->name);
	uint32_t index = map_get(&sums->by_thread_and_name, key);

	if (index == NO_INDEX) {
		uint32_t parent = placed->parent == NO_INDEX ? 0 : accounts[placed->parent].name;

		index = (uint32_t)VECTOR_PUSH(&sums->all,
					      (struct region_sum){thread, placed->name, parent});
		map_put(&sums->by_thread_and_name, key, index);
	}
	return &sums->all.items[index];
}

static void add_calls(struct region_figures *sum, const struct region_figures *part)
{
	sum->calls += part->calls;
	sum->recursive_calls += part->recursive_calls;
	sum->cut_calls += part->cut_calls;
	sum->unread_edges += part->unread_edges;
}

static void add_times(struct region_figures *sum, const struct region_figures *part)
{
	sum->wall_ns += part->wall_ns;
	sum->running_ns += part->running_ns;
	sum->delayed_ns += part->delayed_ns;
	sum->blocked_stretches += part->blocked_stretches;
	sum->covered_ns += part->covered_ns;
	for (int i = 0; i < REASON_COUNT; i++)
		sum->seen_ns[i] += part->seen_ns[i];
	for (int i = 0; i < STAMP_COUNT; i++)
		sum->counts[i] += part->counts[i];
}

static void add_readings(struct region_sum *sum, const struct reading *parts, size_t count)
{
	if (!sum->readings)
		sum->readings = NEW_ARRAY(struct reading, count);
	for (size_t slot = 0; slot < count; slot++)
		reading_append(&sum->readings[slot], parts[slot]);
}

void region_sums_add(struct region_sums *sums, const struct placed_account *accounts,
		     uint32_t account, uint32_t thread, const struct region_harvest *harvest)
{
	const struct region_figures *figures = &harvest->figures.items[account];

	add_calls(&sum_of(sums, accounts, account, thread)->figures, figures);
	for (uint32_t i = account; i != NO_INDEX; i = accounts[i].parent) {
		struct region_sum *sum = sum_of(sums, accounts, i, thread);

		add_times(&sum->figures, figures);
		for (int reason = 0; reason < REASON_COUNT; reason++)
			sum->sampled_ns[reason] += accounts[account].sampled_ns[reason];
		if (figures->readings_end)
			add_readings(
				sum,
				&harvest->readings.items[figures->readings_end - sums->slot_count],
				sums->slot_count);
	}
}

void region_sums_deinit(struct region_sums *sums)
{
	VECTOR_EACH(sum, &sums->all)
		free(sum->readings);
	vector_deinit(&sums->all);
	map_deinit(&sums->by_thread_and_name);
}

int64_t region_sum_running_ns(const struct region_sum *sum)
{
	return MIN(sum->figures.running_ns, sum->figures.wall_ns);
}
