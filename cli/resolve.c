#include <inttypes.h>

#include "cli/commands.h"
#include "cli/converting.h"
#include "cli/results.h"

static void print_outcome(const json_t *outcome)
{
	int64_t files = json_get_integer(outcome, "source_files");
	const json_t *module;
	size_t index;

	json_array_foreach(json_object_get(outcome, "modules"), index, module) {
		AUTO_FREE char *name = text_printable(json_get_text(module, "module"));
		bool has_lines = text_equals(json_get_text(module, "names"), "debug");

		printf("%s has gained %s.\n", name,
		       has_lines ? "functions and lines" : "functions");
	}
	if (files)
		printf("The run has gained %" PRId64 " source file%s.\n", files,
		       files == 1 ? "" : "s");
}

static struct error *run_resolve(int argc, char **argv, int *status)
{
	struct folder_flags folders = {0};
	const char *output = NULL;
	const struct flag flags[] = {
		converting_symbol_flag(&folders),
		converting_source_flag(&folders),
		{"output", 'o', "FILE", "Where to write the run. By default it is replaced.",
		 &output},
		{0},
	};
	const struct usage usage = {
		.synopsis = "resolve [OPTIONS] FILE",
		.description = "Gives a finished run the symbols and the source that it lacks.",
		.examples = "  perfboard resolve app.perfboard --symbol-dir build --source-dir src",
		.flags = flags,
	};
	AUTO(text_list) struct text_list operands = {0};
	AUTO_JSON json_t *outcome = NULL;

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &operands));
	if (operands.count != 1)
		return usage_error(&usage, "Give one run file");

	AUTO_FREE char *path = flag_path(operands.items[0]);
	AUTO_FREE char *output_path = flag_path(output ?: operands.items[0]);

	TRY(converting_run((struct conversion){-1, .run_path = path}, &folders, output_path,
			   &outcome));
	print_outcome(outcome);
	return NULL;
}

const struct command resolve_command = {"resolve", "Add symbols and source to a run", run_resolve};
