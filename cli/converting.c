#include "cli/converting.h"

#include <errno.h>
#include <sys/stat.h>

#include "cli/results.h"

static volatile sig_atomic_t is_interrupted;

static void note_signal(int number)
{
	(void)number;
	is_interrupted = 1;
}

struct flag converting_symbol_flag(struct folder_flags *given)
{
	return (struct flag){
		"symbol-dir", 0, "DIR",
		"A folder with binaries or debug files, at any depth. They are matched "
		"by build id.",
		&given->symbol_dir};
}

struct flag converting_source_flag(struct folder_flags *given)
{
	return (struct flag){"source-dir", 0, "DIR", "A folder with the program's source.",
			     &given->source_dir};
}

static struct error *find_folder(const char *typed, const char *flag, char **out)
{
	AUTO_FREE char *path = typed ? flag_path(typed) : NULL;
	struct stat status;

	if (!path)
		return NULL;
	*out = realpath(path, NULL);
	if (*out && stat(*out, &status) == 0 && S_ISDIR(status.st_mode))
		return NULL;
	return error_create(ERROR_INVALID, "Give a folder that exists.", "%s: %s is not a folder",
			    flag, path);
}

struct error *converting_run(struct conversion conversion, const struct folder_flags *given,
			     const char *output_path, json_t **outcome)
{
	static const int endings[] = {SIGINT, SIGTERM, SIGHUP};
	const char *temporary = getenv("TMPDIR");
	AUTO_FREE char *symbol_dir = NULL;
	AUTO_FREE char *source_dir = NULL;

	TRY(find_folder(given->symbol_dir, "--symbol-dir", &symbol_dir));
	TRY(find_folder(given->source_dir, "--source-dir", &source_dir));
	conversion.symbol_dir = symbol_dir;
	conversion.source_dir = source_dir;
	/* What is unpacked can be larger than a /tmp in memory. */
	conversion.scratch_parent = temporary && *temporary	    ? temporary
				    : access("/var/tmp", W_OK) == 0 ? "/var/tmp"
								    : P_tmpdir;
	conversion.cancel = &is_interrupted;
	for (size_t i = 0; i < ARRAY_LENGTH(endings); i++)
		sigaction(endings[i], &(struct sigaction){.sa_handler = note_signal}, NULL);
	TRY(conversion_run(&conversion, output_path, outcome));
	results_print_problems(json_object_get(*outcome, "problems"), "Warning");
	return NULL;
}
