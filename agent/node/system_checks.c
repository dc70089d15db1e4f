#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/sysinfo.h>
#include <sys/utsname.h>

#include "agent/binary/debug_search.h"
#include "agent/binary/debuginfod.h"
#include "agent/node/checklist.h"

enum {
	OLDEST_KERNEL_MAJOR = 4,
	OLDEST_KERNEL_MINOR = 18,
	HIGHEST_PRIORITY = -20,
	AMPLE_RATE_HZ = 10000,
	AMPLE_THREADS = 256,
	/* A thread takes two events on each CPU, and its counters. */
	EVENTS_PER_CPU = 2,
	COUNTERS_PER_THREAD = 3
};

static void check_kernel_version(json_t *checks)
{
	static const char name[] = "Kernel version";
	struct utsname system = {0};
	char *rest = NULL;

	uname(&system);

	long major = strtol(system.release, &rest, 10);
	long minor = *rest == '.' ? strtol(rest + 1, NULL, 10) : 0;

	if (major > OLDEST_KERNEL_MAJOR ||
	    (major == OLDEST_KERNEL_MAJOR && minor >= OLDEST_KERNEL_MINOR))
		check_ok(checks, name, "Linux %s", system.release);
	else
		check_limited(checks, name, "Upgrade to Linux 4.18 or later.", NULL,
			      "Linux %s is older than Perfboard supports", system.release);
}

static void check_seccomp(json_t *checks)
{
	static const char name[] = "Seccomp";
	AUTO(error) struct error *error = perf_check_seccomp();

	if (error)
		check_refused(checks, name, error);
	else if (prctl(PR_GET_SECCOMP) > 0)
		check_ok(checks, name, "A filter is in force, and it allows perf events");
	else
		check_ok(checks, name, "No filter is in force");
}

static void check_priority(json_t *checks)
{
	static const char name[] = "Reader priority";
	int before = getpriority(PRIO_PROCESS, 0);

	if (setpriority(PRIO_PROCESS, 0, HIGHEST_PRIORITY) == 0)
		check_ok(checks, name, "The reader of samples runs ahead of busy threads");
	else
		check_limited(
			checks, name, "Start Perfboard as root, or from a shell that has run this.",
			"sudo prlimit --pid $$ --nice=40",
			"It cannot be raised, so samples may be lost when many threads are busy");
	setpriority(PRIO_PROCESS, 0, before);
}

static void check_rate(json_t *checks)
{
	static const char name[] = "Highest sample rate";
	long long rate_hz = perf_max_sample_rate();

	if (rate_hz >= AMPLE_RATE_HZ)
		check_ok(checks, name, "%lld Hz", rate_hz);
	else
		check_limited(
			checks, name,
			"The kernel lowers it by itself when sampling is slow. This restores it.",
			"sudo sysctl kernel.perf_event_max_sample_rate=100000",
			"%lld Hz; a higher frequency is lowered to that", rate_hz);
}

static void check_open_files(json_t *checks)
{
	static const char name[] = "Open-file limit";
	unsigned long long per_thread =
		EVENTS_PER_CPU * (unsigned long long)get_nprocs() + COUNTERS_PER_THREAD;
	struct rlimit limit = {0};

	getrlimit(RLIMIT_NOFILE, &limit);

	unsigned long long files = limit.rlim_max;
	AUTO_FREE char *detail = text_format("%llu, enough to attach to about %llu threads", files,
					     files / per_thread);

	if (files / per_thread >= AMPLE_THREADS)
		check_ok(checks, name, "%s", detail);
	else
		check_limited(checks, name, "Start Perfboard from a shell that has run this.",
			      RAISE_OPEN_FILES_COMMAND, "%s", detail);
}

static char *find_libc(void)
{
	void *library = dlopen("libc.so.6", RTLD_LAZY | RTLD_NOLOAD);
	struct link_map *map = NULL;

	if (!library)
		return NULL;

	char *path =
		dlinfo(library, RTLD_DI_LINKMAP, &map) == 0 ? realpath(map->l_name, NULL) : NULL;

	dlclose(library);
	return path;
}

static bool has_debug_info(const char *path)
{
	elf_version(EV_CURRENT);

	AUTO(elf_file) struct elf_file *binary = elf_file_open_path(path);
	struct debug_search search = {0};

	if (!binary || elf_file_has_debug_section(binary, "info"))
		return binary;
	debug_search_init(&search, NULL);

	AUTO(debug_match) struct debug_match match =
		debug_search_find(&search, binary, (struct binary_place){path});

	debug_search_deinit(&search);
	return match.file;
}

/* The command that suits this machine's package manager, or NULL. */
static const char *install_command(const char *apt, const char *dnf, const char *zypper)
{
	if (access("/usr/bin/apt-get", X_OK) == 0)
		return apt;
	if (access("/usr/bin/dnf", X_OK) == 0)
		return dnf;
	return access("/usr/bin/zypper", X_OK) == 0 ? zypper : NULL;
}

static void check_libc(json_t *checks)
{
	static const char name[] = "C library debug info";
	AUTO_FREE char *path = find_libc();

	if (path && has_debug_info(path))
		check_ok(checks, name, "Installed");
	else
		check_limited(
			checks, name, "Install its debug package.",
			install_command("sudo apt-get install libc6-dbg",
					"sudo dnf debuginfo-install glibc",
					"sudo zypper --plus-content debug install glibc-debuginfo"),
			"Not installed, so its inner functions have no names");
}

/* No server is asked, and none is named: a URL may hold a password. */
static void check_debuginfod(json_t *checks)
{
	static const char name[] = "Debuginfod";

	/* It adds the servers of /etc/debuginfod, as for a recording. */
	debuginfod_prepare_environment("/");

	const char *urls = getenv("DEBUGINFOD_URLS");
	bool has_urls = urls && urls[strspn(urls, " \t\n")];

	if (has_urls && !dlopen("libdebuginfod.so.1", RTLD_LAZY))
		check_limited(checks, name, "Install it.",
			      install_command("sudo apt-get install libdebuginfod1",
					      "sudo dnf install elfutils-debuginfod-client",
					      "sudo zypper install libdebuginfod1"),
			      "Its client library is missing, so debug info cannot be fetched");
	else if (has_urls)
		check_ok(checks, name, "Servers are set, for tasks that ask to fetch debug info");
	else
		check_limited(
			checks, name, "Start Perfboard from a shell that has run this.",
			"export DEBUGINFOD_URLS=https://debuginfod.elfutils.org/",
			"DEBUGINFOD_URLS is not set, so missing debug info cannot be fetched");
}

void system_checks_add(json_t *checks)
{
	check_kernel_version(checks);
	check_seccomp(checks);
	check_priority(checks);
	check_rate(checks);
	check_open_files(checks);
	check_libc(checks);
	check_debuginfod(checks);
}
