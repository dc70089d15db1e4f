#include "agent/binary/debuginfod.h"

#include <dlfcn.h>
#include <elfutils/debuginfod.h>
#include <errno.h>
#include <glob.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/profile/problem.h"

#define URLS_VARIABLE "DEBUGINFOD_URLS"
#define SILENCE_LIMIT_S "10"
#define ALL_FETCHES_LIMIT_NS (300 * NS_PER_S)

struct debuginfod {
	struct file_rights *rights;
	json_t *warnings;
	bool has_given_up;
	int64_t time_left_ns;
	int64_t deadline_ns; /* of the fetch that is under way */

	bool has_fetched;

	/* The library brings in dozens of others, so it is loaded only when it is needed. */
	debuginfod_client *client;
	__typeof__(debuginfod_find_debuginfo) *find_debuginfo;
	__typeof__(debuginfod_find_source) *find_source;
	__typeof__(debuginfod_end) *end;
};

/* As a login shell does; a service has had none. */
static void read_system_urls(void)
{
	AUTO(buffer) struct buffer urls = {0};
	glob_t found = {0};

	glob("/etc/debuginfod/*.urls", 0, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc; i++) {
		AUTO_FREE char *text = file_read_setting(found.gl_pathv[i]);

		buffer_format(&urls, "%s ", text ? text : "");
	}
	globfree(&found);
	for (size_t i = 0; i < urls.size; i++) {
		if (strchr("\r\n\t", urls.bytes[i]))
			urls.bytes[i] = ' ';
	}
	setenv(URLS_VARIABLE, buffer_text(&urls), true);
}

void debuginfod_prepare_environment(const char *home)
{
	AUTO_FREE char *cache = path_join(home, ".cache/debuginfod_client");

	if (!getenv(URLS_VARIABLE))
		read_system_urls();
	/* A place that the environment chose is not meant for another account. */
	if (!text_equals(getenv("HOME"), home))
		setenv("DEBUGINFOD_CACHE_PATH", cache, true);
	setenv("DEBUGINFOD_TIMEOUT", SILENCE_LIMIT_S, false);
	setenv("DEBUGINFOD_RETRY_LIMIT", "0", false);
	unsetenv("DEBUGINFOD_PROGRESS");
}

struct debuginfod *debuginfod_create(struct file_rights *rights, json_t *warnings)
{
	struct debuginfod *servers = NEW(struct debuginfod);
	AUTO_FREE char *urls = text_trim(getenv(URLS_VARIABLE) ? getenv(URLS_VARIABLE) : "");

	*servers = (struct debuginfod){rights, warnings, !urls[0], ALL_FETCHES_LIMIT_NS};
	if (!urls[0])
		problem_add(warnings, "debuginfod-no-servers",
			    "Set " URLS_VARIABLE " where Perfboard runs, or list the servers in a "
			    "file /etc/debuginfod/NAME.urls.",
			    "No debuginfod server is set, so nothing was fetched");
	return servers;
}

void debuginfod_destroy(struct debuginfod *servers)
{
	if (servers && servers->client)
		servers->end(servers->client);
	free(servers);
}

/* Called by the library while it waits or transfers. */
static int is_overdue(debuginfod_client *client, long done, long total)
{
	__typeof__(debuginfod_get_user_data) *get = dlsym(RTLD_DEFAULT, "debuginfod_get_user_data");
	const struct debuginfod *servers = get(client);

	(void)done;
	(void)total;
	return clock_monotonic_ns() > servers->deadline_ns;
}

static bool load_library(struct debuginfod *servers)
{
	void *library = dlopen("libdebuginfod.so.1", RTLD_LAZY | RTLD_GLOBAL);

	if (!library)
		return false;

	__typeof__(debuginfod_begin) *begin = dlsym(library, "debuginfod_begin");
	__typeof__(debuginfod_set_user_data) *set_data = dlsym(library, "debuginfod_set_user_data");
	__typeof__(debuginfod_set_progressfn) *watch = dlsym(library, "debuginfod_set_progressfn");

	servers->find_debuginfo = dlsym(library, "debuginfod_find_debuginfo");
	servers->find_source = dlsym(library, "debuginfod_find_source");
	servers->end = dlsym(library, "debuginfod_end");
	/* The newest of these functions; a library that has it has them all. */
	servers->client = set_data ? begin() : NULL;
	if (!servers->client)
		return false;
	set_data(servers->client, servers);
	watch(servers->client, is_overdue);
	return true;
}

static bool is_usable(struct debuginfod *servers)
{
	if (!servers->has_given_up && !servers->client && !load_library(servers)) {
		servers->has_given_up = true;
		problem_add(servers->warnings, "debuginfod-missing",
			    "Install libdebuginfod1, or elfutils-debuginfod-client.",
			    "The debuginfod library could not be loaded, so nothing was fetched");
	}
	return !servers->has_given_up;
}

/* A server that is down would cost its time limit again for each file. */
static void give_up(struct debuginfod *servers, int code)
{
	servers->has_given_up = true;
	problem_add(servers->warnings, "debuginfod-failed",
		    "Check the servers in " URLS_VARIABLE ", and that the account can write to "
		    "~/.cache. Then record again: what was fetched is kept.",
		    "Fetching from debuginfod failed, so some debug info or source is missing: %s",
		    code == ETIME ? "it took too long" : strerror(code));
}

/* The library reports a server that hangs up, or answers with an error, as lacking the file. */
void debuginfod_finish(const struct debuginfod *servers)
{
	if (servers && servers->client && !servers->has_fetched && !servers->has_given_up)
		problem_add(
			servers->warnings, "debuginfod-nothing",
			"Check that the servers in " URLS_VARIABLE " work, and serve these builds. "
			"A miss is remembered for ten minutes in ~/.cache/debuginfod_client.",
			"The debuginfod servers gave none of the files that they were asked for");
}

/* Fetches the debug file if `source_path` is NULL. */
static int fetch(struct debuginfod *servers, const char *build_id, const char *source_path,
		 char **cached_path)
{
	const struct file_owner *owner = file_rights_use(servers->rights, NULL);
	const unsigned char *id = (const unsigned char *)build_id;
	int fd = -1;

	if (is_usable(servers)) {
		servers->deadline_ns = clock_monotonic_ns() + servers->time_left_ns;
		fd = source_path ? servers->find_source(servers->client, id, 0, source_path,
							cached_path)
				 : servers->find_debuginfo(servers->client, id, 0, cached_path);
		servers->time_left_ns = servers->deadline_ns - clock_monotonic_ns();
		servers->has_fetched |= fd >= 0;
		if (fd < 0 && servers->time_left_ns < 0)
			give_up(servers, ETIME);
		else if (fd < 0 && fd != -ENOENT)
			give_up(servers, -fd);
	}
	file_rights_use(servers->rights, owner);
	return fd < 0 ? -1 : fd;
}

struct debug_match debuginfod_fetch_debug_file(struct debuginfod *servers, const char *build_id)
{
	AUTO_FREE char *path = NULL;
	AUTO_FD int fd = servers && build_id ? fetch(servers, build_id, NULL, &path) : -1;

	if (fd < 0)
		return (struct debug_match){0};

	AUTO(elf_file) struct elf_file *file = elf_file_open(fd);

	if (!file || !text_equals(file->build_id, build_id))
		return (struct debug_match){.refused_path = TAKE(path)};
	return (struct debug_match){.file = TAKE(file), .path = TAKE(path)};
}

int debuginfod_fetch_source(struct debuginfod *servers, const char *build_id, const char *path,
			    char **cached_path)
{
	/* The path becomes part of a URL, which may be a file: one. */
	bool is_plain = path[0] == '/' && !strstr(path, "/../");
	int fd = build_id && is_plain ? fetch(servers, build_id, path, cached_path) : -1;

	/* A file that was just written is left at its end. */
	if (fd >= 0)
		lseek(fd, 0, SEEK_SET);
	return fd;
}
