#include "web/linger.h"

#include <poll.h>
#include <sys/socket.h>

#include "core/base/clock.h"

enum {
	LINGER_S = 5,
	PIECE_BYTES = 64 * 1024
};

void linger_before_close(int fd)
{
	int64_t deadline_ns = clock_monotonic_ns() + LINGER_S * NS_PER_S;
	struct pollfd client = {.fd = fd, .events = POLLIN};
	char dropped[PIECE_BYTES];

	shutdown(fd, SHUT_WR);
	for (int left_ms; (left_ms = clock_timeout_ms(deadline_ns)) > 0;) {
		if (poll(&client, 1, left_ms) != 1 ||
		    recv(fd, dropped, sizeof(dropped), MSG_DONTWAIT) <= 0)
			return;
	}
}
