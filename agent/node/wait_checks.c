#include <errno.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "agent/node/checklist.h"
#include "agent/process/process_memory.h"
#include "agent/waiting/blocked_thread.h"
#include "agent/waiting/denial.h"

#define CHECK_WAITS "Wait analysis"
#define CHECK_LOOKING "Stacks of blocked threads"

enum look_outcome {
	LOOK_WORKS,
	LOOK_CALL_DENIED,
	LOOK_CALL_MISSING,
	LOOK_MEMORY_DENIED,
	LOOK_UNTRIED,
};

/* Stops itself, so that it is sure to be off the CPU. */
static _Noreturn void be_subject(void)
{
	if (prctl(PR_SET_DUMPABLE, 1) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0)
		raise(SIGSTOP);
	_exit(0);
}

static enum look_outcome look_at(uint32_t pid)
{
	struct blocked_thread thread;
	char byte = 0;

	/* Its parent is told of the stop a moment before it leaves the CPU. */
	for (int tries = 0; !blocked_thread_glance(pid, pid, &thread); tries++) {
		if (tries == 1000)
			return LOOK_UNTRIED;
		usleep(1000);
	}
	if (thread.denial)
		return thread.denial == ENOENT ? LOOK_CALL_MISSING : LOOK_CALL_DENIED;
	return process_memory_read(pid, thread.stack_pointer, &byte, 1) ? LOOK_WORKS
									: LOOK_MEMORY_DENIED;
}

/* As a recorder would: without being the subject's ancestor. */
static enum look_outcome look_as_sibling(pid_t subject)
{
	pid_t looker = fork();
	int status = 0;

	if (looker == 0)
		_exit((int)look_at((uint32_t)subject));
	if (looker < 0 || waitpid(looker, &status, 0) != looker)
		return LOOK_UNTRIED;
	/* A seccomp filter may kill whoever asks. */
	return WIFEXITED(status) ? (enum look_outcome)WEXITSTATUS(status) : LOOK_MEMORY_DENIED;
}

static struct error *try_looking(const struct account *account)
{
	enum look_outcome outcome = LOOK_UNTRIED;
	pid_t subject = fork();
	int status = 0;

	if (subject == 0)
		be_subject();
	if (subject > 0 && waitpid(subject, &status, WUNTRACED) == subject && WIFSTOPPED(status)) {
		outcome = look_as_sibling(subject);
		kill(subject, SIGKILL);
		waitpid(subject, NULL, 0);
	}
	/* The trial has our own rights, since whoever could look at the subject would see our
	 * memory. */
	if (outcome == LOOK_WORKS && (account->uid == geteuid() || denial_yama_scope() == 0))
		return NULL;
	if (outcome == LOOK_UNTRIED)
		return error_create(ERROR_FAILED, NULL, "No process could be started to try it on");
	return denial_error(denial_examine(0, outcome == LOOK_CALL_MISSING ? ENOENT : EPERM,
					   outcome == LOOK_MEMORY_DENIED));
}

static void check_method(json_t *checks)
{
	const json_t *kernel = check_find(checks, CHECK_KERNEL_SAMPLING);
	const json_t *symbols = check_find(checks, CHECK_KERNEL_SYMBOLS);

	if (!check_is_ok(checks, CHECK_USER_SAMPLING))
		check_unavailable(checks, CHECK_WAITS, NULL, NULL, "It needs user-mode sampling");
	else if (!check_is_ok(checks, CHECK_KERNEL_SAMPLING))
		check_limited(checks, CHECK_WAITS,
			      "With kernel sampling, every wait has its own stack.",
			      json_string_value(json_object_get(kernel, "command")),
			      "Every wait is timed, but stacks and reasons come from looking at "
			      "blocked threads, and are estimated for the shortest waits");
	else if (!check_is_ok(checks, CHECK_KERNEL_SYMBOLS))
		check_limited(checks, CHECK_WAITS, "Kernel symbols tell those too.",
			      json_string_value(json_object_get(symbols, "command")),
			      "Every wait has its stack, but page faults and descriptors that are "
			      "soon closed may have no reason");
	else
		check_ok(checks, CHECK_WAITS, "Every wait has its time, its stack and its reason");
}

void wait_checks_add(json_t *checks, const struct account *account)
{
	AUTO(error) struct error *error = try_looking(account);

	check_method(checks);
	if (error)
		check_refused(checks, CHECK_LOOKING, error);
	else
		check_ok(checks, CHECK_LOOKING,
			 "They can be read, also for waits that began before an attach");
}
