#include "cli/service_manager.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#include "core/base/text.h"

char *service_manager_take_socket(void)
{
	char *name = text_copy(getenv("NOTIFY_SOCKET"));

	unsetenv("NOTIFY_SOCKET");
	return name;
}

void service_manager_notify(const char *socket_name, const char *state)
{
	struct sockaddr_un address = {.sun_family = AF_UNIX};
	size_t size = socket_name ? strlen(socket_name) : 0;

	if (!size || size > sizeof(address.sun_path))
		return;
	memcpy(address.sun_path, socket_name, size);
	/* The abstract namespace. */
	if (socket_name[0] == '@')
		address.sun_path[0] = '\0';

	AUTO_FD int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);

	if (sendto(fd, state, strlen(state), MSG_NOSIGNAL, (const struct sockaddr *)&address,
		   (socklen_t)(offsetof(struct sockaddr_un, sun_path) + size)) < 0)
		perror("Warning: cannot notify systemd through NOTIFY_SOCKET");
}
