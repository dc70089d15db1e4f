#include "web/agent_socket.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

#include "core/base/text.h"

static int create_socket(void)
{
	return socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
}

static bool is_abandoned(const struct sockaddr_un *address)
{
	AUTO_FD int fd = create_socket();
	struct stat status;

	return lstat(address->sun_path, &status) == 0 && S_ISSOCK(status.st_mode) &&
	       connect(fd, (const struct sockaddr *)address, sizeof(*address)) != 0 &&
	       errno == ECONNREFUSED;
}

struct error *agent_socket_open(const char *path, struct agent_socket *out)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	AUTO_FD int fd = create_socket();

	if (!path[0] || strlen(path) >= sizeof(address.sun_path))
		return error_create(ERROR_INVALID, "Give one such as /run/perfboard/agents.sock.",
				    "The path of --agent-socket must have 1 to %zu bytes",
				    sizeof(address.sun_path) - 1);
	memcpy(address.sun_path, path, strlen(path) + 1);
	if (is_abandoned(&address))
		unlink(path);
	if (fd < 0 || bind(fd, (const struct sockaddr *)&address, sizeof(address)) != 0)
		return error_from_errno(
			errno,
			errno == EADDRINUSE ? "Another server or a file has that path. Give "
					      "--agent-socket another."
					    : "Give --agent-socket a path in a folder that exists "
					      "and that this account can write to.",
			"Cannot listen on %s", path);
	*out = (struct agent_socket){text_copy(path), fd_take(&fd)};
	/* An agent runs as another account, and shows its secret here as anywhere. */
	if (chmod(path, 0666) != 0 || listen(out->fd, SOMAXCONN) != 0)
		return error_from_errno(errno, NULL, "Cannot listen on %s", path);
	return NULL;
}

void agent_socket_deinit(struct agent_socket *agents)
{
	if (!agents->path)
		return;
	fd_close(&agents->fd);
	unlink(agents->path);
	text_replace(&agents->path, NULL);
}
