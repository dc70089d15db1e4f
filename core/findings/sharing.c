/* Cache lines that threads fight over. */
#include <inttypes.h>

#include "core/base/buffer.h"
#include "core/findings/blame.h"
#include "core/findings/rules.h"
#include "core/query/memory/line_parts.h"
#include "core/query/memory/places.h"
#include "core/query/units.h"

/* A line with a few percent of the samples may cost nothing at all. */
#define LEAST_SHARE 0.05

enum {
	FINDING_LIMIT = 3,
	NAMED_FIELD_LIMIT = 4,
	/* The lines of an array, or of repeated executions, add up to one finding. */
	SUMMED_LINE_LIMIT = 1000,
};

/* The lines that one place in the code fights over. */
struct quarrel {
	const struct shared_line *example; /* the costliest */
	uint32_t frame;
	struct amount cost;
	size_t lines;
	size_t hitm;
	double hitm_cycles;
};

typedef VECTOR(struct quarrel) quarrel_list;

static void sum_by_place(const struct profile *profile, const struct shared_lines *shared,
			 quarrel_list *quarrels)
{
	AUTO(map) struct map by_place = {0};

	for (size_t i = 0; i < shared->lines.count && i < SUMMED_LINE_LIMIT; i++) {
		const struct shared_line *line = &shared->lines.items[i];
		const struct data_access *main = shared_line_main_access(line);
		uint32_t frame = access_own_frame(profile, main->location, main->stack);
		const struct frame *place = &profile->frames.items[frame];
		uint64_t key = map_pair_key(place->function,
					    2 * place->line + (line->kind == SHARING_TRUE));
		uint32_t index = map_get(&by_place, key);

		if (line->kind == SHARING_UNCLEAR)
			continue;
		if (index >= quarrels->count) {
			index = (uint32_t)VECTOR_PUSH(quarrels, (struct quarrel){line, frame});
			map_put(&by_place, key, index);
		}
		amount_add(&quarrels->items[index].cost, line->contended);
		quarrels->items[index].lines++;
		quarrels->items[index].hitm += line->hitm;
		quarrels->items[index].hitm_cycles += line->hitm_cycles;
	}
}

/* "a, b and c". Fields without names go by their offsets. The caller frees it. */
static char *list_fields(const json_t *line)
{
	const json_t *offsets = json_object_get(line, "offsets");
	size_t count = MIN(json_array_size(offsets), NAMED_FIELD_LIMIT);
	bool has_more = json_array_size(offsets) > count;
	bool has_names = true;
	struct buffer text = {0};

	for (size_t i = 0; i < count; i++)
		has_names &= json_get_text(json_array_get(offsets, i), "name") != NULL;
	if (!has_names)
		buffer_append_text(&text, count == 1 ? "offset " : "offsets ");
	for (size_t i = 0; i < count; i++) {
		const json_t *field = json_array_get(offsets, i);

		if (i)
			buffer_append_text(&text, i + 1 < count || has_more ? ", " : " and ");
		if (has_names)
			buffer_format(&text, "%.80s", json_get_text(field, "name"));
		else
			buffer_format(&text, "%" PRId64, json_get_integer(field, "offset"));
	}
	buffer_append_text(&text, has_more ? " and more" : "");
	if (!has_names)
		buffer_format(&text, " of %s (%.80s)", json_get_text(line, "address"),
			      json_get_text(line, "data") ?: "unnamed");
	return buffer_take(&text);
}

static void say(struct finding *finding, const struct profile *profile, const json_t *line)
{
	bool is_true = text_equals(finding->kind, "true-sharing");
	AUTO_FREE char *fields = list_fields(line);
	AUTO_FREE char *function = place_text(profile, finding->place);
	AUTO_FREE char *place =
		finding->place.line
			? text_copy(function)
			: text_format("%s, at %s+%s", function, json_get_text(line, "module"),
				      json_get_text(line, "code_address"));
	AUTO_FREE char *share = units_format_share(finding->share);
	AUTO_FREE char *cost = isnan(finding->share)
				       ? text_copy("shows")
				       : text_format("takes %s of the CPU time", share);
	uint32_t line_bytes = profile_line_bytes(profile);

	finding->text = text_format("%" PRId64 " threads fight over %s%s. That %s in %s.",
				    json_get_integer(line, "threads"), fields,
				    is_true ? "" : ", which lie in one cache line", cost, place);
	finding->advice =
		is_true ? text_copy("Padding will not help. Give each thread its own copy and "
				    "combine them afterwards, or update it less often.")
			: text_format("Pad %s apart: give what each thread writes %u bytes of its "
				      "own, as with alignas(%u).",
				      fields, line_bytes, line_bytes);
}

static void add_evidence(struct finding *finding, const struct survey *survey,
			 const struct quarrel *quarrel)
{
	if (quarrel->cost.samples)
		finding_add_cost(finding, survey, quarrel->cost,
				 "in accesses that met another thread's");
	if (quarrel->hitm)
		finding_add_evidence(finding,
				     "Measured by the hardware: %zu sampled loads took the line "
				     "from another core (HITM).",
				     quarrel->hitm);
	else
		finding_add_evidence(finding,
				     "Inferred from samples: %zu times, one thread used the line "
				     "in the midst of another's use.",
				     quarrel->example->overlaps);
	if (quarrel->example->kind == SHARING_MIXED)
		finding_add_evidence(
			finding,
			"Some of its bytes are truly shared too, which padding will not cure.");
	if (quarrel->lines > 1)
		finding_add_evidence(finding, "This code fights over %zu lines.", quarrel->lines);
}

static json_t *details_of(const json_t *line)
{
	json_t *offsets = json_array();
	json_t *field;
	size_t index;

	json_array_foreach(json_object_get(line, "offsets"), index, field)
		json_array_append(offsets, json_object_get(field, "offset"));
	return json_pack("{sO sO sO so}", "address", json_object_get(line, "address"),
			 "code_address", json_object_get(line, "code_address"), "data",
			 json_object_get(line, "data"), "offsets", offsets);
}

static void report(const struct survey *survey, const struct quarrel *quarrel, double share,
		   struct findings *findings)
{
	const struct frame *frame = &survey->profile->frames.items[quarrel->frame];
	AUTO_JSON json_t *line =
		shared_line_to_json(survey->profile, quarrel->example, survey->cpu_ns);
	struct finding *finding =
		quarrel->example->kind == SHARING_TRUE
			? finding_add(findings, "true-sharing", "True sharing", share)
			: finding_add(findings, "false-sharing", "False sharing", share);

	finding->place = (struct place){frame->function, frame->file, frame->line};
	finding->view = "memory";
	finding->details = details_of(line);
	finding_set_parameter(finding, "cache_line", json_get_text(line, "address"));
	say(finding, survey->profile, line);
	add_evidence(finding, survey, quarrel);
}

void find_sharing(const struct survey *survey, struct findings *findings)
{
	AUTO(shared_lines) struct shared_lines shared = {0};
	AUTO(filter) struct filter whole = {0};
	AUTO_VECTOR quarrel_list quarrels = {0};
	size_t told = 0;

	if (!survey->profile->accesses.count)
		return;
	error_destroy(filter_init(&whole, survey->profile, &(struct selection){0}));
	shared_lines_find(&whole, &shared);
	sum_by_place(survey->profile, &shared, &quarrels);
	VECTOR_EACH(quarrel, &quarrels) {
		bool is_costly =
			survey->cpu && survey_is_notable(survey, quarrel->cost, LEAST_SHARE);
		bool is_measured = quarrel->hitm >= SURVEY_LEAST_SAMPLES &&
				   quarrel->hitm_cycles >= LEAST_SHARE * shared.hardware_cycles;

		if ((is_costly || (is_measured && !survey->cpu)) && told++ < FINDING_LIMIT)
			report(survey, quarrel,
			       is_costly ? quarrel->cost.value / survey->cpu_ns : NAN, findings);
	}
}
