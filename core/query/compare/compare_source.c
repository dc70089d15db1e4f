#include "core/query/compare/compare_source.h"

#include "core/base/line_diff.h"
#include "core/base/memory.h"
#include "core/query/compare/aligned_file.h"
#include "core/query/report.h"

/* The function in one run. */
struct half {
	uint32_t number;
	const struct function *function; /* NULL if the run has none to show */
	struct listing listing;
	const struct file_cost **costs; /* for each file of the run: the listing's, or NULL */
};

struct source_pair {
	struct pairing pairing;
	struct file_pairs files;
	struct half halves[SIDE_COUNT];
};

static void source_pair_deinit(struct source_pair *pair)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		listing_deinit(&pair->halves[side].listing);
		free(pair->halves[side].costs);
	}
	file_pairs_deinit(&pair->files);
	pairing_deinit(&pair->pairing);
}
DEFINE_AUTO_DEINIT(source_pair)

static void add_spreads(struct listing *listing, const struct pairing *pairing, enum side side,
			uint32_t function)
{
	struct weighing spreads = pairing->runs[side];
	AUTO_FREE wait_spread *stacks = wait_spreads_of_stacks(pairing->mixes[side], &spreads);

	spreads.stacks = stacks;
	listing_add_spreads(listing, &spreads, function, pairing->matching.numbers[side]);
}

static void fill_half(struct source_pair *pair, enum side side, uint32_t number)
{
	const struct weighing *run = &pair->pairing.runs[side];
	uint32_t function = pair->pairing.functions[side][number];
	struct half *half = &pair->halves[side];

	if (function == NO_INDEX)
		return;
	half->number = number;
	half->function = &run->profile->functions.items[function];
	half->costs = NEW_ARRAY(const struct file_cost *, run->profile->files.count);
	listing_init(&half->listing, run, function, pair->pairing.matching.numbers[side]);
	if (pairing_has_waits(&pair->pairing))
		add_spreads(&half->listing, &pair->pairing, side, function);
	VECTOR_EACH(file, &half->listing.files)
		half->costs[file->file] = file;
}

static uint32_t own_file(const struct half *half)
{
	return half->function ? half->function->file : NO_INDEX;
}

/* The other run's version of the file that declares the function. */
static uint32_t find_own_file(const struct source_pair *pair, enum side side)
{
	uint32_t file = own_file(&pair->halves[side]);
	uint32_t found = own_file(&pair->halves[!side]);

	if (found == NO_INDEX)
		found = file_pairs_find(&pair->files, side, file);
	return found == NO_INDEX ? file_pairs_find_by_text(&pair->files, side, file) : found;
}

/* The lines of the other run's file that stand beside the function's head and sampled lines. */
static struct map find_facing_lines(const struct source_pair *pair, enum side side,
				    uint32_t other_file)
{
	const struct half *half = &pair->halves[side];
	const struct file_cost *own = half->costs[own_file(half)];
	AUTO_FREE char *text = file_pairs_text(&pair->files, side, own->file);
	AUTO_FREE char *other_text = file_pairs_text(&pair->files, !side, other_file);
	struct map facing = {0};

	/* In a file that was not edited, nothing took the function's place. */
	if (!text || !other_text || text_equals(text, other_text))
		return facing;

	AUTO(line_diff)
	struct line_diff diff =
		line_diff_find((const char *[]){text, other_text}, (uint32_t[2]){0});

	for (size_t i = 0; i <= own->line_count; i++) {
		uint32_t line = i < own->line_count ? own->lines[i].line : half->function->line;

		if (line && line <= diff.line_counts[0])
			map_put(&facing, line_diff_partner(&diff, 0, line), line);
	}
	map_remove(&facing, 0);
	return facing;
}

/* For a function of one run, the one that only the other run has in its place; or NO_INDEX. */
static uint32_t find_successor(const struct source_pair *pair, enum side side)
{
	const struct pairing *pairing = &pair->pairing;
	const struct profile *other = pairing->runs[!side].profile;
	const struct half *half = &pair->halves[side];
	uint32_t file = own_file(half) == NO_INDEX ? NO_INDEX : find_own_file(pair, side);

	if (file == NO_INDEX)
		return NO_INDEX;

	AUTO(map) struct map facing = find_facing_lines(pair, side, file);
	AUTO_FREE size_t *votes = NEW_ARRAY(size_t, pairing->matching.count);
	uint32_t best = NO_INDEX;

	for (size_t i = 0; i < other->frames.count; i++) {
		const struct frame *frame = &other->frames.items[i];
		const struct function *function = frame_function(other, i);
		uint32_t number = pairing->matching.numbers[!side][frame->function];

		if (function->file != file || frame->file != file ||
		    pairing->functions[side][number] != NO_INDEX)
			continue;
		votes[number] += map_get(&facing, frame->line) != NO_INDEX;
		votes[number] += map_get(&facing, function->line) != NO_INDEX;
		if (votes[number] > (best == NO_INDEX ? 0 : votes[best]))
			best = number;
	}
	return best;
}

static struct error *no_such_function(const char *field, uint32_t number)
{
	return error_with_field(error_create(ERROR_NOT_FOUND,
					     "Choose one from the rows of this comparison.",
					     "These runs have no function %u", number),
				field);
}

static struct error *fill_halves(struct source_pair *pair,
				 const struct compare_source_request *request)
{
	if (!pairing_has(&pair->pairing, request->function))
		return no_such_function("function", request->function);
	if (request->has_against && !pairing_has(&pair->pairing, request->against))
		return no_such_function("against", request->against);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		fill_half(pair, side, request->function);

	enum side lacking = pair->halves[BASELINE].function ? CANDIDATE : BASELINE;

	if (pair->halves[lacking].function)
		return NULL;

	uint32_t other = request->has_against ? request->against : find_successor(pair, !lacking);

	if (other != NO_INDEX)
		fill_half(pair, lacking, other);
	return NULL;
}

static void add_file(json_t *files, struct source_pair *pair, enum side side, uint32_t file,
		     uint32_t other_file)
{
	struct file_version versions[SIDE_COUNT] = {0};

	versions[side].file = file;
	versions[!side].file = other_file;
	for (enum side each = 0; each < SIDE_COUNT; each++) {
		const struct half *half = &pair->halves[each];
		struct file_version *version = &versions[each];

		if (version->file == NO_INDEX)
			continue;
		pair->files.files[each][version->file].is_taken = true;
		version->cost = half->function ? half->costs[version->file] : NULL;
		version->index =
			version->cost ? (size_t)(version->cost - half->listing.files.items) : 0;
		version->pin = version->file == own_file(half) ? half->function->line : 0;
	}
	json_array_append_new(files, aligned_file_to_json(&pair->files, versions));
}

static json_t *files_to_json(struct source_pair *pair)
{
	enum side lead = own_file(&pair->halves[CANDIDATE]) == NO_INDEX ? BASELINE : CANDIDATE;
	uint32_t own = own_file(&pair->halves[lead]);
	json_t *files = json_array();

	if (own != NO_INDEX)
		add_file(files, pair, lead, own, find_own_file(pair, lead));
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		VECTOR_EACH(listed, &pair->halves[side].listing.files) {
			if (!pair->files.files[side][listed->file].is_taken)
				add_file(files, pair, side, listed->file,
					 file_pairs_find(&pair->files, side, listed->file));
		}
	}
	return files;
}

static struct cost cost_of_number(const struct pairing *pairing, enum side side, uint32_t number)
{
	const struct profile *profile = pairing->runs[side].profile;
	const uint32_t *numbers = pairing->matching.numbers[side];
	AUTO_FREE uint32_t *groups = NEW_ARRAY(uint32_t, profile->frames.count);

	for (size_t i = 0; i < profile->frames.count; i++)
		groups[i] = numbers[profile->frames.items[i].function] == number ? 0 : NO_INDEX;

	AUTO_FREE struct cost *cost = tally_frames(&pairing->runs[side], groups, 1);

	return *cost;
}

static json_t *half_to_json(const struct source_pair *pair, enum side side)
{
	const struct pairing *pairing = &pair->pairing;
	const struct profile *profile = pairing->runs[side].profile;
	const struct half *half = &pair->halves[side];

	if (!half->function)
		return json_null();

	const json_t *recording = json_object_get(profile->facts, "recording");
	struct cost cost = cost_of_number(pairing, side, half->number);
	json_t *json = json_object();

	paired_names_set(json, pairing_names(pairing, half->number));
	json_set_text(json, "module",
		      profile_string(profile, function_module(profile, half->function)->name));
	json_set_text(json, "file", file_path(profile, half->function->file));
	json_set_quantity(json, "line", half->function->line ? (double)half->function->line : NAN);
	json_set_integer(json, "function_id", pairing->functions[side][half->number]);
	json_set_quantity(json, "self", pairing_scaled(pairing, side, cost.self.value));
	json_set_quantity(json, "total", pairing_scaled(pairing, side, cost.total.value));
	json_set_quantity(json, "self_without_line",
			  pairing_scaled(pairing, side, half->listing.self_without_line));
	json_set_bool(json, "skid_corrected", json_get_bool(recording, "skid_corrected"));
	json_object_set_new(json, "problems",
			    listing_problems_to_json(profile, half->function, &half->listing));
	return json;
}

struct error *query_compare_source(const struct profile *baseline, const struct profile *candidate,
				   const struct compare_source_request *request, json_t **out)
{
	AUTO(source_pair) struct source_pair pair = {0};

	TRY(pairing_init(&pair.pairing, baseline, candidate, &request->pairing));
	pair.files = file_pairs_init(&pair.pairing);
	TRY(fill_halves(&pair, request));

	json_t *json = json_object();

	json_object_set_new(json, "metric", scale_to_json(&pair.pairing.runs[BASELINE].scale));
	json_set_text(json, "scale", divisor_names[pair.pairing.divisor]);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		json_object_set_new(json, side_names[side], half_to_json(&pair, side));
	json_object_set_new(json, "files", files_to_json(&pair));
	*out = json;
	return NULL;
}
