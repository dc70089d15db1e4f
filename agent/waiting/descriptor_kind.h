/* What a thread's descriptors are, from /proc, as far as the caller may see them. */
#pragma once

#include <stdbool.h>

#include "core/base/map.h"
#include "core/base/vector.h"

/* Of those that one call watches, the last in this order counts. */
enum descriptor_kind {
	DESCRIPTOR_UNKNOWN, /* closed by now, or not ours to see */
	DESCRIPTOR_NOTHING, /* an empty set */
	DESCRIPTOR_OTHER,
	DESCRIPTOR_EVENT, /* eventfd, signalfd, inotify; a pipe by which an event loop wakes itself
			   */
	DESCRIPTOR_TIMER,
	DESCRIPTOR_FILE,
	DESCRIPTOR_PROCESS,
	DESCRIPTOR_PIPE, /* also a terminal */
	DESCRIPTOR_SOCKET,
};

struct known_descriptor {
	int64_t expires_ns;
	enum descriptor_kind kind;
};

/* Spares a caller that asks very often. It belongs to one thread. All zeros is empty. */
struct descriptor_cache {
	struct map index;
	VECTOR(struct known_descriptor) known;
};

struct descriptor_owner {
	uint32_t pid;
	uint32_t tid;
	struct descriptor_cache *cache; /* or NULL */
};

/* That of an epoll or io_uring descriptor is the kind of what it waits for. */
enum descriptor_kind descriptor_kind_of(const struct descriptor_owner *owner, uint64_t fd);

/* For one that was an epoll set during a call: never the kind of another holder of its number. */
enum descriptor_kind descriptor_kind_of_epoll(const struct descriptor_owner *owner, uint64_t fd);

/* Whether a CPU would give these inode numbers to the two ends of a new pair of sockets. */
bool socket_inode_follows(uint64_t first, uint64_t second);

/* NULL unless it is a file. The caller frees it. */
char *descriptor_path(uint32_t tid, uint64_t fd);

void descriptor_cache_deinit(struct descriptor_cache *cache);
