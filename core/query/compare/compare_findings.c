#include "core/query/compare/compare_findings.h"

static const json_t *first_of_kind(const json_t *findings, const char *kind)
{
	for (size_t i = 0; i < json_array_size(findings); i++) {
		if (text_equals(json_get_text(json_array_get(findings, i), "kind"), kind))
			return json_array_get(findings, i);
	}
	return NULL;
}

static void add_findings(json_t *rows, const json_t *own, const json_t *others, bool is_candidate)
{
	for (size_t i = 0; i < json_array_size(own); i++) {
		const json_t *finding = json_array_get(own, i);
		const char *kind = json_get_text(finding, "kind");
		const char *lone_state = is_candidate ? "new" : "gone";

		if (json_get_bool(finding, "verdict") || first_of_kind(rows, kind))
			continue;
		json_array_append_new(
			rows, json_pack("{sO sO ss sO}", "kind", json_object_get(finding, "kind"),
					"title", json_object_get(finding, "title"), "state",
					first_of_kind(others, kind) ? "remains" : lone_state,
					"text", json_object_get(finding, "text")));
	}
}

static const char *analysis_of(const json_t *summary)
{
	return json_get_text(json_object_get(summary, "task"), "analysis");
}

json_t *compare_findings_to_json(const json_t *baseline, const json_t *candidate)
{
	const json_t *before = json_object_get(baseline, "findings");
	const json_t *after = json_object_get(candidate, "findings");
	json_t *rows = json_array();

	if (!text_equals(analysis_of(baseline), analysis_of(candidate)))
		return rows;
	add_findings(rows, after, before, true);
	add_findings(rows, before, after, false);
	return rows;
}
