#include "agent/runtime/jvm_request.h"

#include <errno.h>
#include <fcntl.h>
#include <glob.h>
#include <signal.h>
#include <stdio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"

#define PATIENCE_NS (5 * NS_PER_S)
#define TRIGGER_PREFIX ".attach_pid"

void jvm_request_begin(struct jvm_request *request, bool may_signal)
{
	if (request->state != JVM_REQUEST_IDLE)
		return;
	request->state = JVM_REQUEST_BEGUN;
	request->may_signal = may_signal;
	request->deadline_ns = clock_monotonic_ns() + PATIENCE_NS;
}

void jvm_request_cancel(struct jvm_request *request, const struct process_view *process)
{
	AUTO_FREE char *trigger = process_view_tmp_path(process, TRIGGER_PREFIX, "");

	if (request->state == JVM_REQUEST_SIGNALLED)
		unlink(trigger);
	if (request->state == JVM_REQUEST_SENT)
		close(request->socket);
	request->state = JVM_REQUEST_IDLE;
}

static void end(struct jvm_request *request, const struct process_view *process,
		const char *failure)
{
	jvm_request_cancel(request, process);
	request->failure = failure;
}

/* Returns -1 unless it is this very process that listens. */
static int connect_to(const struct process_view *process)
{
	AUTO_FREE char *path = process_view_tmp_path(process, ".java_pid", "");
	AUTO_FD int fd = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	AUTO_FD int file = open(path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	struct ucred peer = {0};
	socklen_t size = sizeof(peer);

	/* By descriptor, so that a link in its place leads to no other socket. */
	snprintf(address.sun_path, sizeof(address.sun_path), "/proc/self/fd/%d", file);
	if (fd < 0 || file < 0 || connect(fd, (struct sockaddr *)&address, sizeof(address)) != 0 ||
	    getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
	    (uint32_t)peer.pid != process->pid)
		return -1;
	return fd_take(&fd);
}

static bool try_to_send(struct jvm_request *request, const struct process_view *process)
{
	/* The protocol's version, a command and three arguments, each ended by a NUL. */
	static const char command[] = "1\0jcmd\0Compiler.perfmap\0\0";
	AUTO_FD int fd = connect_to(process);

	if (fd < 0 || send(fd, command, sizeof(command), MSG_NOSIGNAL) != sizeof(command))
		return false;
	jvm_request_cancel(request, process);
	request->state = JVM_REQUEST_SENT;
	request->socket = fd_take(&fd);
	return true;
}

/* A JVM has this thread only if the handler of SIGQUIT is its own, and once that is ready. */
static bool has_signal_dispatcher(const struct process_view *process)
{
	AUTO_FREE char *pattern = text_format("/proc/self/fd/%d/task/*/comm", process->proc_fd);
	glob_t found = {0};
	bool has_thread = false;

	glob(pattern, GLOB_NOSORT, NULL, &found);
	for (size_t i = 0; i < found.gl_pathc && !has_thread; i++) {
		AUTO_FREE char *name = file_read_setting(found.gl_pathv[i]);

		has_thread = text_equals(name, "Signal Dispatch");
	}
	globfree(&found);
	return has_thread;
}

static bool handles_quit(const struct process_view *process)
{
	AUTO(buffer) struct buffer status = {0};

	process_view_read(process, "status", &status);

	uint64_t caught = strtoull(status_field(status.bytes, "SigCgt"), NULL, 16);
	bool is_stopped = text_starts_with(status_field(status.bytes, "State"), "\tT");

	return (caught >> (SIGQUIT - 1) & 1) && !is_stopped && has_signal_dispatcher(process);
}

static bool send_quit(const struct process_view *process)
{
#ifdef SYS_pidfd_send_signal
	if (syscall(SYS_pidfd_send_signal, process->proc_fd, SIGQUIT, NULL, 0) == 0)
		return true;
	if (errno != ENOSYS)
		return false;
#endif
	return kill((pid_t)process->pid, SIGQUIT) == 0;
}

/* Without the trigger file, the signal would make the JVM print its threads. */
static void ask_for_socket(struct jvm_request *request, const struct process_view *process)
{
	AUTO_FREE char *trigger = process_view_tmp_path(process, TRIGGER_PREFIX, "");

	if (!request->may_signal || !handles_quit(process)) {
		end(request, process, "it takes no requests");
		return;
	}
	unlink(trigger);

	AUTO_FD int fd = open(trigger, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);

	if (fd < 0) {
		end(request, process, "its /tmp cannot be written");
		return;
	}
	request->state = JVM_REQUEST_SIGNALLED;
	if (!send_quit(process))
		end(request, process, "this account may not signal it");
}

/* The answer is a status on a line of its own, then any complaint. */
static void read_answer(struct jvm_request *request, const struct process_view *process)
{
	char first = 0;
	ssize_t size = recv(request->socket, &first, 1, 0);

	if (size < 0 && errno == EAGAIN)
		return;
	if (size == 1 && first == '0')
		end(request, process, NULL);
	else
		end(request, process, "it refused, as one before Java 17 does");
}

bool jvm_request_step(struct jvm_request *request, const struct process_view *process)
{
	if (request->state == JVM_REQUEST_IDLE)
		return false;
	if (request->state == JVM_REQUEST_SENT)
		read_answer(request, process);
	else if (!try_to_send(request, process) && request->state == JVM_REQUEST_BEGUN)
		ask_for_socket(request, process);
	if (request->state != JVM_REQUEST_IDLE && clock_monotonic_ns() > request->deadline_ns)
		end(request, process, "it did not answer in time");
	return request->state != JVM_REQUEST_IDLE;
}
