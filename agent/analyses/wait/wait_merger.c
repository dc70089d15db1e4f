#include "agent/analyses/wait/wait_merger.h"

#include <sys/param.h>

#include "agent/analyses/wait/ledger.h"
#include "core/base/clock.h"

#define SHORTEST_WINDOW_NS NS_PER_MS
#define LONGEST_WINDOW_NS (1024 * NS_PER_MS)
#define COUNTING_NS (250 * NS_PER_MS)

/* In each COUNTING_NS. */
enum {
	MOST_SAMPLES = 1500,
	FEW_SAMPLES = MOST_SAMPLES / 4,
};

/* Two kinds with one key only miss a chance to merge. */
static uint64_t kind_key(const struct sample *wait)
{
	return map_pair_key(wait->thread, wait->stack) ^
	       map_pair_key(wait->cpu, wait->labels) * 0x9e3779b97f4a7c15U;
}

static bool can_join(const struct wait_merger *merger, const struct sample *sample,
		     const struct sample *wait)
{
	int64_t from_ns = MIN(sample->time_ns, wait->time_ns);
	int64_t to_ns = MAX(sample->time_ns + sample->weight, wait->time_ns + wait->weight);

	return sample->thread == wait->thread && sample->stack == wait->stack &&
	       sample->labels == wait->labels && sample->cpu == wait->cpu &&
	       to_ns - from_ns <= merger->window_ns;
}

static void adapt_window(struct wait_merger *merger, int64_t now_ns)
{
	int64_t counted_ns = now_ns - merger->counting_since_ns;

	if (merger->added_count >= MOST_SAMPLES)
		merger->window_ns =
			MIN(LONGEST_WINDOW_NS, MAX(SHORTEST_WINDOW_NS, 2 * merger->window_ns));
	else if (counted_ns < COUNTING_NS)
		return;
	else if (merger->wait_count < MOST_SAMPLES || counted_ns > 2 * COUNTING_NS)
		merger->window_ns = 0;
	else if (merger->added_count < FEW_SAMPLES)
		merger->window_ns = MAX(SHORTEST_WINDOW_NS, merger->window_ns / 2);
	merger->counting_since_ns = now_ns;
	merger->added_count = 0;
	merger->wait_count = 0;
}

void wait_merger_add(struct wait_merger *merger, struct sample wait, uint32_t stretch,
		     int64_t now_ns)
{
	uint32_t index = map_get(&merger->latest_by_kind, kind_key(&wait));
	struct shared_sample *latest = index == NO_INDEX ? NULL : &merger->samples.items[index];

	if (stretch == NO_STRETCH) {
		VECTOR_PUSH(&merger->long_waits, wait);
		return;
	}
	adapt_window(merger, now_ns);
	merger->wait_count++;
	if (latest && latest->stretch == stretch && can_join(merger, &latest->sample, &wait)) {
		struct sample *sample = &latest->sample;

		sample->time_ns = MIN(sample->time_ns, wait.time_ns);
		sample->weight += wait.weight;
		sample->waits += wait.waits;
		return;
	}
	merger->added_count++;
	map_put(&merger->latest_by_kind, kind_key(&wait),
		(uint32_t)VECTOR_PUSH(&merger->samples, (struct shared_sample){wait, stretch}));
}

void wait_merger_take(struct wait_merger *merger, int64_t now_ns, struct sample_list *out)
{
	uint32_t kept = 0;

	VECTOR_EACH(wait, &merger->long_waits)
		VECTOR_PUSH(out, *wait);
	merger->long_waits.count = 0;
	map_deinit(&merger->latest_by_kind);
	VECTOR_EACH(shared, &merger->samples) {
		const struct sample *sample = &shared->sample;

		if (sample->time_ns + merger->window_ns <= now_ns) {
			VECTOR_PUSH(out, *sample);
			continue;
		}
		map_put(&merger->latest_by_kind, kind_key(sample), kept);
		merger->samples.items[kept++] = *shared;
	}
	merger->samples.count = kept;
}

void wait_merger_deinit(struct wait_merger *merger)
{
	vector_deinit(&merger->long_waits);
	vector_deinit(&merger->samples);
	map_deinit(&merger->latest_by_kind);
}
