#include "tasks/conversion.h"

#include <errno.h>
#include <string.h>
#include <sys/wait.h>

#include "core/base/channel.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/path.h"
#include "core/profile/conversion.h"
#include "store/run_file.h"
#include "tasks/self_spawn.h"

#define SUBJECT "The file"
#define SMALLER_REMEDY "Record for a shorter time, or at a lower rate."

enum {
	POLL_MS = 100
};

struct converter {
	const struct conversion *conversion;
	char *scratch_dir;
	pid_t pid;
	struct channel *channel;
	struct run_writer *writer;
};

/* Returns its wait status. */
static int end_child(struct converter *converter, bool is_killed)
{
	int status = 0;

	if (converter->pid && is_killed)
		kill(converter->pid, SIGKILL);
	while (converter->pid && waitpid(converter->pid, &status, 0) < 0 && errno == EINTR)
		continue;
	converter->pid = 0;
	return status;
}

static void converter_deinit(struct converter *converter)
{
	end_child(converter, true);
	channel_destroy(converter->channel);
	run_writer_destroy(converter->writer);
	if (converter->scratch_dir)
		file_remove_tree(converter->scratch_dir);
	free(converter->scratch_dir);
}
DEFINE_AUTO_DEINIT(converter)

/* Paths are any bytes, so they go as arguments and not as JSON. */
static void add_path(struct text_list *arguments, const char *flag, const char *path)
{
	if (path)
		text_list_adopt(arguments, text_format("--%s=%s", flag, path));
}

static struct error *start_child(struct converter *converter)
{
	const struct conversion *conversion = converter->conversion;
	AUTO(text_list) struct text_list arguments = {0};
	int fds[2];

	add_path(&arguments, "scratch", converter->scratch_dir);
	add_path(&arguments, "name", conversion->name);
	add_path(&arguments, "run", conversion->run_path);
	add_path(&arguments, "symbol-dir", conversion->symbol_dir);
	add_path(&arguments, "source-dir", conversion->source_dir);
	if (conversion->has_one_column)
		text_list_add(&arguments, "--one-column");
	if (conversion->is_sealed)
		text_list_add(&arguments, "--sealed");
	TRY(channel_socket_pair(fds));
	converter->channel = channel_create(fds[0]);

	AUTO_FD int theirs = fds[1];
	int code = spawn_self(CONVERT_SUBCOMMAND, &arguments, theirs, conversion->input_fd,
			      &converter->pid);

	if (code != 0)
		return error_from_errno(code,
					"Check that /proc is mounted, and the limit on processes.",
					"Cannot start a process to read the file");
	return NULL;
}

static struct error *too_slow(void)
{
	return error_create(ERROR_TOO_LARGE, SMALLER_REMEDY,
			    SUBJECT " takes more than the limit of %d minutes to read",
			    CONVERT_TIME_LIMIT_S / 60);
}

static struct error *explain_death(int status)
{
	int signal_number = WIFSIGNALED(status) ? WTERMSIG(status) : 0;

	if (signal_number == SIGXCPU)
		return too_slow();
	if (signal_number == SIGABRT || signal_number == SIGKILL)
		return error_create(ERROR_TOO_LARGE, SMALLER_REMEDY,
				    SUBJECT " takes more memory to read than there is, or than the "
					    "limit of %u GiB",
				    (unsigned)(CONVERT_MEMORY_LIMIT_BYTES >> 30));
	return error_create(ERROR_CORRUPT, "Check that the tool which made it can read it.",
			    SUBJECT " could not be read: its reader died (%s)",
			    signal_number ? strsignal(signal_number) : "it exited");
}

static struct error *collect(struct converter *converter, json_t **outcome)
{
	const struct conversion *conversion = converter->conversion;
	/* Only a server is in a hurry. A pipe may well be fed for longer. */
	int64_t deadline_ns = conversion->is_sealed
				      ? clock_monotonic_ns() + CONVERT_TIME_LIMIT_S * NS_PER_S
				      : INT64_MAX;

	while (!channel_is_closed(converter->channel)) {
		AUTO(message) struct message message = {0};

		if (conversion->cancel && *conversion->cancel)
			return error_create(ERROR_BUSY, "Nothing was written.",
					    "It was interrupted");
		if (clock_monotonic_ns() > deadline_ns)
			return too_slow();
		if (!channel_receive(converter->channel, POLL_MS, &message))
			continue;
		if (message_is(&message, CONVERT_BATCH)) {
			TRY(run_writer_append(converter->writer, &message.payload));
			continue;
		}
		if (json_object_get(message.header, "error"))
			return error_from_json(json_object_get(message.header, "error"));
		*outcome = json_incref(json_object_get(message.header, "outcome"));
		return NULL;
	}
	return explain_death(end_child(converter, false));
}

static struct error *name_file(struct error *error, const char *name)
{
	if (error && name && text_starts_with(error->message, SUBJECT " "))
		text_replace(&error->message,
			     text_format("%s%s", name, error->message + strlen(SUBJECT)));
	return error;
}

struct error *conversion_run(const struct conversion *conversion, const char *output_path,
			     json_t **outcome)
{
	AUTO(converter) struct converter converter = {conversion};
	AUTO_FREE char *pattern = path_join(conversion->scratch_parent, SCRATCH_PREFIX "XXXXXX");

	TRY(run_writer_create(output_path, RUN_SURVIVES_KILL, &converter.writer));
	run_writer_hold(converter.writer);
	run_writer_limit_memory(converter.writer, conversion->run_limit_bytes);
	if (!mkdtemp(pattern))
		return error_from_errno(errno, "Set TMPDIR to a folder that can be written to.",
					"Cannot create %s", pattern);
	converter.scratch_dir = realpath(pattern, NULL) ?: TAKE(pattern);
	TRY(start_child(&converter));
	TRY(name_file(collect(&converter, outcome), conversion->name));
	return run_writer_publish(converter.writer, conversion->run_path != NULL);
}

struct error *conversion_blame_upload(struct error *error)
{
	if (!error || error->kind == ERROR_FAILED)
		return error;
	if (error->kind != ERROR_TOO_LARGE)
		error->kind = ERROR_INVALID;
	return error_with_field(error, "file");
}
