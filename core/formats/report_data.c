#include "core/formats/report_data.h"

#include <inttypes.h>

#include "core/query/compare/compare.h"
#include "core/query/compare/compare_tree.h"

#define TEXT_LIMIT_BYTES (16U << 20)

enum {
	ROW_LIMIT = 2000,
	NODE_LIMIT = 5000,
	SOURCE_LIMIT = 60,
};

/* A file's text is kept once, however many functions it has. */
static void move_texts(json_t *source, json_t *texts, size_t *room_bytes)
{
	json_t *file;
	size_t index;

	json_array_foreach(json_object_get(source, "files"), index, file) {
		json_t *text = json_object_get(file, "text");
		const char *path = json_get_text(file, "path");

		if (json_is_string(text) && json_string_length(text) < *room_bytes &&
		    !json_object_get(texts, path)) {
			json_object_set(texts, path, text);
			*room_bytes -= json_string_length(text);
		}
		json_object_del(file, "text");
	}
}

/* {"functions": {id: source}, "texts": {path: text}}, for the first rows that have a file. */
static json_t *sources_of(const struct profile *profile, const struct selection *selection,
			  const json_t *rows, const char *id_member, bool has_source)
{
	size_t room_bytes = has_source ? TEXT_LIMIT_BYTES : 0;
	json_t *functions = json_object();
	json_t *texts = json_object();

	for (size_t i = 0; i < json_array_size(rows) && json_object_size(functions) < SOURCE_LIMIT;
	     i++) {
		const json_t *row = json_array_get(rows, i);
		uint32_t id = (uint32_t)json_get_integer(row, id_member);
		AUTO_FREE char *key = text_format("%" PRIu32, id);
		json_t *source = NULL;

		if (json_get_text(row, "file") && json_is_integer(json_object_get(row, id_member)))
			error_destroy(query_source(
				profile, &(struct source_request){*selection, id}, &source));
		if (!source)
			continue;
		move_texts(source, texts, &room_bytes);
		json_object_set_new(functions, key, source);
	}
	return json_pack("{so so}", "functions", functions, "texts", texts);
}

struct error *report_data_of_run(const struct profile *profile, const struct selection *selection,
				 bool has_source, json_t **out)
{
	AUTO_JSON json_t *summary = NULL;
	AUTO_JSON json_t *report = NULL;
	AUTO_JSON json_t *tree = NULL;

	TRY(query_summary(profile, &(struct summary_request){*selection}, &summary));
	TRY(query_report(profile,
			 &(struct report_request){*selection, .limit = ROW_LIMIT, .brief = "true"},
			 &report));
	TRY(query_tree(profile, &(struct tree_request){*selection, {.limit = NODE_LIMIT}}, &tree));
	*out = json_pack("{sO sO sO so}", "summary", summary, "report", report, "tree", tree,
			 "sources",
			 sources_of(profile, selection, json_object_get(report, "rows"),
				    "function_id", has_source));
	return NULL;
}

struct error *report_data_of_comparison(const struct profile *baseline,
					const struct profile *candidate,
					const struct pairing_request *pairing, bool has_source,
					json_t **out)
{
	struct selection selection = selection_for_any_run(&pairing->selection);
	AUTO_JSON json_t *comparison = NULL;
	AUTO_JSON json_t *tree = NULL;

	TRY(query_compare(baseline, candidate,
			  &(struct compare_request){*pairing, .limit = ROW_LIMIT}, &comparison));
	TRY(query_compare_tree(baseline, candidate,
			       &(struct compare_tree_request){*pairing, {.limit = NODE_LIMIT}},
			       &tree));

	const json_t *rows = json_object_get(comparison, "rows");

	selection.metric = json_get_text(json_object_get(comparison, "metric"), "name");
	*out = json_pack("{sO sO so so}", "comparison", comparison, "tree", tree, "baseline",
			 sources_of(baseline, &selection, rows, "baseline_id", has_source),
			 "candidate",
			 sources_of(candidate, &selection, rows, "candidate_id", has_source));
	return NULL;
}
