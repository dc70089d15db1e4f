#include "cli/browser.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>

#include "cli/serving.h"
#include "core/base/file.h"
#include "core/base/words.h"

#define REMEDY "Open the link yourself."

static const char *setting(const char *name, const char *fallback)
{
	const char *value = getenv(name);

	return value && value[0] ? value : fallback;
}

bool browser_is_at_hand(void)
{
	return !serving_is_over_ssh() && setting("DISPLAY", setting("WAYLAND_DISPLAY", NULL));
}

static struct error *write_page(const char *link, struct browser_page *page)
{
	const char *parent = setting("XDG_RUNTIME_DIR", setting("TMPDIR", "/tmp"));
	AUTO_FREE char *folder = text_format("%s/perfboard-view-XXXXXX", parent);
	AUTO_FREE char *html = text_format("<!doctype html><title>Perfboard</title>"
					   "<meta http-equiv=\"refresh\" content=\"0;url=%s\">\n",
					   link);

	if (!mkdtemp(folder))
		return error_from_errno(errno, REMEDY, "Cannot create a folder in %s", parent);
	page->path = text_format("%s/open.html", folder);
	page->folder = TAKE(folder);

	AUTO_FD int fd = open(page->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0 || !file_write_all(fd, html, strlen(html)))
		return error_from_errno(errno, REMEDY, "Cannot write %s", page->path);
	return NULL;
}

/* In a session of its own, so that the Ctrl-C that ends the view spares the browser. */
static int spawn_detached(char *const *argv)
{
	posix_spawn_file_actions_t streams;
	posix_spawnattr_t attributes;
	sigset_t signals;
	pid_t pid = 0;

	posix_spawn_file_actions_init(&streams);
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		posix_spawn_file_actions_addopen(&streams, fd, "/dev/null", O_RDWR, 0);
	posix_spawnattr_init(&attributes);
	posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID | POSIX_SPAWN_SETSIGMASK |
						      POSIX_SPAWN_SETSIGDEF);
	sigemptyset(&signals);
	posix_spawnattr_setsigmask(&attributes, &signals);
	sigfillset(&signals);
	posix_spawnattr_setsigdefault(&attributes, &signals);

	int code = posix_spawnp(&pid, argv[0], &streams, &attributes, argv, environ);

	posix_spawnattr_destroy(&attributes);
	posix_spawn_file_actions_destroy(&streams);
	return code;
}

struct error *browser_open(const char *link, struct browser_page *page)
{
	AUTO(text_list) struct text_list argv = {0};

	TRY(words_split(setting("BROWSER", ""), NULL, &argv));
	if (!argv.count)
		text_list_add(&argv, "xdg-open");
	TRY(write_page(link, page));
	text_list_add(&argv, page->path);
	/* Nobody waits for it, and it must not stay a zombie. */
	signal(SIGCHLD, SIG_IGN);

	int code = spawn_detached(argv.items);

	return code ? error_from_errno(code, REMEDY, "Cannot start %s", argv.items[0]) : NULL;
}

void browser_page_deinit(struct browser_page *page)
{
	if (!page->folder)
		return;
	unlink(page->path);
	rmdir(page->folder);
	text_replace(&page->path, NULL);
	text_replace(&page->folder, NULL);
}
