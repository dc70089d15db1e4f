#include "core/findings/miss_sites.h"

#include "core/base/memory.h"
#include "core/query/ownership.h"

/* In order, an instruction that reads 32 bytes misses every other time. */
#define SCATTERED_INSTRUCTION_RATIO 0.55

/* One copy in an unrolled loop can miss every time, but then its line's others do not. */
#define SCATTERED_LINE_RATIO 0.3

/* The sums of two events at each location and at each line. */
struct tally {
	const struct profile *profile;
	double *locations[2];
	uint32_t *site_of_location;
	VECTOR(struct tallied_site) sites;
};

struct tallied_site {
	struct place place;
	double sums[2];
	double blamed;
};

enum {
	MISSES,
	ACCESSES
};

static void tally_deinit(struct tally *tally)
{
	free(tally->locations[MISSES]);
	free(tally->locations[ACCESSES]);
	free(tally->site_of_location);
	vector_deinit(&tally->sites);
}
DEFINE_AUTO_DEINIT(tally)

static double *sum_by_location(const struct profile *profile, const char *event)
{
	struct scale scale = scale_of_metric(profile, metric_find(profile, event));
	double *sums = NEW_ARRAY(double, profile->locations.count);

	VECTOR_EACH(sample, &profile->samples) {
		if (scale_takes(&scale, sample))
			sums[profile->stacks.items[sample->stack].location] +=
				scale_value(&scale, sample);
	}
	return sums;
}

static struct place place_of(const struct profile *profile, const struct location *location)
{
	const struct frame *frame = &profile->frames.items[location->frame];

	while (frame->caller != NO_INDEX &&
	       function_ownership(profile, frame->function) == OWNED_BY_RUNTIME)
		frame = &profile->frames.items[frame->caller];
	return (struct place){frame->function, frame->file, frame->line};
}

static void tally_init(struct tally *tally, const struct profile *profile, const char *misses,
		       const char *accesses)
{
	AUTO(string_pool) struct string_pool places = {0};

	*tally = (struct tally){
		profile,
		{sum_by_location(profile, misses), sum_by_location(profile, accesses)},
		NEW_ARRAY(uint32_t, profile->locations.count)};
	for (size_t i = 0; i < profile->locations.count; i++) {
		if (tally->locations[MISSES][i] <= 0 && tally->locations[ACCESSES][i] <= 0)
			continue;

		struct place place = place_of(profile, &profile->locations.items[i]);
		uint32_t site = string_pool_intern_bytes(&places, &place, sizeof(place));

		if (site >= tally->sites.count)
			VECTOR_PUSH(&tally->sites, (struct tallied_site){place});
		tally->site_of_location[i] = site;
		tally->sites.items[site].sums[MISSES] += tally->locations[MISSES][i];
		tally->sites.items[site].sums[ACCESSES] += tally->locations[ACCESSES][i];
	}
}

/* Unoptimised lines are full of accesses to the stack, and the C library's copies go in order. */
static bool is_scattered(const struct tally *tally, size_t index, const struct tallied_site *site)
{
	const struct profile *profile = tally->profile;
	const struct location *location = &profile->locations.items[index];

	return tally->locations[MISSES][index] >
		       SCATTERED_INSTRUCTION_RATIO * tally->locations[ACCESSES][index] &&
	       (site->sums[MISSES] > SCATTERED_LINE_RATIO * site->sums[ACCESSES] ||
		location->flags & LOCATION_UNOPTIMISED) &&
	       !module_is_c_library(profile, &profile->modules.items[location->module]);
}

static int compare_blame(const void *left, const void *right)
{
	return COMPARE(((const struct tallied_site *)right)->blamed,
		       ((const struct tallied_site *)left)->blamed);
}

struct blame blame_scattered_misses(const struct profile *profile, const char *misses,
				    const char *accesses)
{
	AUTO(tally) struct tally tally = {0};
	struct blame blame = {0};

	tally_init(&tally, profile, misses, accesses);
	for (size_t i = 0; i < profile->locations.count && tally.sites.count; i++) {
		struct tallied_site *site = &tally.sites.items[tally.site_of_location[i]];

		if (tally.locations[MISSES][i] <= 0 || (accesses && !is_scattered(&tally, i, site)))
			continue;
		site->blamed += tally.locations[MISSES][i];
		blame.total.value += tally.locations[MISSES][i];
	}
	VECTOR_SORT(&tally.sites, compare_blame);
	VECTOR_EACH(site, &tally.sites) {
		if (site->blamed > 0)
			blame_add_site(&blame, (struct blamed_site){site->place, {site->blamed}});
	}
	return blame;
}

struct blame blame_event(const struct profile *profile, const char *event)
{
	return blame_scattered_misses(profile, event, NULL);
}
