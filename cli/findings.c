#include "cli/findings.h"

#include "cli/results.h"

static void print_finding(FILE *stream, const json_t *finding, bool is_brief)
{
	const char *advice = json_get_text(finding, "advice");
	const char *next = json_get_text(finding, "next_analysis");
	AUTO_FREE char *line = text_format("%s: %s", json_get_text(finding, "title"),
					   json_get_text(finding, "text"));
	size_t index = 0;
	json_t *evidence = NULL;

	fputs(is_brief ? "" : "\n", stream);
	results_print_labelled(stream, "Finding", line);
	if (is_brief)
		return;
	json_array_foreach(json_object_get(finding, "evidence"), index, evidence)
		results_print_labelled(stream, index ? "" : "Evidence",
				       json_string_value(evidence));
	if (advice)
		results_print_labelled(stream, "Try", advice);
	if (next) {
		AUTO_FREE char *step =
			text_format("Record with --analysis %s to learn more.", next);

		results_print_labelled(stream, "Next", step);
	}
}

void findings_print(FILE *stream, const json_t *findings, bool is_brief)
{
	size_t index = 0;
	json_t *finding = NULL;

	json_array_foreach(findings, index, finding) {
		if (!json_get_bool(finding, "verdict"))
			print_finding(stream, finding, is_brief);
	}
}
