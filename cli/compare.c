#include "core/query/compare/compare.h"

#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/compare_output.h"
#include "cli/compare_sides.h"
#include "cli/compare_tables.h"
#include "cli/results.h"
#include "core/base/quantity.h"
#include "core/query/system/machine_use.h"

/* What the flags say, where a request does not take it as it is. */
struct arguments {
	const char *json;
	const char *markdown;
	const char *limit;
	const char *fail_above;
	const char *work[SIDE_COUNT];
	struct remote_flags remote;
};

static struct error *read_arguments(const struct usage *usage, const struct arguments *arguments,
				    struct compare_request *request)
{
	static const struct quantity_unit percent[] = {{"", 1}, {"%", 1}, {0}};

	if (arguments->json && arguments->markdown)
		return usage_error(usage, "Choose --json or --markdown, not both");
	request->has_gate = arguments->fail_above != NULL;
	if (request->has_gate &&
	    !quantity_parse(arguments->fail_above, percent, &request->fail_above_percent))
		return usage_error(usage, "--fail-above takes a percentage such as 5, not \"%s\"",
				   arguments->fail_above);
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		TRY(work_count_parse(arguments->work[side], "work", &request->pairing.work[side]));
		if (arguments->work[side] && !request->pairing.scale)
			request->pairing.scale = divisor_names[PER_WORK];
	}
	return results_parse_limit(usage, arguments->limit, arguments->json != NULL,
				   &request->limit);
}

/* A pair that cannot be compared fails, so a build that crashes early never passes as faster. */
static struct error *enforce(const json_t *gate, int *status)
{
	const char *result = json_get_text(gate, "result");
	const char *text = json_get_text(gate, "text");

	fflush(stdout);
	if (text_equals(result, "not-comparable"))
		return error_create(ERROR_FAILED,
				    "--fail-above needs two whole runs, recorded in the same way.",
				    "%.*s", (int)strlen(text) - 1, text);
	if (text_equals(result, "failed")) {
		fprintf(stderr, "perfboard: %s\n", text);
		*status = EXIT_STATUS_REGRESSION;
	}
	return NULL;
}

/* Waits' self costs are all in libraries, so unless rows were chosen, the program's own are shown.
 */
static struct error *list_own_functions(const struct compare_sides *sides,
					const struct compare_request *request, json_t *comparison)
{
	struct compare_request of_own = *request;
	AUTO_JSON json_t *own = NULL;

	if (!json_is_array(json_object_get(comparison, "wait_reasons")) || request->sort ||
	    request->only || request->search)
		return NULL;
	of_own.only_own = true;
	of_own.sort = "-total_change";
	TRY(query_compare(sides->runs[BASELINE].profile, sides->runs[CANDIDATE].profile, &of_own,
			  &own));
	json_object_set(comparison, OWN_ROWS_KEY, json_object_get(own, "rows"));
	return NULL;
}

static struct error *refuse_function_flags(const struct flag *flag)
{
	static const char *const names[] = {"where",	 "idle", "fold-inlined", "fold-libraries",
					    "recursion", "only", "sort"};

	for (; flag->name; flag++) {
		if (text_index(flag->name, names, ARRAY_LENGTH(names)) >= 0 && *flag->value)
			return error_create(ERROR_INVALID,
					    "Leave it out. --search and --limit choose among their "
					    "processes.",
					    "--%s is for functions, and system runs have none",
					    flag->name);
	}
	return NULL;
}

static struct error *compare_and_print(const struct usage *usage, const struct arguments *arguments,
				       struct compare_request *request,
				       const struct text_list *files, int *status)
{
	AUTO_JSON json_t *comparison = NULL;

	if (files->count != SIDE_COUNT)
		return usage_error(usage, "Give two run files, or runs on a server");
	TRY(read_arguments(usage, arguments, request));

	AUTO(compare_sides) struct compare_sides sides = {0};
	AUTO(error) struct error *error = compare_sides_load(files, &arguments->remote, &sides);

	if (error && sides.runs[BASELINE].is_missing) {
		command_print_error(error);
		*status = EXIT_STATUS_NO_BASELINE;
		return NULL;
	}
	TRY(TAKE(error));
	if (profile_is_system(sides.runs[BASELINE].profile) &&
	    profile_is_system(sides.runs[CANDIDATE].profile))
		TRY(refuse_function_flags(usage->flags));
	TRY(query_compare(sides.runs[BASELINE].profile, sides.runs[CANDIDATE].profile, request,
			  &comparison));
	if (!arguments->json)
		TRY(list_own_functions(&sides, request, comparison));
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		if (sides.runs[side].run)
			json_object_set(json_object_get(comparison, side_names[side]), "server_run",
					sides.runs[side].run);
	}
	if (arguments->json)
		results_print_json(comparison);
	else if (arguments->markdown)
		compare_print_markdown(comparison, &sides.names);
	else
		compare_print_text(comparison, &sides.names);
	return enforce(json_object_get(comparison, "gate"), status);
}

static const char description[] =
	"Says whether the second run is faster or slower than the first, and in which\n"
	"functions. Record both with --repeat 5 to tell a change from noise.\n\n"
	"Each is a file, or a run on a server: run:ID, its link, or\n"
	"latest:SERIES,KEY=VALUE for the latest finished run of a series, with labels,\n"
	"or both. If the server has no such baseline, it exits with 4.";

static const char examples[] =
	"  perfboard compare before.perfboard after.perfboard\n"
	"  perfboard compare --fail-above 10 --markdown main.perfboard branch.perfboard\n"
	"  perfboard compare --metric elapsed before.perfboard after.perfboard\n"
	"  perfboard compare --region solve --fail-above 5 before.perfboard after.perfboard\n"
	"  perfboard compare --fail-above 10 latest:nightly,branch=main new.perfboard";

static struct error *run_compare(int argc, char **argv, int *status)
{
	struct compare_request request = {0};
	struct selection *selection = &request.pairing.selection;
	struct arguments arguments = {0};
	const struct flag flags[] = {
		{"metric", 0, "NAME",
		 "What to judge: a metric of the samples, elapsed, user-time, system-time or a "
		 "counter. The baseline's first metric by default.",
		 &selection->metric},
		{"fail-above", 0, "PERCENT",
		 "Exit with 3 if the candidate is slower by more than this, and beyond noise; with "
		 "1 if the runs cannot be compared.",
		 &arguments.fail_above},
		{"scale", 0, "SCALE",
		 "Show costs per execution (the default), as a share, per second, or per unit of "
		 "work: "
		 "execution, share, second or work.",
		 &request.pairing.scale},
		{"baseline-work", 0, "N",
		 "The work, such as requests, in one execution of the baseline.",
		 &arguments.work[BASELINE]},
		{"candidate-work", 0, "N",
		 "The same for the candidate. Either implies --scale work.",
		 &arguments.work[CANDIDATE]},
		{"where", 0, "LABELS", "Only samples with these labels, as in reason=lock,disk.",
		 &selection->labels},
		{"region", 0, "NAME",
		 "Judge this marked region alone: its wall time, unless --metric says otherwise.",
		 &selection->region},
		{"idle", 0, NULL, "Also count idle waits, such as a pool's for work.",
		 &selection->idle},
		{"fold-inlined", 0, NULL, "Give inlined functions' cost to their callers.",
		 &selection->fold_inlined},
		{"fold-libraries", 0, NULL, "Give libraries' cost to the code that called them.",
		 &selection->fold_libraries},
		{"recursion", 0, "KIND", "Collapse recursion: direct, or all.",
		 &selection->recursion},
		{"search", 0, "TEXT", "Only functions with this in their name, module or file.",
		 &request.search},
		{"only", 0, "KIND", "Only functions that are significant, new or vanished.",
		 &request.only},
		{"sort", 0, "ORDER",
		 "change, difference, baseline, candidate, name, module or file, with - before it "
		 "to "
		 "fall. The default is -change.",
		 &request.sort},
		results_limit_flag(&arguments.limit),
		results_json_flag(&arguments.json),
		{"markdown", 0, NULL, "Print Markdown, for a CI summary or a pull request.",
		 &arguments.markdown},
		{0},
	};
	const struct usage usage = {
		.synopsis = "compare [OPTIONS] BASELINE CANDIDATE",
		.description = description,
		.examples = examples,
		.flags = flags,
		.more_flags = arguments.remote.table,
	};
	AUTO(text_list) struct text_list files = {0};

	remote_flags_init(&arguments.remote);
	TRY(flags_parse(&usage, argc, argv, &files));
	return compare_and_print(&usage, &arguments, &request, &files, status);
}

const struct command compare_command = {"compare", "Compare two runs", run_compare};
