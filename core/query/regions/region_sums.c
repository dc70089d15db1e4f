#include "core/query/regions/region_sums.h"

#include <math.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/query/regions/region_names.h"

static void weaken(struct provenance *known, uint32_t source, uint32_t note)
{
	if (source > known->source || (source == known->source && !known->note))
		*known = (struct provenance){source, note};
}

static double amount_of(int64_t value)
{
	return fmax(0, (double)value);
}

void region_sum_add(struct region_sum *sum, const struct region_time *row)
{
	sum->calls += amount_of(row->calls);
	sum->recursive_calls += amount_of(row->recursive_calls);
	sum->cut_calls += amount_of(row->cut_calls);
	sum->wall_ns += amount_of(row->wall_ns);
	sum->running_ns += amount_of(row->running_ns);
	sum->memory_stall_ns += amount_of(MIN(row->memory_stall_ns, row->running_ns));
	for (size_t i = 0; i < REASON_COUNT; i++)
		sum->waiting_ns[i] += amount_of(row->waiting_ns[i]);
	weaken(&sum->time, row->time_source, row->time_note);
	weaken(&sum->stall, row->stall_source, row->stall_note);
	weaken(&sum->waits, row->wait_source, row->wait_note);
}

double region_per_call_ns(const struct region_sum *sum)
{
	double calls = sum->calls - sum->recursive_calls;

	return calls > 0 && sum->time.source != SOURCE_UNAVAILABLE ? rint(sum->wall_ns / calls)
								   : NAN;
}

static bool takes(const struct filter *filter, uint32_t execution, uint32_t thread)
{
	size_t member = MIN(thread, filter->run->threads.count);

	return (filter->execution == NO_INDEX || filter->execution == execution) &&
	       (!filter->threads || filter->threads[member]);
}

/* `places` leads from a name to its position in the list. */
static void add_rows(struct regions *regions, const struct filter *filter, const struct map *places)
{
	for (uint32_t i = 0; i < filter->run->regions.count; i++) {
		const struct region_time *row = &filter->run->regions.items[i];
		uint32_t place = map_get(places, row->region);

		if (place == NO_INDEX || !takes(filter, row->execution, row->thread))
			continue;
		region_sum_add(&regions->list.items[place].sum, row);
		VECTOR_PUSH(&regions->list.items[place].rows, i);
	}
}

/* A region's row without a thread is the sum of those with one, where it has such a row. */
static void add_counts(struct regions *regions, const struct filter *filter,
		       const struct map *places)
{
	const struct profile *run = filter->run;
	AUTO(map) struct map summed = {0};

	VECTOR_EACH(row, &run->event_counts) {
		if (row->region && row->thread == NO_INDEX && !filter->threads)
			map_put(&summed, map_pair_key(row->region, row->execution), 0);
	}
	for (uint32_t i = 0; i < run->event_counts.count; i++) {
		const struct event_count *row = &run->event_counts.items[i];
		uint32_t place = map_get(places, row->region);
		bool has_sum = map_get(&summed, map_pair_key(row->region, row->execution)) == 0;

		if (place != NO_INDEX && (row->thread == NO_INDEX) == has_sum &&
		    takes(filter, row->execution, row->thread))
			VECTOR_PUSH(&regions->list.items[place].counts, i);
	}
}

struct thread_tally {
	size_t count;
	double longest_ns;
};

static void survey_threads(struct region *region, const struct profile *profile)
{
	AUTO_VECTOR VECTOR(struct thread_tally) tallies = {0};
	AUTO(map) struct map places = {0};
	int64_t longest_ns = INT64_MIN;

	VECTOR_EACH(index, &region->rows) {
		const struct region_time *row = &profile->regions.items[*index];
		uint32_t place = group_number(&places, row->execution);

		if (place >= tallies.count)
			VECTOR_PUSH(&tallies, (struct thread_tally){0});
		tallies.items[place].count++;
		tallies.items[place].longest_ns =
			fmax(tallies.items[place].longest_ns, (double)row->wall_ns);
		if (row->wall_ns > longest_ns) {
			longest_ns = row->wall_ns;
			region->parent = row->parent;
		}
	}
	VECTOR_EACH(tally, &tallies) {
		region->threads = MAX(region->threads, tally->count);
		region->longest_thread_ns += tally->longest_ns;
	}
}

static int compare_regions(const void *left_item, const void *right_item)
{
	const struct region *left = left_item;
	const struct region *right = right_item;
	int order = COMPARE(right->sum.wall_ns, left->sum.wall_ns);

	return order ? order : COMPARE(left->name, right->name);
}

struct regions regions_collect(const struct filter *filter)
{
	AUTO_VECTOR region_name_list names = region_names_of(filter->run);
	AUTO(map) struct map places = {0};
	struct regions regions = {filter->run};

	VECTOR_EACH(name, &names) {
		if (!filter->region || filter->region == *name)
			map_put(&places, *name,
				(uint32_t)VECTOR_PUSH(&regions.list, (struct region){*name}));
	}
	if (regions.list.count == 0)
		return regions;
	add_rows(&regions, filter, &places);
	add_counts(&regions, filter, &places);
	VECTOR_EACH(region, &regions.list)
		survey_threads(region, filter->run);
	VECTOR_SORT(&regions.list, compare_regions);
	return regions;
}

struct regions regions_of(const struct profile *profile)
{
	return regions_collect(&(struct filter){.run = profile, .execution = NO_INDEX});
}

static void keep_first(struct regions *regions, size_t count)
{
	for (; regions->list.count > count; regions->list.count--) {
		vector_deinit(&VECTOR_LAST(&regions->list).rows);
		vector_deinit(&VECTOR_LAST(&regions->list).counts);
	}
}

void regions_deinit(struct regions *regions)
{
	keep_first(regions, 0);
	vector_deinit(&regions->list);
}

/* Moves the region at `place`, and then those inside it, to the end of the nested part. */
static void place_family(struct regions *regions, size_t *nested, size_t place, uint32_t depth)
{
	struct region *items = regions->list.items;
	struct region moved = items[place];

	memmove(items + *nested + 1, items + *nested, (place - *nested) * sizeof(*items));
	moved.depth = depth;
	items[(*nested)++] = moved;
	for (size_t i = *nested; i < regions->list.count;) {
		if (items[i].parent == moved.name) {
			place_family(regions, nested, i, depth + 1);
			i = *nested;
		} else {
			i++;
		}
	}
}

/* Regions that were each inside the other have no outermost, so the longest stands for it. */
static size_t next_outermost(const struct regions *regions, const struct map *listed, size_t from)
{
	for (size_t i = from; i < regions->list.count; i++) {
		if (map_get(listed, regions->list.items[i].parent) == NO_INDEX)
			return i;
	}
	return from;
}

void regions_nest(struct regions *regions, size_t limit)
{
	AUTO(map) struct map listed = {0};

	keep_first(regions, MIN(limit, REGION_ROW_LIMIT));
	VECTOR_EACH(region, &regions->list)
		map_put(&listed, region->name, 0);
	for (size_t nested = 0; nested < regions->list.count;)
		place_family(regions, &nested, next_outermost(regions, &listed, nested), 0);
}
