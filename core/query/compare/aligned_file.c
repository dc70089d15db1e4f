#include "core/query/compare/aligned_file.h"

#include <string.h>
#include <sys/param.h>

#include "core/base/line_diff.h"
#include "core/query/compare/noise.h"

/* Standard errors that a change must pass. A file has many lines, and each is a chance to err. */
#define NOISE_ERRORS 3

static const char *const kind_names[ROW_KIND_COUNT] = {
	[ROW_SAME] = "same",	     [ROW_SPACED] = "spaced",	[ROW_EDITED] = "edited",
	[ROW_REPLACED] = "replaced", [ROW_REMOVED] = "removed", [ROW_ADDED] = "added",
	[ROW_UNKNOWN] = "unknown",
};
static const char *const line_keys[SIDE_COUNT] = {"baseline_line", "candidate_line"};
static const char *const total_keys[SIDE_COUNT] = {"baseline_total", "candidate_total"};

static size_t count_lines(const char *text)
{
	size_t count = 0;

	for (; text && *text; text++)
		count += *text == '\n' || text[1] == '\0';
	return count;
}

/* Returns what the lines were aligned by: NULL if there is only one version. */
static const char *align(struct line_diff *diff, const struct file_version versions[SIDE_COUNT],
			 const char *const texts[SIDE_COUNT])
{
	const uint32_t pin[] = {versions[BASELINE].pin, versions[CANDIDATE].pin};
	bool has_both = versions[BASELINE].file != NO_INDEX && versions[CANDIDATE].file != NO_INDEX;
	const char *method = has_both ? "number" : NULL;
	uint64_t counts[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct file_cost *cost = versions[side].cost;

		/* A file that was cut since the build still shows all its cost, on empty lines. */
		counts[side] = count_lines(texts[side]);
		if (cost && cost->line_count)
			counts[side] = MAX(counts[side], cost->lines[cost->line_count - 1].line);
	}
	/* Most headers that code is inlined from are long and unchanged. */
	if (texts[BASELINE] && text_equals(texts[BASELINE], texts[CANDIDATE]) &&
	    pin[BASELINE] == pin[CANDIDATE]) {
		line_diff_append(diff, ROW_SAME, count_lines(texts[BASELINE]));
		method = "text";
	} else if (texts[BASELINE] && texts[CANDIDATE]) {
		*diff = line_diff_find(texts, pin);
		method = diff->is_rough ? "rough-text" : "text";
	} else if (pin[BASELINE] && pin[CANDIDATE]) {
		uint32_t shared = MIN(pin[BASELINE], pin[CANDIDATE]);

		line_diff_append(diff, ROW_REMOVED, pin[BASELINE] - shared);
		line_diff_append(diff, ROW_ADDED, pin[CANDIDATE] - shared);
	}
	/* A version without text is not known to end, so it keeps up with the other. */
	for (enum side side = 0; side < SIDE_COUNT && has_both; side++) {
		if (!texts[side] && counts[!side] > diff->line_counts[!side])
			counts[side] = MAX(counts[side], diff->line_counts[side] + counts[!side] -
								 diff->line_counts[!side]);
	}
	line_diff_extend(diff, ROW_UNKNOWN, counts);
	return method;
}

static void set_line(json_t *json, enum side side, uint64_t line)
{
	json_set_quantity(json, line_keys[side], line ? (double)line : NAN);
}

static json_t *blocks_to_json(const struct line_diff *diff)
{
	json_t *blocks = json_array();

	VECTOR_EACH(block, &diff->blocks) {
		json_t *json = json_object();

		json_set_text(json, "kind", kind_names[block->kind]);
		json_set_integer(json, "row", (int64_t)block->row);
		json_set_integer(json, "count", (int64_t)block->count);
		set_line(json, BASELINE, block->kind == ROW_ADDED ? 0 : block->start[0] + 1);
		set_line(json, CANDIDATE, block->kind == ROW_REMOVED ? 0 : block->start[1] + 1);
		json_array_append_new(blocks, json);
	}
	return blocks;
}

/* A line's waits vary as those of a function with the same reasons would in single runs. */
static double wait_noise_between(const struct pairing *pairing,
				 const struct amount amounts[SIDE_COUNT],
				 const wait_spread spreads[SIDE_COUNT])
{
	struct noise_model model = noise_model_of(pairing, pairing->divisor);
	struct sampled_cost costs[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		model.batches[side].count = 1;
		costs[side] = (struct sampled_cost){
			.estimate.value = pairing_scaled(pairing, side, amounts[side].value),
			.spread = spreads[side]};
	}

	struct contrast contrast = noise_contrast_function(&model, costs);

	return contrast_margin(&contrast);
}

/* The sampling error of a difference, with samples taken as independent events. */
static double sampling_noise_between(const struct pairing *pairing,
				     const struct amount amounts[SIDE_COUNT])
{
	double error = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		const struct amount *whole = &pairing->runs[side].total;
		/* Even a line without samples may have been one short. */
		double step = whole->samples ? whole->value / (double)whole->samples : 0;
		double own = amounts[side].samples
				     ? amounts[side].value / sqrt((double)amounts[side].samples)
				     : 0;

		error = hypot(error, pairing_scaled(pairing, side, hypot(own, step)));
	}
	return NOISE_ERRORS * error;
}

static double noise_between(const struct pairing *pairing, const struct line_cost lines[SIDE_COUNT],
			    bool is_total)
{
	struct amount amounts[SIDE_COUNT];
	wait_spread spreads[SIDE_COUNT];

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		amounts[side] = is_total ? lines[side].cost.total : lines[side].cost.self;
		spreads[side] = is_total ? lines[side].spread.total : lines[side].spread.self;
	}
	return pairing_has_waits(pairing) ? wait_noise_between(pairing, amounts, spreads)
					  : sampling_noise_between(pairing, amounts);
}

static void set_costs(json_t *json, const struct pairing *pairing,
		      const struct line_cost lines[SIDE_COUNT])
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		json_set_quantity(json, side_names[side],
				  pairing_scaled(pairing, side, lines[side].cost.self.value));
		json_set_quantity(json, total_keys[side],
				  pairing_scaled(pairing, side, lines[side].cost.total.value));
	}
	json_set_quantity(json, "noise", noise_between(pairing, lines, false));
	json_set_quantity(json, "total_noise", noise_between(pairing, lines, true));
}

/* The row of a version's line with cost, or past every row if it has no more. */
static uint64_t row_of(const struct line_diff *diff, enum side side, const struct file_cost *cost,
		       size_t index)
{
	if (!cost || index == cost->line_count)
		return UINT64_MAX;
	return line_diff_row(diff, side, cost->lines[index].line);
}

static json_t *lines_to_json(const struct pairing *pairing, const struct line_diff *diff,
			     const struct file_version versions[SIDE_COUNT])
{
	size_t next[SIDE_COUNT] = {0};
	json_t *lines = json_array();

	for (;;) {
		const uint64_t rows[] = {row_of(diff, BASELINE, versions[0].cost, next[0]),
					 row_of(diff, CANDIDATE, versions[1].cost, next[1])};
		uint64_t row = MIN(rows[0], rows[1]);
		struct line_cost costs[SIDE_COUNT] = {0};

		if (row == UINT64_MAX)
			return lines;

		json_t *json = json_object();

		json_set_integer(json, "row", (int64_t)row);
		for (enum side side = 0; side < SIDE_COUNT; side++) {
			if (rows[side] != row)
				continue;

			const struct line_cost *line = &versions[side].cost->lines[next[side]++];

			costs[side] = *line;
			set_line(json, side, line->line);
			set_line(json, !side, line_diff_partner(diff, side, line->line));
		}
		set_costs(json, pairing, costs);
		json_array_append_new(lines, json);
	}
}

static json_t *version_to_json(const struct file_pairs *pairs, enum side side,
			       const struct file_version *version, const char *text)
{
	if (version->file == NO_INDEX)
		return json_null();

	const struct pairing *pairing = pairs->pairing;
	const struct source_text *source = pairs->files[side][version->file].source;
	struct cost cost = version->cost ? version->cost->cost : (struct cost){0};
	json_t *json = json_object();

	json_set_text(json, "path", file_path(pairing->runs[side].profile, version->file));
	json_set_text(json, "status",
		      source_status_names[source ? source->status : SOURCE_TEXT_MISSING]);
	json_set_text(json, "text", text);
	json_set_quantity(json, "index", version->cost ? (double)version->index : NAN);
	json_set_quantity(json, "self", pairing_scaled(pairing, side, cost.self.value));
	json_set_quantity(json, "total", pairing_scaled(pairing, side, cost.total.value));
	return json;
}

json_t *aligned_file_to_json(const struct file_pairs *pairs,
			     const struct file_version versions[SIDE_COUNT])
{
	AUTO_FREE char *before = file_pairs_text(pairs, BASELINE, versions[BASELINE].file);
	AUTO_FREE char *after = file_pairs_text(pairs, CANDIDATE, versions[CANDIDATE].file);
	AUTO(line_diff) struct line_diff diff = {0};
	const char *method = align(&diff, versions, (const char *[]){before, after});
	bool is_same = before && text_equals(before, after);
	json_t *json = json_object();

	json_object_set_new(json, "baseline",
			    version_to_json(pairs, BASELINE, &versions[BASELINE], before));
	json_object_set_new(
		json, "candidate",
		version_to_json(pairs, CANDIDATE, &versions[CANDIDATE], is_same ? NULL : after));
	json_set_bool(json, "same_text", is_same);
	json_set_text(json, "aligned_by", method);
	json_set_bool(json, "moved", diff.is_moved);
	json_object_set_new(json, "blocks", blocks_to_json(&diff));
	json_object_set_new(json, "lines", lines_to_json(pairs->pairing, &diff, versions));
	return json;
}
