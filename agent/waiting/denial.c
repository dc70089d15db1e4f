#include "agent/waiting/denial.h"

#include <errno.h>
#include <sys/stat.h>

#include "agent/process/file_owner.h"
#include "core/base/file.h"
#include "core/profile/problem.h"

enum {
	/* At this level not even root may look, and only a reboot lowers it. */
	YAMA_NO_ATTACH = 3,
};

struct error *denial_error(struct denial_facts facts)
{
	if (facts.is_of_memory)
		return error_create(
			ERROR_FORBIDDEN,
			"Allow it in the seccomp filter; in a container, with `docker run "
			"--cap-add SYS_PTRACE IMAGE`.",
			"process_vm_readv is refused, as by a seccomp filter");
	if (facts.code == ENOENT)
		return error_create(ERROR_UNSUPPORTED, "Record on a kernel that has it.",
				    "This kernel has no /proc/PID/syscall");
	if (facts.is_of_another)
		return error_create(ERROR_FORBIDDEN, "Record as root, or as that account.",
				    "The process is setuid, or another account's");
	if (facts.is_non_dumpable)
		return error_create(
			ERROR_FORBIDDEN, "Record as root.",
			"The process is not dumpable, as after a change of its account or "
			"PR_SET_DUMPABLE");
	if (facts.yama_scope >= YAMA_NO_ATTACH)
		return error_create(ERROR_FORBIDDEN,
				    "Lower it in /etc/sysctl.d, and restart the machine.",
				    "kernel.yama.ptrace_scope is %d", facts.yama_scope);
	if (facts.yama_scope > 0)
		return error_create(ERROR_FORBIDDEN,
				    "Allow it until the next boot with `sudo sysctl "
				    "kernel.yama.ptrace_scope=0`.",
				    "kernel.yama.ptrace_scope is %d, so %s can be looked at",
				    facts.yama_scope,
				    facts.yama_scope == 1 ? "only the first process of a launch"
							  : "no process");
	return error_create(ERROR_FORBIDDEN,
			    "Record as root; in a container, start it with `docker run --cap-add "
			    "SYS_PTRACE IMAGE`.",
			    "The kernel or a security module keeps the process's memory closed");
}

int denial_yama_scope(void)
{
	return (int)file_read_number("/proc/sys/kernel/yama/ptrace_scope", 0);
}

static bool has_other_id(uint32_t pid)
{
	AUTO_FREE char *status = process_read_status(pid);
	const char *ids = status ? status_field(status, "Uid") : "";

	for (char *end = NULL;; ids = end) {
		unsigned long id = strtoul(ids, &end, 10);

		if (end == ids)
			return false;
		if (id != geteuid())
			return true;
	}
}

struct denial_facts denial_examine(uint32_t pid, int code, bool is_of_memory)
{
	AUTO_FREE char *path = text_format("/proc/%u/stat", pid);
	bool is_root = geteuid() == 0;
	struct stat status;

	return (struct denial_facts){
		.code = code,
		.is_of_memory = is_of_memory,
		.yama_scope = denial_yama_scope(),
		.is_of_another = !is_root && has_other_id(pid),
		/* The files of such a process are root's. */
		.is_non_dumpable = !is_root && stat(path, &status) == 0 && status.st_uid == 0,
	};
}

void denial_warn(struct denial_facts facts, json_t *warnings)
{
	if (!facts.code)
		return;

	AUTO(error) struct error *error = denial_error(facts);

	problem_add(warnings, "wait-stacks-closed", error->remedy,
		    "Some blocked threads could not be looked into, so their waits are timed but "
		    "have no stacks. %s",
		    error->message);
}
