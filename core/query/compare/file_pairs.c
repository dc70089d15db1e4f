#include "core/query/compare/file_pairs.h"

#include <string.h>

#include "core/base/line_diff.h"
#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/query/source_text.h"

/* As in git, a file that keeps half of its lines was renamed. */
#define LEAST_LIKENESS 0.5
#define MOST_TEXTS_TRIED 32
#define MOST_BYTES_TRIED (4U << 20)

static const struct profile *profile_of(const struct file_pairs *pairs, enum side side)
{
	return pairs->pairing->runs[side].profile;
}

static void find_twins(struct file_pairs *pairs)
{
	AUTO(string_pool) struct string_pool paths = {0};
	AUTO(map) struct map baseline_files = {0};

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct profile *profile = profile_of(pairs, side);

		for (uint32_t i = 0; i < profile->files.count; i++) {
			uint32_t path = string_pool_intern(&paths, file_path(profile, i));
			uint32_t twin =
				side == BASELINE ? NO_INDEX : map_get(&baseline_files, path);

			pairs->files[side][i].twin = twin;
			if (side == BASELINE)
				map_put(&baseline_files, path, i);
			else if (twin != NO_INDEX)
				pairs->files[BASELINE][twin].twin = i;
		}
	}
}

struct file_pairs file_pairs_init(const struct pairing *pairing)
{
	struct file_pairs pairs = {.pairing = pairing};

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct profile *profile = profile_of(&pairs, side);

		pairs.files[side] = NEW_ARRAY(struct paired_file, profile->files.count);
		VECTOR_EACH(source, &profile->sources)
			pairs.files[side][source->file].source = source;
	}
	find_twins(&pairs);
	return pairs;
}

void file_pairs_deinit(struct file_pairs *pairs)
{
	for (enum side side = 0; side < SIDE_COUNT; side++)
		free(TAKE(pairs->files[side]));
}

char *file_pairs_text(const struct file_pairs *pairs, enum side side, uint32_t file)
{
	const struct source_text *source =
		file == NO_INDEX ? NULL : pairs->files[side][file].source;
	bool has_text = source && source->status < SOURCE_TEXT_MISSING;

	return has_text ? source_text_decode(&source->text) : NULL;
}

/* A path that both runs have was not renamed. */
static bool is_free(const struct file_pairs *pairs, enum side side, uint32_t file)
{
	return pairs->files[side][file].twin == NO_INDEX && !pairs->files[side][file].is_taken;
}

/* The other run's file that alone shares the most trailing parts of its path. */
static uint32_t closest_path(const struct file_pairs *pairs, enum side side, uint32_t file)
{
	const char *path = file_path(profile_of(pairs, side), file);
	const struct profile *other = profile_of(pairs, !side);
	uint32_t closest = NO_INDEX;
	unsigned longest = 0;

	for (uint32_t i = 0; i < other->files.count; i++) {
		if (pairs->files[!side][i].twin != NO_INDEX)
			continue;

		unsigned shared = path_common_suffix(path, file_path(other, i));

		if (shared >= longest)
			closest = shared > longest ? i : NO_INDEX;
		if (shared > longest)
			longest = shared;
	}
	return closest;
}

/* The other run's file that holds the most of this file's functions. */
static uint32_t home_of_functions(const struct file_pairs *pairs, enum side side, uint32_t file)
{
	const struct pairing *pairing = pairs->pairing;
	const struct profile *own = profile_of(pairs, side);
	const struct profile *other = profile_of(pairs, !side);
	AUTO_FREE size_t *votes = NEW_ARRAY(size_t, other->files.count);
	uint32_t best = NO_INDEX;

	for (size_t i = 0; i < own->functions.count; i++) {
		uint32_t match = pairing->functions[!side][pairing->matching.numbers[side][i]];

		if (own->functions.items[i].file != file || match == NO_INDEX)
			continue;

		uint32_t home = other->functions.items[match].file;

		if (home == NO_INDEX || !is_free(pairs, !side, home))
			continue;
		votes[home]++;
		if (best == NO_INDEX || votes[home] > votes[best])
			best = home;
	}
	return best;
}

uint32_t file_pairs_find(const struct file_pairs *pairs, enum side side, uint32_t file)
{
	uint32_t twin = pairs->files[side][file].twin;

	if (twin != NO_INDEX)
		return pairs->files[!side][twin].is_taken ? NO_INDEX : twin;

	uint32_t closest = closest_path(pairs, side, file);

	/* old/a/util.h is not new/b/util.h if there is an old/b/util.h. */
	if (closest != NO_INDEX && is_free(pairs, !side, closest) &&
	    closest_path(pairs, !side, closest) == file)
		return closest;
	return home_of_functions(pairs, side, file);
}

static bool are_near_in_size(size_t left, size_t right)
{
	return left <= 3 * right && right <= 3 * left;
}

uint32_t file_pairs_find_by_text(const struct file_pairs *pairs, enum side side, uint32_t file)
{
	AUTO_FREE char *text = file_pairs_text(pairs, side, file);
	double highest = LEAST_LIKENESS;
	uint32_t best = NO_INDEX;
	size_t texts_tried = 0;
	size_t bytes_tried = 0;

	if (!text || pairs->files[side][file].twin != NO_INDEX)
		return NO_INDEX;

	size_t size = strlen(text);

	VECTOR_EACH(source, &profile_of(pairs, !side)->sources) {
		if (texts_tried == MOST_TEXTS_TRIED || bytes_tried > MOST_BYTES_TRIED)
			break;
		if (source->status >= SOURCE_TEXT_MISSING || !is_free(pairs, !side, source->file) ||
		    !are_near_in_size(size, source->text.size) ||
		    file_pairs_find(pairs, !side, source->file) != NO_INDEX)
			continue;

		AUTO_FREE char *other = source_text_decode(&source->text);
		double likeness = line_diff_likeness((const char *[]){text, other});

		texts_tried++;
		bytes_tried += size + source->text.size;
		if (likeness >= highest) {
			highest = likeness;
			best = source->file;
		}
	}
	return best;
}
