#include "agent/import/confinement.h"

#include <fcntl.h>
#include <linux/landlock.h>
#include <signal.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "agent/process/owned_path.h"
#include "core/profile/conversion.h"

/* All that Landlock's first version knows. */
#define FILE_RIGHTS ((LANDLOCK_ACCESS_FS_MAKE_SYM << 1) - 1)

static void lower_limit(unsigned resource, rlim_t value)
{
	struct rlimit limit = {0};

	getrlimit(resource, &limit);
	limit.rlim_cur = MIN(limit.rlim_cur, value);
	setrlimit(resource, &limit);
}

void confine_resources(uint64_t memory_bytes)
{
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	lower_limit(RLIMIT_CORE, 0);
	lower_limit(RLIMIT_CPU, CONVERT_TIME_LIMIT_S);
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
	/* The sanitizer's shadow counts as data. */
	memory_bytes = RLIM_INFINITY;
#endif
	lower_limit(RLIMIT_DATA, memory_bytes);
}

static bool allow(int rules, const char *folder, uint64_t rights)
{
	AUTO_FD int parent = open(folder, O_PATH | O_DIRECTORY | O_CLOEXEC);
	const struct landlock_path_beneath_attr allowed = {rights, parent};

	return syscall(SYS_landlock_add_rule, rules, LANDLOCK_RULE_PATH_BENEATH, &allowed, 0) == 0;
}

/* Where the kernel has it, this also holds for the libraries, and for a flaw in one of them. */
static void lock_in(const char *folder)
{
	const struct landlock_ruleset_attr handled = {FILE_RIGHTS};
	AUTO_FD int rules = (int)syscall(SYS_landlock_create_ruleset, &handled, sizeof(handled), 0);

#ifdef __SANITIZE_ADDRESS__
	/* For the leak checker. */
	allow(rules, "/proc", LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_READ_DIR);
#endif
	if (allow(rules, folder, FILE_RIGHTS & ~LANDLOCK_ACCESS_FS_EXECUTE) &&
	    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0)
		syscall(SYS_landlock_restrict_self, rules, 0);
}

void confine_to_folder(const char *folder)
{
	owned_path_confine(folder);
	lock_in(folder);
}
