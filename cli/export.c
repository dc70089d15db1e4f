#include "web/export.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/results.h"
#include "cli/wait_report.h"
#include "core/base/path.h"
#include "core/query/report.h"
#include "store/run_file.h"

#define RUN_FORMAT "perfboard"
#define FOLDER_REMEDY "Choose a folder that this account can write to."

struct export_flags {
	const char *format;
	const char *output;
	const char *by;
	const char *no_source;
	struct selection selection;
};

/* This covers the input under any of its names, and any other run named by mistake. */
static struct error *spare_runs(const char *path)
{
	if (!run_file_is_run(path))
		return NULL;
	return error_create(ERROR_INVALID, "Give another name after -o.",
			    "%s is a run, which the export would destroy", path);
}

static struct error *write_file(const struct export_format *format,
				const struct export_request *request, const char *path)
{
	TRY(spare_runs(path));

	FILE *stream = fopen(path, "we");

	if (!stream)
		return error_from_errno(errno, FOLDER_REMEDY, "Cannot create %s", path);

	struct error *error = format->write(request, stream);
	bool has_failed = ferror(stream);

	if ((fclose(stream) != 0 || has_failed) && !error)
		return error_from_errno(errno, "Check that the disk has room.", "Cannot write %s",
					path);
	return error;
}

/* Most formats have no place to say these things. */
static struct error *print_caveats(const struct export_request *request)
{
	AUTO(weighing) struct weighing weighing = {0};

	TRY(weighing_init(&weighing, request->profile, &request->pairing.selection));

	AUTO_JSON json_t *weighed = weighing_to_json(&weighing);

	wait_report_note_idle(weighed);
	if (weighing.total.samples == 0)
		fprintf(stderr, "Warning: The %s has no samples, so the export is empty.\n",
			weighing.filter.takes_all ? "run" : "selection");
	else if (weighing.scale.source != SOURCE_MEASURED)
		fprintf(stderr, "Note: These values are %s.\n",
			value_source_names[weighing.scale.source]);
	return NULL;
}

static struct error *export_runs(const struct export_flags *given, const struct text_list *files,
				 const char *path)
{
	const struct export_format *format = NULL;
	AUTO(profile) struct profile *profile = NULL;
	AUTO(profile) struct profile *candidate = NULL;

	TRY(export_format_find(given->format, &format));
	if (!path && format->is_binary && isatty(STDOUT_FILENO))
		return error_create(ERROR_INVALID, "Name a file with -o.",
				    "The format %s is not for a terminal", format->name);
	TRY(results_load(files->items[0], &profile));
	if (files->count > 1)
		TRY(results_load(files->items[1], &candidate));

	const struct export_request request = {
		profile,
		candidate,
		{.selection = given->selection},
		{path_base(files->items[0]), path_base(VECTOR_LAST(files))},
		given->by,
		!given->no_source,
	};

	TRY(export_check(format, &request));
	if (!candidate)
		TRY(print_caveats(&request));
	return path ? write_file(format, &request, path) : format->write(&request, stdout);
}

static struct error *copy_run(const char *operand, const char *path, bool has_source)
{
	AUTO_FREE char *input = flag_path(operand);
	AUTO_JSON json_t *no_facts = json_object();
	AUTO_FD int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);

	if (fd < 0)
		return error_from_errno(errno, "Give a new name after -o.", "Cannot create %s",
					path);

	struct error *error = run_file_copy(input, path, no_facts)
				      ?: has_source ? NULL
						    : run_file_strip_source(path);

	if (error)
		unlink(path);
	return error;
}

static bool selects_anything(struct selection *selection)
{
	for (size_t i = 0; i < SELECTION_OPTION_COUNT; i++) {
		if (*selection_slot(selection, &selection_options[i]))
			return true;
	}
	return false;
}

static struct error *run_export(int argc, char **argv, int *status)
{
	struct export_flags given = {0};
	const struct flag flags[] = {
		{"format", 0, "FORMAT",
		 "pprof, folded, speedscope, csv, svg (a flame graph), sqlite (plain tables), html "
		 "(a report that opens offline), or " RUN_FORMAT " (a copy of the whole run).",
		 &given.format},
		{"output", 'o', "FILE", "Where to write. Standard output by default.",
		 &given.output},
		{"by", 0, "GROUPING", "The rows of csv, as in `perfboard report`.", &given.by},
		{"no-source", 0, NULL, "Leave out the text of source files.", &given.no_source},
		{0},
	};
	const struct selection_flags selecting = results_selection_flags(&given.selection);
	const struct usage usage = {
		.synopsis = "export --format FORMAT [OPTIONS] FILE [FILE]",
		.description =
			"Writes a run in a format that other tools read. With two files, html is "
			"a\ncomparison of a baseline with a candidate.",
		.examples = "  perfboard export --format pprof app.perfboard -o app.pb.gz\n"
			    "  perfboard export --format html before.perfboard after.perfboard -o "
			    "change.html",
		.flags = flags,
		.more_flags = selecting.flags,
	};
	AUTO(text_list) struct text_list files = {0};

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &files));
	if (files.count == 0 || files.count > SIDE_COUNT)
		return usage_error(&usage, "Give one run file, or two to compare");

	AUTO_FREE char *path =
		given.output && !text_equals(given.output, "-") ? flag_path(given.output) : NULL;

	if (!text_equals(given.format, RUN_FORMAT))
		return export_runs(&given, &files, path);
	if (!path || files.count > 1 || selects_anything(&given.selection))
		return usage_error(&usage, "A copy is of one whole run, and needs -o");
	return copy_run(files.items[0], path, !given.no_source);
}

const struct command export_command = {"export", "Write a run for other tools", run_export};
