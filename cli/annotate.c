#include <stdio.h>
#include <string.h>

#include "cli/annotation.h"
#include "cli/column_cells.h"
#include "cli/commands.h"
#include "cli/results.h"
#include "cli/wait_report.h"
#include "core/profile/waiting.h"
#include "core/query/assembly/assembly.h"
#include "core/query/system/system.h"

enum {
	CHOICES_LISTED = 10
};

struct annotate_flags {
	struct selection selection;
	const char *function;
	const char *assembly;
	const char *syntax;
	const char *columns;
	const char *whole;
	const char *json;
};

enum fit {
	FIT_NONE,
	FIT_PART,
	FIT_WHOLE
};

static enum fit fit_of(const json_t *row, const char *wanted)
{
	const char *name = json_get_text(row, "function");
	AUTO_FREE char *id = text_format("#%lld", (long long)json_get_integer(row, "function_id"));

	if (text_equals(name, wanted) || text_equals(id, wanted) ||
	    text_equals(json_get_text(row, "signature"), wanted))
		return FIT_WHOLE;
	return strcasestr(name, wanted) ? FIT_PART : FIT_NONE;
}

/* The report's rows that fit best, hottest first. */
static json_t *find_rows(const json_t *report, const char *wanted)
{
	json_t *found = json_array();
	enum fit best = FIT_PART;
	json_t *row;
	size_t index;

	json_array_foreach(json_object_get(report, "rows"), index, row) {
		bool is_function = json_is_integer(json_object_get(row, "function_id"));
		enum fit fit = is_function ? fit_of(row, wanted) : FIT_NONE;

		if (fit > best)
			json_array_clear(found);
		if (fit < best)
			continue;
		best = fit;
		json_array_append(found, row);
	}
	return found;
}

static void print_other_choices(const json_t *rows)
{
	size_t count = json_array_size(rows);

	fprintf(stderr, "%zu functions fit, and this is the hottest. Others, for --function:\n",
		count);
	for (size_t i = 1; i < count && i <= CHOICES_LISTED; i++) {
		const json_t *row = json_array_get(rows, i);
		const char *signature = json_get_text(row, "signature");
		AUTO_FREE char *name =
			text_printable(signature ? signature : json_get_text(row, "function"));
		const char *file = json_get_text(row, "file");
		AUTO_FREE char *place = text_printable(file ? file : json_get_text(row, "module"));

		fprintf(stderr, "  '#%lld'  %s in %s\n",
			(long long)json_get_integer(row, "function_id"), name, place);
	}
}

/* A wait's own cost is in a library, so its call site says more. Leaves *out alone without one. */
static struct error *choose_call_site(const struct profile *profile,
				      const struct selection *selection, uint32_t *out)
{
	AUTO_JSON json_t *waits = NULL;

	TRY(query_waits(profile, &(struct waits_request){*selection, 1}, &waits));

	const json_t *site = json_array_get(json_object_get(waits, "sites"), 0);

	if (site)
		*out = (uint32_t)json_get_integer(site, "function_id");
	return NULL;
}

static struct error *choose_function(const struct profile *profile,
				     const struct annotate_flags *flags, uint32_t *out)
{
	const struct report_request request = {.selection = flags->selection};
	AUTO_FREE char *wanted = text_trim(flags->function ? flags->function : "");
	AUTO_JSON json_t *report = NULL;

	TRY(query_report(profile, &request, &report));

	AUTO_JSON json_t *rows = find_rows(report, wanted);

	if (json_array_size(rows) == 0)
		wait_report_note_idle(report);
	if (json_array_size(rows) == 0 && !*wanted)
		return error_create(ERROR_NOT_FOUND, "Record for longer.", "The %s has no samples",
				    json_get_text(report, "region") ? "region" : "run");
	if (json_array_size(rows) == 0)
		return error_create(ERROR_NOT_FOUND,
				    "`perfboard report --limit 0 FILE` lists the functions.",
				    "No sampled function has \"%s\" in its name", wanted);
	if (json_array_size(rows) > 1 && *wanted)
		print_other_choices(rows);
	*out = (uint32_t)json_get_integer(json_array_get(rows, 0), "function_id");
	if (!*wanted &&
	    text_equals(json_get_text(json_object_get(report, "metric"), "name"), WAIT_TIME_METRIC))
		return choose_call_site(profile, &flags->selection, out);
	return NULL;
}

static struct error *annotate(const char *operand, const struct annotate_flags *flags)
{
	struct assembly_request request = {
		.selection = flags->selection,
		.syntax = flags->syntax,
		.columns = flags->columns || flags->json ? flags->columns : "auto",
		.limit = flags->whole ? SIZE_MAX : ASSEMBLY_HIGHEST_LIMIT};
	AUTO(profile) struct profile *profile = NULL;
	AUTO_JSON json_t *source = NULL;
	AUTO_JSON json_t *assembly = NULL;

	TRY(results_load(operand, &profile));
	TRY(system_refuse(profile));
	TRY(choose_function(profile, flags, &request.function));
	TRY(query_source(profile,
			 &(struct source_request){.selection = flags->selection,
						  .function = request.function,
						  .columns = request.columns},
			 &source));
	TRY(query_assembly(profile, &request, &assembly));
	if (flags->json) {
		AUTO_JSON json_t *both =
			json_pack("{sO sO}", "source", source, "assembly", assembly);

		results_print_json(both);
		return NULL;
	}

	bool has_source = json_array_size(json_object_get(source, "files")) > 0;
	bool shows_assembly = flags->assembly || flags->syntax || !has_source;

	annotation_print(source, shows_assembly ? assembly : NULL,
			 flags->selection.execution ? 1 : profile->executions.count, flags->whole);
	wait_report_note_idle(source);
	return NULL;
}

static struct error *run_annotate(int argc, char **argv, int *status)
{
	struct annotate_flags values = {0};
	const struct flag flags[] = {
		{"function", 'f', "NAME",
		 "A function's name, its signature, a part of its name, or '#ID'. The hottest by "
		 "default.",
		 &values.function},
		{"asm", 0, NULL, "Print its assembly too. A function without source always has it.",
		 &values.assembly},
		{"syntax", 0, "NAME", "intel (the default) or att, for x86-64. Implies --asm.",
		 &values.syntax},
		{"whole", 0, NULL, "Print the lines and instructions without cost too.",
		 &values.whole},
		column_cells_flag(&values.columns),
		results_json_flag(&values.json),
		{0},
	};
	const struct selection_flags selecting = results_selection_flags(&values.selection);
	const struct usage usage = {
		.synopsis = "annotate [OPTIONS] FILE",
		.description = "Prints a function's hot source lines and instructions.",
		.examples = "  perfboard annotate app.perfboard\n"
			    "  perfboard annotate --function parse --asm app.perfboard",
		.flags = flags,
		.more_flags = selecting.flags,
	};
	AUTO(text_list) struct text_list operands = {0};

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &operands));
	if (operands.count != 1)
		return usage_error(&usage, "Give one run file");
	return annotate(operands.items[0], &values);
}

const struct command annotate_command = {"annotate", "Print a function's hot lines and assembly",
					 run_annotate};
