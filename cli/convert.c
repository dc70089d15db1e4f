/* The child that imports or resolves. Those commands and the server start it; people do not. */
#include <sys/prctl.h>
#include <sys/stat.h>

#include "agent/binary/truncation_guard.h"
#include "agent/import/bundle.h"
#include "agent/import/confinement.h"
#include "agent/import/import.h"
#include "agent/process/child.h"
#include "agent/process/descriptors.h"
#include "cli/commands.h"
#include "cli/flags.h"
#include "core/profile/conversion.h"
#include "core/profile/node_protocol.h"
#include "store/run_file.h"

/* As in struct conversion. */
struct job_flags {
	const char *scratch;
	const char *name;
	const char *run;
	const char *symbol_dir;
	const char *source_dir;
	const char *one_column;
	const char *sealed;
};

static struct error *import(const struct job_flags *job, struct imported_run *run, json_t *outcome)
{
	AUTO(input) struct input input = {0};

	if (job->sealed)
		confine_to_folder(job->scratch);
	binary_finder_init(run->finder, job->symbol_dir, job->source_dir, job->sealed);
	TRY(input_open(&input, STDIN_FILENO, job->scratch));
	return import_file(&input, job->one_column, run, outcome);
}

static struct error *resolve(struct job_flags job, struct imported_run *run, json_t *outcome)
{
	profile_destroy(TAKE(run->profile));
	TRY(run_file_load(job.run, &run->profile));
	if (job.sealed) {
		TRY(bundle_prepare());
		confine_to_folder(job.scratch);
		TRY(bundle_unpack(STDIN_FILENO, job.name ?: "file", job.scratch));
		job.symbol_dir = job.scratch;
		job.source_dir = job.scratch;
	}
	binary_finder_init(run->finder, job.symbol_dir, job.source_dir, job.sealed);
	return resolve_run(run, outcome);
}

static void do_job(const struct job_flags *job)
{
	AUTO(channel) struct channel *channel = channel_create(NODE_CHANNEL_FD);
	AUTO(binary_finder) struct binary_finder finder = {0};
	AUTO(imported_run) struct imported_run run = {0};
	json_t *header = message_header(CONVERT_DONE);
	json_t *outcome = json_object();

	json_object_set_new(header, "outcome", outcome);
	imported_run_init(&run, &finder, channel);
	child_send_last(channel, header,
			job->run ? resolve(*job, &run, outcome) : import(job, &run, outcome));
}

static struct error *run_convert(int argc, char **argv, int *status)
{
	struct job_flags job = {0};
	const struct flag flags[] = {
		{"scratch", 0, "DIR", "", &job.scratch},
		{"name", 0, "NAME", "", &job.name},
		{"run", 0, "FILE", "", &job.run},
		{"symbol-dir", 0, "DIR", "", &job.symbol_dir},
		{"source-dir", 0, "DIR", "", &job.source_dir},
		{"one-column", 0, NULL, "", &job.one_column},
		{"sealed", 0, NULL, "", &job.sealed},
		{0},
	};
	const struct usage usage = {
		.synopsis = CONVERT_SUBCOMMAND, .description = "", .flags = flags};
	AUTO(text_list) struct text_list operands = {0};
	struct stat channel;

	(void)status;
	if (fstat(NODE_CHANNEL_FD, &channel) != 0 || !S_ISSOCK(channel.st_mode))
		return error_create(ERROR_INVALID, "Run `perfboard import` or `perfboard export`.",
				    "Only Perfboard itself starts " CONVERT_SUBCOMMAND);
	TRY(flags_parse(&usage, argc, argv, &operands));
	prctl(PR_SET_NAME, "perfboard-conv");
	confine_resources(CONVERT_MEMORY_LIMIT_BYTES);
	descriptors_raise_limit();
	truncation_guard_install();
	elf_version(EV_CURRENT);
	do_job(&job);
	return NULL;
}

const struct command convert_command = {.name = CONVERT_SUBCOMMAND, .run = run_convert};
