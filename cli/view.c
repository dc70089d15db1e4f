#include <poll.h>
#include <string.h>
#include <sys/signalfd.h>

#include "cli/browser.h"
#include "cli/commands.h"
#include "cli/results.h"
#include "cli/serving.h"
#include "core/base/path.h"
#include "web/view.h"

enum {
	FILE_LIMIT = 2,
	BACKGROUND_PAUSE_MS = 500
};

static struct error *create_link(struct server *server, char **out)
{
	AUTO_FREE char *url = site_url(&server->site);
	AUTO_FREE char *secret = NULL;

	TRY(view_issue_link(server, &secret));
	*out = text_format("%s#/open?token=%s", url, secret);
	return NULL;
}

static struct error *print_link(struct server *server)
{
	AUTO_FREE char *link = NULL;

	TRY(create_link(server, &link));
	puts(link);
	fflush(stdout);
	return NULL;
}

/* The browser gets a link of its own, so the printed one works whatever becomes of that. */
static void open_browser(struct server *server, struct browser_page *page)
{
	AUTO_FREE char *link = NULL;
	AUTO(error) struct error *error = create_link(server, &link);

	if (!error)
		error = browser_open(link, page);
	if (!error)
		return;

	AUTO_FREE char *message = text_printable(error->message);

	fprintf(stderr, "No browser was opened. %s.\n", message);
}

static struct error *welcome(struct server *server)
{
	fputs("Open this link. It works once:\n", stderr);
	TRY(print_link(server));
	serving_print_tunnel(server, stderr);
	if (isatty(STDIN_FILENO))
		fputs("\nEnter prints a new link. Ctrl-C stops.\n", stderr);
	else
		fprintf(stderr, "\n`kill -USR1 %d` prints a new link, and `kill %d` stops.\n",
			getpid(), getpid());
	return NULL;
}

/* What is typed while this job is in the background is the shell's, and reading it would stop us.
 */
static bool read_enter(struct pollfd *terminal, struct pollfd *signals)
{
	char line[256];

	if (!(terminal->revents & POLLHUP) && tcgetpgrp(terminal->fd) != getpgrp()) {
		poll(signals, 1, BACKGROUND_PAUSE_MS);
		return false;
	}

	ssize_t size = read(terminal->fd, line, sizeof(line));

	if (size <= 0)
		terminal->fd = -1;
	return size > 0 && memchr(line, '\n', (size_t)size);
}

static struct error *print_links_until_ended(struct server *server, const sigset_t *blocked)
{
	AUTO_FD int signals = signalfd(-1, blocked, SFD_CLOEXEC | SFD_NONBLOCK);
	struct pollfd waits[] = {{signals, POLLIN, 0},
				 {isatty(STDIN_FILENO) ? STDIN_FILENO : -1, POLLIN, 0}};

	if (signals < 0)
		return error_create(ERROR_FAILED, RAISE_OPEN_FILES_REMEDY,
				    "Cannot wait for signals");
	for (;;) {
		struct signalfd_siginfo received;

		poll(waits, ARRAY_LENGTH(waits), -1);

		bool has_signal = read(signals, &received, sizeof(received)) == sizeof(received);

		if (has_signal && received.ssi_signo != SIGUSR1)
			return NULL;
		if (has_signal || (waits[1].revents && read_enter(&waits[1], &waits[0])))
			TRY(print_link(server));
	}
}

static struct error *show(const char *address, struct viewed_files *files, bool wants_browser)
{
	AUTO(browser_page) struct browser_page page = {0};
	AUTO(server) struct server *server = NULL;
	sigset_t blocked;

	serving_take_over_signals(&blocked);
	sigaddset(&blocked, SIGUSR1);
	pthread_sigmask(SIG_BLOCK, &blocked, NULL);
	TRY(server_start_view(address, files, &server));
	TRY(welcome(server));
	if (wants_browser && browser_is_at_hand())
		open_browser(server, &page);
	return print_links_until_ended(server, &blocked);
}

/* Each run goes by its file's name, with the folders if only they tell two apart. */
static struct error *load_files(const struct text_list *paths, struct viewed_files *files)
{
	bool are_namesakes = paths->count == FILE_LIMIT &&
			     text_equals(path_base(paths->items[0]), path_base(paths->items[1]));

	VECTOR_EACH(path, paths) {
		struct viewed_file file = {.name = are_namesakes ? *path : path_base(*path)};

		TRY(results_load(*path, &file.profile));
		VECTOR_PUSH(&files->files, file);
	}
	return NULL;
}

static struct error *run_view(int argc, char **argv, int *status)
{
	const char *address = "127.0.0.1:0";
	const char *no_browser = NULL;
	const struct flag flags[] = {
		{"listen", 0, "HOST:PORT",
		 "A loopback address, or just a port. Default: a free port of 127.0.0.1.",
		 &address},
		{"no-browser", 0, NULL, "Only print the link.", &no_browser},
		{0},
	};
	const struct usage usage = {
		.synopsis = "view [OPTIONS] FILE [FILE]",
		.description =
			"Shows a run in the dashboard, or compares a baseline with a "
			"candidate.\nIt prints a link that works once, and serves until Ctrl-C.",
		.examples = "  perfboard view app.perfboard\n"
			    "  perfboard view before.perfboard after.perfboard",
		.flags = flags,
	};
	AUTO(text_list) struct text_list paths = {0};
	AUTO(viewed_files) struct viewed_files files = {0};

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &paths));
	if (paths.count == 0 || paths.count > FILE_LIMIT)
		return usage_error(&usage, "Give one run file to view, or two to compare");
	TRY(load_files(&paths, &files));
	return show(address, &files, !no_browser);
}

const struct command view_command = {"view", "Open a run, or compare two, in a browser", run_view};
