#include "core/query/compare/compare_findings.h"

#include "core/findings/finding.h"
#include "core/query/memory/memory.h"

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

static json_t *findings_of(const struct weighing *weighing)
{
	AUTO_JSON json_t *answer = json_object();

	findings_set_json(answer, weighing);
	return json_incref(json_object_get(answer, "findings"));
}

json_t *compare_findings_to_json(const struct weighing *baseline, const struct weighing *candidate)
{
	json_t *rows = json_array();

	if (!profile_has_memory(baseline->filter.run) || !profile_has_memory(candidate->filter.run))
		return rows;

	AUTO_JSON json_t *before = findings_of(baseline);
	AUTO_JSON json_t *after = findings_of(candidate);

	add_findings(rows, after, before, true);
	add_findings(rows, before, after, false);
	return rows;
}
