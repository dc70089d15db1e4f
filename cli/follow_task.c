#include "cli/follow_task.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include "agent/process/signals.h"
#include "cli/commands.h"
#include "cli/results.h"

enum {
	FIRST_POLL_MS = 50,
	POLL_MS = 500,
	OUTPUT_LINES = 10
};

struct following {
	struct remote *remote;
	json_t *runs;
	bool is_terminal;
	char *shown; /* the latest line of progress */
	int stop_signal;
};

static void following_deinit(struct following *following)
{
	free(following->shown);
}
DEFINE_AUTO_DEINIT(following)

static bool has_state(const json_t *run, const char *state)
{
	return text_equals(json_get_text(run, "state"), state);
}

static bool is_active(const json_t *run)
{
	return has_state(run, "queued") || has_state(run, "running");
}

static const char *node_name(const json_t *run)
{
	const char *name = json_get_text(json_object_get(run, "node"), "name");

	return name ? name : "the node";
}

/* A log gets a line for each step, so only a terminal is told the figures that keep changing. */
static void describe_progress(const json_t *run, bool with_figures, struct buffer *line)
{
	const char *phase = json_get_text(run, "phase");
	const char *step = phase ? phase : json_get_text(run, "state");
	int64_t repeat = json_get_integer(run, "repeat");
	int64_t execution = json_get_integer(run, "finished_executions") + 1;

	buffer_format(line, "%s%s: %s", line->size ? "; " : "", node_name(run), step ? step : "");
	if (!text_equals(phase, "recording"))
		return;
	if (repeat > 1 && execution <= repeat)
		buffer_format(line, " %" PRId64 " of %" PRId64, execution, repeat);
	if (with_figures)
		buffer_format(line, ", %.0f s", json_get_number(run, "elapsed_s"));
	if (with_figures && json_is_integer(json_object_get(run, "samples")))
		buffer_format(line, ", %" PRId64 " samples", json_get_integer(run, "samples"));
}

static void clear_progress(const struct following *following)
{
	if (following->is_terminal)
		fputs("\r\033[K", stderr);
}

static void show_progress(struct following *following)
{
	AUTO(buffer) struct buffer line = {0};
	struct winsize window = {0};

	for (size_t i = 0; i < json_array_size(following->runs); i++)
		describe_progress(json_array_get(following->runs, i), following->is_terminal,
				  &line);

	AUTO_FREE char *printable = text_printable(buffer_text(&line));

	if (text_equals(printable, following->shown))
		return;
	/* A line that wraps could not be overwritten. */
	if (ioctl(STDERR_FILENO, TIOCGWINSZ, &window) == 0 && window.ws_col)
		text_cut(printable, window.ws_col - 1U);
	clear_progress(following);
	fprintf(stderr, "%s%s", printable, following->is_terminal ? "" : "\n");
	text_replace(&following->shown, TAKE(printable));
}

static struct error *ask(const struct following *following, const json_t *run, const char *part,
			 enum remote_manner manner, json_t **out)
{
	AUTO_FREE char *path = text_format("runs/%" PRId64 "%s", json_get_integer(run, "id"), part);

	return remote_send(following->remote, (struct http_request){.path = path}, manner, out);
}

static struct error *refresh(const struct following *following, bool *has_ended)
{
	for (size_t i = 0; i < json_array_size(following->runs); i++) {
		json_t *run = NULL;

		if (!is_active(json_array_get(following->runs, i)))
			continue;
		TRY(ask(following, json_array_get(following->runs, i), "", REMOTE_THROUGH_OUTAGE,
			&run));
		json_array_set_new(following->runs, i, run);
	}
	*has_ended = true;
	for (size_t i = 0; i < json_array_size(following->runs); i++)
		*has_ended &= !is_active(json_array_get(following->runs, i));
	return NULL;
}

static struct error *stop_task(struct following *following)
{
	AUTO_FREE char *path =
		text_format("tasks/%" PRId64 "/stop",
			    json_get_integer(json_array_get(following->runs, 0), "task"));

	following->stop_signal = signals_read_stop(following->remote->signals);
	clear_progress(following);
	fputs("Stopping the task. Its data is kept. Ctrl-C again leaves at once.\n", stderr);
	return remote_send(following->remote, (struct http_request){"POST", path},
			   REMOTE_THROUGH_OUTAGE, NULL);
}

static struct error *wait_for_end(struct following *following)
{
	bool has_ended = false;

	for (int pause_ms = FIRST_POLL_MS; !has_ended;) {
		show_progress(following);
		if (remote_pause(following->remote, pause_ms) && following->stop_signal)
			return error_create(ERROR_FAILED, NULL,
					    "The task may not have stopped yet");
		if (remote_pause(following->remote, 0))
			TRY(stop_task(following));

		AUTO(error) struct error *error = refresh(following, &has_ended);

		if (error && error->kind == ERROR_BUSY && !remote_pause(following->remote, 0))
			error_with_remedy(error, "The task may go on. Its link shows how it ends.");
		if (error && !remote_pause(following->remote, 0))
			return TAKE(error);
		pause_ms = 2 * pause_ms < POLL_MS ? 2 * pause_ms : POLL_MS;
	}
	return NULL;
}

static void print_line(const char *prefix, const char *text)
{
	AUTO_FREE char *line = text_format("%s%s", prefix, text);
	AUTO_FREE char *printable = text_printable(line);

	fprintf(stderr, "%s\n", printable);
}

static struct error *print_output(const struct following *following, const json_t *run)
{
	AUTO_JSON json_t *output = NULL;
	AUTO(text_list) struct text_list lines = {0};

	TRY(ask(following, run, "/output", REMOTE_ONCE, &output));

	const char *part = json_get_integer(output, "dropped_bytes") ? "tail" : "head";
	AUTO_FREE char *text = text_copy(json_get_text(output, part));

	for (char *rest = text; rest && *rest;)
		text_list_add(&lines, strsep(&rest, "\n"));
	if (lines.count)
		fputs("Its output ends with:\n", stderr);
	for (size_t i = lines.count > OUTPUT_LINES ? lines.count - OUTPUT_LINES : 0;
	     i < lines.count; i++)
		print_line("  ", lines.items[i]);
	return NULL;
}

static struct error *print_warnings(const struct following *following, const json_t *run)
{
	AUTO_JSON json_t *report = NULL;

	TRY(ask(following, run, "/report?by=module&limit=1", REMOTE_ONCE, &report));
	results_print_problems(results_problems(report), "Warning");
	return NULL;
}

static int status_of(const json_t *run)
{
	int status = (int)json_get_integer(run, "status");

	if (!has_state(run, "done"))
		return EXIT_STATUS_FAILURE;
	return text_equals(json_get_text(run, "ending"), ending_names[ENDING_SIGNALLED])
		       ? EXIT_STATUS_SIGNAL_BASE + status
		       : status;
}

/* The details are a courtesy: without them, the run is still there. */
static void print_outcome(const struct following *following, const json_t *run)
{
	AUTO_FREE char *prefix = text_format("%s: ", node_name(run));
	int64_t samples = json_get_integer(run, "samples");
	AUTO_FREE char *count =
		json_is_integer(json_object_get(run, "samples"))
			? text_format(", %" PRId64 " sample%s", samples, samples == 1 ? "" : "s")
			: text_copy("");
	AUTO_FREE char *outcome =
		text_format("%s%s in %.1f s.", has_state(run, "stopped") ? "stopped" : "done",
			    count, json_get_number(run, "elapsed_s"));

	if (has_state(run, "failed")) {
		AUTO(error) struct error *error = error_from_json(json_object_get(run, "error"));

		text_replace(&outcome, text_format("failed. %s. %s", error->message,
						   error->remedy ? error->remedy : ""));
	}
	print_line(prefix, outcome);
	if (json_get_bool(run, "has_data"))
		error_destroy(print_warnings(following, run));
	if (has_state(run, "done") && status_of(run))
		error_destroy(print_output(following, run));
}

struct error *follow_task(struct remote *remote, json_t *runs, int *status)
{
	AUTO(following) struct following following = {remote, runs, isatty(STDERR_FILENO)};
	struct error *error = wait_for_end(&following);

	clear_progress(&following);
	TRY(error);
	for (size_t i = 0; i < json_array_size(runs); i++) {
		print_outcome(&following, json_array_get(runs, i));
		if (!*status)
			*status = status_of(json_array_get(runs, i));
	}
	if (following.stop_signal)
		*status = EXIT_STATUS_SIGNAL_BASE + following.stop_signal;
	return NULL;
}
