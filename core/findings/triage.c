/* The verdict as a finding, and as a report's "triage". */
#include "core/findings/rules.h"
#include "core/findings/verdict.h"

static const char *const kind_names[VERDICT_KIND_COUNT] = {
	[VERDICT_CPU_BOUND] = "cpu-bound",
	[VERDICT_KERNEL_HEAVY] = "kernel-heavy",
	[VERDICT_WAIT_BOUND] = "wait-bound",
	[VERDICT_CPU_STARVED] = "cpu-starved",
	[VERDICT_MEMORY_SHORT] = "memory-short",
	[VERDICT_MIXED] = "mixed",
	[VERDICT_IDLE] = "idle",
	[VERDICT_TOO_SHORT] = "too-short",
	[VERDICT_NO_DATA] = "no-data",
};

static const char *reason_of(const struct verdict *verdict)
{
	if (verdict->kind == VERDICT_WAIT_BOUND)
		return wait_reason_names[verdict->cause - PART_BLOCKED];
	return verdict->kind == VERDICT_CPU_STARVED ? time_part_name(verdict->cause) : NULL;
}

static const struct finding *add_verdict(const struct survey *survey, struct findings *findings)
{
	const struct verdict *verdict = survey->verdict;
	struct finding *finding =
		finding_add(findings, kind_names[verdict->kind], NULL, verdict->share);

	finding->is_verdict = true;
	finding->details = json_pack("{so}", "reason", json_text(reason_of(verdict)));
	verdict_explain(verdict, finding);
	verdict_point_onward(survey, finding);
	return finding;
}

void find_verdict(const struct survey *survey, struct findings *findings)
{
	if (survey->verdict && survey->verdict->kind < VERDICT_MIXED)
		add_verdict(survey, findings);
}

static json_t *parts_to_json(const struct time_division *time)
{
	json_t *parts = json_array();

	for (size_t part = 0; part < PART_COUNT; part++) {
		if (round(time->ns[part]) <= 0)
			continue;

		json_t *json = json_object();

		json_set_text(json, "name", time_part_name(part));
		json_set_text(json, "label", time_part_label(part));
		json_set_quantity(json, "ns", round(time->ns[part]));
		json_set_quantity(json, "share", fmin(1, time_share(time, part, part)));
		json_set_text(json, "source", value_source_names[time->sources[part]]);
		json_array_append_new(parts, json);
	}
	return parts;
}

json_t *triage_to_json(const struct survey *survey)
{
	static const char *const members[] = {"kind",  "reason",   "title",  "text",
					      "share", "evidence", "advice", "link"};
	const struct verdict *verdict = survey->verdict;
	AUTO(findings) struct findings findings = {0};

	if (!verdict)
		return json_null();

	const struct finding *finding = add_verdict(survey, &findings);
	AUTO_JSON json_t *told = finding_to_json(finding, survey->profile);
	json_t *json = json_object();

	for (size_t i = 0; i < ARRAY_LENGTH(members); i++)
		json_object_set(json, members[i], json_object_get(told, members[i]));
	json_set_bool(json, "verdict", verdict->kind < VERDICT_MIXED);
	json_set_text(json, "basis", verdict->figures.is_of_cpus ? "cpus" : "elapsed");
	json_set_quantity(json, "total_ns",
			  verdict->time.whole_ns > 0 ? round(verdict->time.whole_ns) : NAN);
	json_object_set_new(json, "parts", parts_to_json(&verdict->time));
	json_object_set_new(json, "next",
			    next_analysis_to_json(survey->profile, finding->next_analysis));
	return json;
}
