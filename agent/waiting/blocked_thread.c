#include "agent/waiting/blocked_thread.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "core/base/text.h"

enum {
	TEXT_BYTES = 512
};

/* Returns 0 or an errno. */
static int read_text(uint32_t pid, uint32_t tid, const char *name, char text[TEXT_BYTES])
{
	AUTO_FREE char *path = text_format("/proc/%u/task/%u/%s", pid, tid, name);
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
	ssize_t size = fd < 0 ? -1 : read(fd, text, TEXT_BYTES - 1);

	text[size < 0 ? 0 : size] = '\0';
	return size < 0 ? errno : 0;
}

/* The letter in proc_pid_stat(5), or X if it is gone. */
static char read_state(uint32_t pid, uint32_t tid)
{
	char text[TEXT_BYTES];
	const char *name_end = read_text(pid, tid, "stat", text) ? NULL : strrchr(text, ')');

	if (!name_end || !name_end[1] || !name_end[2])
		return 'X';
	return name_end[2];
}

static enum kernel_hint read_hint(uint32_t pid, uint32_t tid, bool has_call)
{
	char function[TEXT_BYTES];

	read_text(pid, tid, "wchan", function);

	enum kernel_hint hint = kernel_hint_of(function);

	if (hint != HINT_NONE || (has_call && strlen(function) > 1))
		return hint;

	char state = read_state(pid, tid);

	if (state == 'T' || state == 't')
		return HINT_STOPPED;
	/* Little but a disk keeps a thread from signals for long. */
	return state == 'D' && !has_call ? HINT_DISK : HINT_NONE;
}

bool blocked_thread_parse(const char *line, struct blocked_thread *out)
{
	char *next = NULL;
	long number = strtol(line, &next, 10);

	*out = (struct blocked_thread){.call.number = number < 0 ? SYSCALL_NONE : (int32_t)number};
	if (next == line)
		return false;
	for (size_t i = 0; number >= 0 && i < SYSCALL_ARGUMENT_COUNT; i++)
		out->call.arguments[i] = strtoull(next, &next, 16);
	out->stack_pointer = strtoull(next, &next, 16);
	out->pc = strtoull(next, &next, 16);
	/* A 32-bit program has other numbers. */
	if (number >= 0 && out->stack_pointer <= UINT32_MAX && out->pc <= UINT32_MAX)
		out->call.number = SYSCALL_UNKNOWN;
	/* What has ended has no registers. */
	return out->stack_pointer != 0;
}

void blocked_thread_explain(uint32_t pid, uint32_t tid, struct blocked_thread *thread)
{
	const struct blocked_call blocked = {
		.owner = {pid, tid},
		.call = thread->call,
		.stack_pointer = thread->stack_pointer,
	};

	thread->hint = read_hint(pid, tid, thread->call.number >= 0);
	if (!thread->denial)
		thread->facts = call_facts_gather(&blocked);
	thread->cause = wait_cause_of(thread->call.number, thread->facts, thread->hint);
	if (thread->facts.futex != FUTEX_USE_NONE &&
	    (system_call_kind(thread->call.number) == CALL_FUTEX || thread->hint == HINT_FUTEX))
		thread->futex_addr = thread->call.arguments[0];
}

bool blocked_thread_glance(uint32_t pid, uint32_t tid, struct blocked_thread *out)
{
	char line[TEXT_BYTES];
	int denial = read_text(pid, tid, "syscall", line);

	if (!denial)
		return blocked_thread_parse(line, out);
	*out = (struct blocked_thread){.call.number = SYSCALL_UNKNOWN, .denial = denial};
	return !strchr("RZX", read_state(pid, tid));
}

bool blocked_thread_read(uint32_t pid, uint32_t tid, struct blocked_thread *out)
{
	if (!blocked_thread_glance(pid, tid, out))
		return false;
	blocked_thread_explain(pid, tid, out);
	return true;
}
