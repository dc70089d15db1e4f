#include "core/findings/finding.h"

#include <string.h>

#include "core/findings/rules.h"
#include "core/findings/verdict.h"
#include "core/metrics/counts.h"
#include "core/profile/facts.h"
#include "core/query/describe.h"
#include "core/query/units.h"

void findings_deinit(struct findings *findings)
{
	VECTOR_EACH(finding, &findings->list) {
		free(finding->title);
		free(finding->text);
		text_list_deinit(&finding->evidence);
		free(finding->advice);
		json_decref(finding->parameters);
		json_decref(finding->details);
	}
	vector_deinit(&findings->list);
}

struct finding *finding_add(struct findings *findings, const char *kind, const char *title,
			    double share)
{
	VECTOR_PUSH(&findings->list,
		    (struct finding){
			    .kind = kind,
			    .title = text_copy(title),
			    .share = isfinite(share) ? fmin(fmax(share, 0), 1) : NAN,
			    .place = NO_PLACE,
		    });
	return &VECTOR_LAST(&findings->list);
}

void finding_add_evidence(struct finding *finding, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	text_list_adopt(&finding->evidence, text_vformat(format, arguments));
	va_end(arguments);
}

char *finding_format_times(double count)
{
	AUTO_FREE char *number = units_format(round(count), "count");

	return round(count) == 1 ? text_copy("once") : text_format("%s times", number);
}

void finding_set_parameter(struct finding *finding, const char *name, const char *value)
{
	if (!finding->parameters)
		finding->parameters = json_object();
	json_set_text(finding->parameters, name, value);
}

static void set_number(struct finding *finding, const char *name, uint32_t value)
{
	AUTO_FREE char *text = text_format("%u", value);

	finding_set_parameter(finding, name, text);
}

void finding_set_place(struct finding *finding, const struct profile *profile, struct place place)
{
	finding->place = place;
	if (place.function == NO_INDEX)
		return;
	finding->view = "functions";
	set_number(finding, "function", place.function);
	if (place.file == NO_INDEX || place.line == 0)
		return;
	finding->view = "source";
	finding_set_parameter(finding, "file", file_path(profile, place.file));
	set_number(finding, "line", place.line);
}

static void set_place(json_t *json, const struct profile *profile, struct place place)
{
	if (place.function == NO_INDEX) {
		json_set_text(json, "function", NULL);
		json_set_text(json, "function_id", NULL);
		json_set_text(json, "module", NULL);
	} else {
		const struct function *function = &profile->functions.items[place.function];
		uint32_t module = function_module(profile, function)->name;

		json_set_text(json, "function", profile_string(profile, function->name));
		json_set_integer(json, "function_id", place.function);
		json_set_text(json, "module", profile_string(profile, module));
	}
	describe_place(json, profile, place.file, place.line);
}

static json_t *link_to_json(const struct finding *finding)
{
	if (!finding->view)
		return json_null();
	return json_pack("{ss so}", "view", finding->view, "parameters",
			 finding->parameters ? json_incref(finding->parameters) : json_object());
}

json_t *finding_to_json(const struct finding *finding, const struct profile *profile)
{
	json_t *json = json_object();

	json_set_text(json, "kind", finding->kind);
	json_set_bool(json, "verdict", finding->is_verdict);
	json_set_text(json, "title", finding->title);
	json_set_text(json, "text", finding->text);
	json_set_quantity(json, "share", finding->share);
	set_place(json, profile, finding->place);
	json_object_set_new(json, "evidence", json_text_list(&finding->evidence));
	json_set_text(json, "advice", finding->advice);
	json_object_set_new(json, "link", link_to_json(finding));
	json_set_text(json, "next_analysis", finding->next_analysis);
	if (finding->details)
		json_object_update_missing(json, finding->details);
	return json;
}

static int compare_importance(const void *left, const void *right)
{
	const struct finding *first = left;
	const struct finding *second = right;
	int order = COMPARE(second->is_verdict, first->is_verdict);

	if (order == 0)
		order = COMPARE(fmax(second->share, 0), fmax(first->share, 0));
	return order ? order : strcmp(first->kind, second->kind);
}

void findings_set_json(json_t *answer, const struct weighing *weighing)
{
	AUTO(survey) struct survey survey = {0};
	AUTO(findings) struct findings findings = {0};
	json_t *json = json_array();

	survey_init(&survey, weighing);
	for (finding_rule *const *rule = finding_rules; *rule; rule++)
		(*rule)(&survey, &findings);
	VECTOR_SORT(&findings.list, compare_importance);
	VECTOR_EACH(finding, &findings.list)
		json_array_append_new(json, finding_to_json(finding, survey.profile));
	json_object_set_new(answer, "triage",
			    profile_is_simulated(survey.profile) ||
					    facts_imported_format(survey.profile->facts)
				    ? json_null()
				    : triage_to_json(&survey));
	json_object_set_new(answer, "findings", json);
}
