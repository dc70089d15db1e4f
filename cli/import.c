#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>

#include "cli/commands.h"
#include "cli/converting.h"
#include "cli/results.h"
#include "store/run_file.h"

static struct error *open_source(const char *path, int *fd)
{
	struct stat status;

	*fd = text_equals(path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
				     : open(path, O_RDONLY | O_CLOEXEC);
	if (*fd < 0)
		return error_from_errno(errno, "Check the path, and who may read it.",
					"Cannot open %s", path);
	if (fstat(*fd, &status) == 0 && S_ISDIR(status.st_mode))
		return error_create(ERROR_UNSUPPORTED,
				    "Give a file. `perf inject -i FOLDER -o FILE` joins what `perf "
				    "record --threads` wrote.",
				    "%s is a folder", path);
	if (isatty(*fd))
		return error_create(ERROR_INVALID, "Give a file, or pipe one in.",
				    "The input is a terminal");
	if (S_ISREG(status.st_mode) && run_file_is_run(path))
		return error_create(ERROR_UNSUPPORTED, "Open it with `perfboard view`.",
				    "%s is a run already", path);
	return NULL;
}

static void print_outcome(const json_t *outcome, const char *output)
{
	AUTO_FREE char *shown = text_printable(output);
	int64_t skipped = json_get_integer(outcome, "skipped_records");

	fprintf(stderr, "Imported %s into %s.", json_get_text(outcome, "format"), shown);
	if (skipped)
		fprintf(stderr, " Skipped %" PRId64 " record%s of kinds that are not used.",
			skipped, skipped == 1 ? "" : "s");
	fputc('\n', stderr);
}

static struct error *run_import(int argc, char **argv, int *status)
{
	struct folder_flags folders = {0};
	const char *output = NULL;
	const char *one_column = NULL;
	const struct flag flags[] = {
		{"output", 'o', "FILE", "The run file to write.", &output},
		converting_symbol_flag(&folders),
		converting_source_flag(&folders),
		{"one-column", 0, NULL,
		 "Read text as folded stacks with one weight, even if all names end in numbers.",
		 &one_column},
		{0},
	};
	const struct usage usage = {
		.synopsis = "import [OPTIONS] SOURCE -o FILE",
		.description =
			"Makes a run of a perf.data file, `perf script` text, a pprof profile "
			"or folded\nstacks. The format is told from the content, and gzip and "
			"zstd are unwrapped.\nA SOURCE of - is standard input.",
		.examples =
			"  perfboard import perf.data -o app.perfboard\n"
			"  perfboard import cpu.pb.gz -o service.perfboard --source-dir ~/service",
		.flags = flags,
	};
	AUTO(text_list) struct text_list operands = {0};
	AUTO_JSON json_t *outcome = NULL;
	AUTO_FD int fd = -1;

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &operands));
	if (operands.count != 1)
		return usage_error(&usage, "Give one file to import");
	if (!output)
		return usage_error(&usage, "Name the run file to write with -o");

	AUTO_FREE char *source = flag_path(operands.items[0]);
	AUTO_FREE char *path = flag_path(output);

	TRY(open_source(source, &fd));
	TRY(converting_run((struct conversion){fd, text_equals(source, "-") ? "The input" : source,
					       .has_one_column = one_column},
			   &folders, path, &outcome));
	print_outcome(outcome, path);
	return NULL;
}

const struct command import_command = {"import", "Make a run of another tool's profile",
				       run_import};
