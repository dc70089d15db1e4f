#include "agent/process/mapped_file.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>
#include <sys/socket.h>

#include "agent/perf/breakpoint.h"
#include "agent/process/file_permission.h"
#include "core/base/file.h"
#include "core/base/text.h"

/* One byte, with room for one descriptor. */
struct answer {
	char byte;
	struct iovec data;
	_Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
	struct msghdr message;
};

static void answer_init(struct answer *answer)
{
	*answer = (struct answer){.data = {&answer->byte, 1}};
	answer->message = (struct msghdr){
		.msg_iov = &answer->data,
		.msg_iovlen = 1,
		.msg_control = answer->control,
		.msg_controllen = sizeof(answer->control),
	};
}

struct error *mapped_file_socket_pair(int fds[2])
{
	if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, fds) != 0)
		return error_from_errno(errno, "Raise the limit on open files (ulimit -n).",
					"Cannot create a socket pair");
	return NULL;
}

static int open_mapping(const struct mapped_file_request *request)
{
	AUTO_FREE char *link = text_format("/proc/%" PRIu64 "/map_files/%" PRIx64 "-%" PRIx64,
					   request->pid, request->start, request->end);
	AUTO_FD int fd = file_open_regular(link);
	AUTO_FREE char *status = fd < 0 ? NULL : process_read_status((uint32_t)request->pid);
	AUTO(file_owner) struct file_owner owner = {0};

	return file_owner_from_status(&owner, status) && file_permits(fd, &owner, R_OK)
		       ? fd_take(&fd)
		       : -1;
}

static int open_directly(const struct mapped_file_request *request)
{
	if (request->is_breakpoint)
		return breakpoint_open((pid_t)request->pid, request->start);

	AUTO_FREE char *maps = text_format("/proc/%" PRIu64 "/maps", request->pid);

	return request->end ? open_mapping(request) : file_open_regular(maps);
}

/* Checked afterwards too, in case it has just run a setuid program. */
static int open_if_allowed(const struct mapped_file_request *request,
			   const struct process_access *access)
{
	if (request->pid > INT32_MAX || !process_access_allows(access, (pid_t)request->pid))
		return -1;

	AUTO_FD int fd = open_directly(request);

	return process_access_allows(access, (pid_t)request->pid) ? fd_take(&fd) : -1;
}

int mapped_file_open(int socket, const struct mapped_file_request *request)
{
	int fd = open_directly(request);
	int code = errno;
	struct answer answer;

	answer_init(&answer);
	if (fd >= 0 || send(socket, request, sizeof(*request), MSG_NOSIGNAL) < 0 ||
	    TEMP_FAILURE_RETRY(recvmsg(socket, &answer.message, MSG_CMSG_CLOEXEC)) <= 0)
		return fd;

	struct cmsghdr *header = CMSG_FIRSTHDR(&answer.message);

	if (header)
		memcpy(&fd, CMSG_DATA(header), sizeof(fd));
	errno = code;
	return fd;
}

int mapped_file_open_maps(int socket, uint32_t id)
{
	return mapped_file_open(socket, &(struct mapped_file_request){.pid = id});
}

int mapped_file_open_breakpoint(int socket, uint32_t tid, uint64_t runtime_addr)
{
	return mapped_file_open(socket, &(struct mapped_file_request){runtime_addr, 0, tid, true});
}

void mapped_file_serve(int socket, const struct job *job)
{
	struct mapped_file_request request;
	struct answer answer;

	if (recv(socket, &request, sizeof(request), MSG_DONTWAIT) != sizeof(request))
		return;

	bool is_foreign = request.is_breakpoint && job->spec->analysis != ANALYSIS_MEMORY;
	AUTO_FD int fd = is_foreign ? -1 : open_if_allowed(&request, job->access);

	answer_init(&answer);
	if (fd >= 0) {
		struct cmsghdr *header = CMSG_FIRSTHDR(&answer.message);

		header->cmsg_level = SOL_SOCKET;
		header->cmsg_type = SCM_RIGHTS;
		header->cmsg_len = CMSG_LEN(sizeof(fd));
		memcpy(CMSG_DATA(header), &fd, sizeof(fd));
	} else {
		answer.message.msg_controllen = 0;
	}
	sendmsg(socket, &answer.message, MSG_NOSIGNAL | MSG_DONTWAIT);
}
