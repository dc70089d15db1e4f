#include "cli/triage.h"

#include <string.h>

#include "cli/results.h"
#include "core/base/buffer.h"
#include "core/query/units.h"

#define SMALLEST_SHOWN_SHARE 0.005

static void print_parts(FILE *stream, const json_t *triage)
{
	AUTO(buffer) struct buffer text = {0};
	bool has_estimate = false;
	size_t index = 0;
	json_t *part = NULL;

	json_array_foreach(json_object_get(triage, "parts"), index, part) {
		AUTO_FREE char *share = units_format_share(json_get_number(part, "share"));
		bool is_estimate = text_equals(json_get_text(part, "source"), "estimated");
		const char *label = json_get_text(part, "label");

		if (json_get_number(part, "share") < SMALLEST_SHOWN_SHARE)
			continue;
		buffer_format(&text, ", %s %s%s", label, is_estimate ? "~" : "", share);
		has_estimate |= is_estimate;
	}
	if (has_estimate)
		buffer_append_text(&text, " (~ is estimated)");
	if (text.size)
		results_print_labelled(stream, "Went to", buffer_text(&text) + strlen(", "));
}

void triage_print(FILE *stream, const json_t *triage, bool is_brief)
{
	const json_t *evidence = json_object_get(triage, "evidence");
	const char *advice = json_get_text(triage, "advice");
	const char *command = json_get_text(json_object_get(triage, "next"), "command");

	if (!json_is_object(triage) || (is_brief && !json_array_size(evidence)))
		return;
	results_print_labelled(stream, "Verdict", json_get_text(triage, "text"));
	print_parts(stream, triage);
	for (size_t i = 0; !is_brief && i < json_array_size(evidence); i++)
		results_print_labelled(stream, i ? "" : "Evidence",
				       json_string_value(json_array_get(evidence, i)));
	if (advice && !is_brief)
		results_print_labelled(stream, "Try", advice);
	if (!command)
		return;

	/* On one line however long, so that it can be pasted. */
	AUTO_FREE char *printable = text_printable(command);

	fprintf(stream, "%-*s %s\n", RESULTS_LABEL_WIDTH, "Next", printable);
}
