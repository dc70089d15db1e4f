#include <errno.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/results.h"
#include "cli/wait_report.h"
#include "core/formats/folded.h"
#include "core/query/report.h"
#include "core/query/system/system.h"
#include "store/run_file.h"

static struct error *write_file(const struct weighing *weighing, const char *path)
{
	/* This covers the input under any of its names, and any other run named by mistake. */
	if (run_file_is_run(path))
		return error_create(ERROR_INVALID, "Give another name after -o.",
				    "%s is a run, which the export would destroy", path);

	FILE *stream = fopen(path, "we");

	if (!stream)
		return error_from_errno(errno, "Choose a folder that this account can write to.",
					"Cannot create %s", path);
	folded_write(weighing, stream);

	bool has_failed = ferror(stream);

	if (fclose(stream) != 0 || has_failed)
		return error_from_errno(errno, "Check that the disk has room.", "Cannot write %s",
					path);
	return NULL;
}

static struct error *export_run(const char *input, const struct selection *selection,
				const char *output)
{
	AUTO(profile) struct profile *profile = NULL;
	AUTO(weighing) struct weighing weighing = {0};

	TRY(results_load(input, &profile));
	TRY(system_refuse(profile));
	TRY(weighing_init(&weighing, profile, selection));

	AUTO_JSON json_t *weighed = weighing_to_json(&weighing);

	wait_report_note_idle(weighed);
	if (weighing.total.samples == 0)
		fprintf(stderr, "Warning: The %s has no samples, so the export is empty.\n",
			weighing.filter.takes_all ? "run" : "selection");
	if (!output || text_equals(output, "-")) {
		folded_write(&weighing, stdout);
		return NULL;
	}

	AUTO_FREE char *path = flag_path(output);

	return write_file(&weighing, path);
}

static struct error *run_export(int argc, char **argv, int *status)
{
	struct selection selection = {0};
	const char *format = NULL;
	const char *output = NULL;
	const struct flag flags[] = {
		{"format", 0, "FORMAT",
		 "folded: a line for each stack, with its function names from the root and its "
		 "weight in the metric's unit.",
		 &format},
		{"output", 'o', "FILE", "Where to write. Standard output by default.", &output},
		{0},
	};
	const struct selection_flags selecting = results_selection_flags(&selection);
	const struct usage usage = {
		.synopsis = "export --format FORMAT [OPTIONS] FILE",
		.description = "Writes a run in a format that other tools read.",
		.examples = "  perfboard export --format folded app.perfboard -o app.folded",
		.flags = flags,
		.more_flags = selecting.flags,
	};
	AUTO(text_list) struct text_list operands = {0};

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &operands));
	if (operands.count != 1)
		return usage_error(&usage, "Give one run file");
	if (!format)
		return usage_error(&usage, "Give a format: --format folded");
	if (!text_equals(format, "folded"))
		return error_create(ERROR_INVALID, "Choose one of: folded.",
				    "There is no format \"%s\"", format);
	return export_run(operands.items[0], &selection, output);
}

const struct command export_command = {"export", "Write a run for other tools", run_export};
