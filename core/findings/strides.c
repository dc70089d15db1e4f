/* Loops that fetch a whole cache line for a few bytes of it. */
#include <inttypes.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/findings/blame.h"
#include "core/findings/rules.h"
#include "core/query/memory/patterns.h"
#include "core/query/memory/places.h"
#include "core/query/memory/shared_lines.h"
#include "core/query/units.h"

#define LEAST_SHARE 0.1

enum {
	FINDING_LIMIT = 3,
	/* A shorter stride is more likely the size of a struct than that of a row. */
	ROW_BYTES = 512,
};

/* "16,384". The caller frees it. */
static char *with_commas(uint64_t number)
{
	AUTO_FREE char *digits = text_format("%" PRIu64, number);
	struct buffer text = {0};

	for (size_t i = 0, count = strlen(digits); i < count; i++)
		buffer_format(&text, "%s%c", i && (count - i) % 3 == 0 ? "," : "", digits[i]);
	return buffer_take(&text);
}

static void report(const struct survey *survey, const struct hot_pattern *pattern,
		   struct place place, struct findings *findings)
{
	const struct profile *profile = survey->profile;
	const struct access_pattern *row = pattern->row;
	uint64_t length =
		row->stride_bytes < 0 ? -(uint64_t)row->stride_bytes : (uint64_t)row->stride_bytes;
	struct finding *finding = finding_add(findings, "strided-access", "Strided access",
					      pattern->cost.value / survey->cpu_ns);
	AUTO_JSON json_t *json = hot_pattern_to_json(survey->cpu, pattern);
	AUTO_FREE char *where = place_text(profile, place);
	AUTO_FREE char *stride = with_commas(length);

	finding_set_place(finding, profile, place);
	finding->text = text_format(
		"%s moves %s bytes each iteration, and uses %.0f of every %u bytes fetched.", where,
		stride, row->used_bytes, profile_line_bytes(profile));
	finding->advice = text_copy(
		length >= ROW_BYTES
			? "Swap the loops, so that the inner one walks along a row. If another "
			  "array would then go by columns, as in a transpose, work on tiles."
			: "Keep the fields that this loop uses in an array of their own, or swap "
			  "the loops.");
	finding->details = json_pack("{sI sO sO sO}", "stride_bytes", (json_int_t)row->stride_bytes,
				     "used_bytes", json_object_get(json, "used_bytes"),
				     "code_address", json_object_get(json, "code_address"), "data",
				     json_object_get(json, "data"));
	finding_add_cost(finding, survey, pattern->cost, "in this loop's body");
	finding_add_evidence(finding, "A breakpoint followed %u %s in a row%s%.80s, at %s+%s.",
			     row->accesses, row->flags & ACCESS_WRITES ? "stores" : "loads",
			     row->object ? " in " : "", profile_string(profile, row->object),
			     json_get_text(json, "module"), json_get_text(json, "code_address"));
}

void find_strides(const struct survey *survey, struct findings *findings)
{
	AUTO_VECTOR struct hot_patterns patterns = {0};
	AUTO(map) struct map told = {0};

	if (survey->cpu)
		hot_patterns_find(survey->cpu, &patterns);
	VECTOR_EACH(pattern, &patterns) {
		if (!pattern->is_wasteful || told.count == FINDING_LIMIT ||
		    !survey_is_notable(survey, pattern->cost, LEAST_SHARE))
			continue;

		const struct frame *frame = &survey->profile->frames.items[access_own_frame(
			survey->profile, pattern->row->location, pattern->row->stack)];
		uint64_t key = map_pair_key(frame->function, frame->line);

		if (map_get(&told, key) == NO_INDEX)
			report(survey, pattern,
			       (struct place){frame->function, frame->file, frame->line}, findings);
		map_put(&told, key, 0);
	}
}
