#include "agent/waiting/descriptor_kind.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <linux/major.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "agent/meter/statistics_file.h"
#include "agent/process/file_owner.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/memory.h"

/* A number can be reused, so an answer is kept only briefly. */
#define FRESH_FOR_NS (5 * NS_PER_MS)

enum {
	CACHE_LIMIT = 1 << 16,
	WATCHED_LIMIT = 64,
	/* Listing an epoll set holds up its users, and only sockets come in such numbers. */
	LARGE_TABLE = 1024,
	/* Each CPU takes this many numbers at a time for sockets' inodes. */
	INODE_BATCH = 1024,
	USB_SERIAL_MAJOR = 188,
	ON_BOARD_SERIAL_MAJOR = 204,
	HYPERVISOR_CONSOLE_MAJOR = 229,
};

static char *link_of(uint32_t tid, uint64_t fd)
{
	AUTO_FREE char *path = text_format("/proc/%u/fd/%" PRIu64, tid, fd);
	char target[PATH_MAX];
	ssize_t size = readlink(path, target, sizeof(target));

	return size > 0 ? memory_copy(target, (size_t)size) : NULL;
}

static char *details_of(uint32_t tid, uint64_t fd)
{
	AUTO_FREE char *path = text_format("/proc/%u/fdinfo/%" PRIu64, tid, fd);
	AUTO(buffer) struct buffer text = {0};
	AUTO(error) struct error *error = file_read(path, 1 << 20, &text);

	return error ? NULL : buffer_take(&text);
}

static bool is_terminal(uint32_t major)
{
	return major == TTY_MAJOR || major == TTYAUX_MAJOR || major == USB_SERIAL_MAJOR ||
	       major == ON_BOARD_SERIAL_MAJOR || major == HYPERVISOR_CONSOLE_MAJOR ||
	       major - UNIX98_PTY_SLAVE_MAJOR < UNIX98_PTY_MAJOR_COUNT;
}

static enum descriptor_kind kind_of_file(uint32_t tid, uint64_t fd)
{
	AUTO_FREE char *path = text_format("/proc/%u/fd/%" PRIu64, tid, fd);
	struct statx status;

	/* A remote file system may be the very thing that does not answer. */
	if (statx(AT_FDCWD, path, AT_STATX_DONT_SYNC, STATX_TYPE, &status) != 0)
		return DESCRIPTOR_UNKNOWN;
	if (S_ISCHR(status.stx_mode))
		return is_terminal(status.stx_rdev_major) ? DESCRIPTOR_PIPE : DESCRIPTOR_OTHER;
	return S_ISFIFO(status.stx_mode) ? DESCRIPTOR_PIPE : DESCRIPTOR_FILE;
}

static enum descriptor_kind kind_of_link(uint32_t tid, uint64_t fd, const char *link)
{
	static const struct {
		const char *prefix;
		enum descriptor_kind kind;
	} kinds[] = {
		{"socket:", DESCRIPTOR_SOCKET},
		{"pipe:", DESCRIPTOR_PIPE},
		{"anon_inode:[timerfd]", DESCRIPTOR_TIMER},
		{"anon_inode:[eventfd]", DESCRIPTOR_EVENT},
		{"anon_inode:[signalfd]", DESCRIPTOR_EVENT},
		{"anon_inode:inotify", DESCRIPTOR_EVENT},
		{"anon_inode:[pidfd]", DESCRIPTOR_PROCESS},
		{"pidfd:", DESCRIPTOR_PROCESS},
	};

	if (!link)
		return DESCRIPTOR_UNKNOWN;
	for (size_t i = 0; i < ARRAY_LENGTH(kinds); i++) {
		if (text_starts_with(link, kinds[i].prefix))
			return kinds[i].kind;
	}
	return link[0] == '/' ? kind_of_file(tid, fd) : DESCRIPTOR_OTHER;
}

static uint64_t inode_in(const char *link)
{
	const char *bracket = link ? strchr(link, '[') : NULL;

	return bracket ? strtoull(bracket + 1, NULL, 10) : 0;
}

static bool is_unix_socket(uint32_t tid, uint64_t fd)
{
	AUTO_FREE char *path = text_format("/proc/%u/fd/%" PRIu64, tid, fd);
	char protocol[32] = "";

	getxattr(path, "system.sockprotoname", protocol, sizeof(protocol) - 1);
	return text_starts_with(protocol, "UNIX");
}

bool socket_inode_follows(uint64_t first, uint64_t second)
{
	if (first % INODE_BATCH == 0)
		return second > first && second % INODE_BATCH == 1;
	return second == first + 1;
}

/*
 * Event loops keep a pipe or a pair of sockets to wake themselves. Its other end is the next
 * descriptor, which never blocks and is not for other programs.
 */
static bool wakes_own_loop(uint32_t tid, uint64_t fd, const char *link)
{
	const unsigned long wanted = O_NONBLOCK | O_CLOEXEC;
	AUTO_FREE char *next = link_of(tid, fd + 1);
	bool is_socket = text_starts_with(link, "socket:");

	if (!next || link[0] == '/' || next[0] != link[0])
		return false;
	if (is_socket ? !socket_inode_follows(inode_in(link), inode_in(next))
		      : !text_equals(link, next))
		return false;

	AUTO_FREE char *details = details_of(tid, fd + 1);
	const char *flags = details ? statistics_find(details, "flags") : NULL;

	return flags && (strtoul(flags, NULL, 8) & wanted) == wanted &&
	       (!is_socket || is_unix_socket(tid, fd));
}

static enum descriptor_kind kind_of_watched(uint32_t tid, uint64_t fd)
{
	AUTO_FREE char *link = link_of(tid, fd);
	enum descriptor_kind kind = kind_of_link(tid, fd, link);

	return kind >= DESCRIPTOR_PIPE && wakes_own_loop(tid, fd, link) ? DESCRIPTOR_EVENT : kind;
}

static enum descriptor_kind kind_of_epoll(uint32_t tid, uint64_t fd)
{
	AUTO_FREE char *status = process_read_status(tid);

	if (statistics_number(status, "FDSize") > LARGE_TABLE)
		return DESCRIPTOR_SOCKET;

	AUTO_FREE char *details = details_of(tid, fd);
	const char *entry = details ? strstr(details, "\ntfd:") : NULL;
	enum descriptor_kind most = details && !entry ? DESCRIPTOR_NOTHING : DESCRIPTOR_UNKNOWN;

	for (int i = 0; entry && i < WATCHED_LIMIT && most != DESCRIPTOR_SOCKET; i++) {
		entry += strlen("\ntfd:");

		enum descriptor_kind kind = kind_of_watched(tid, strtoull(entry, NULL, 10));

		most = kind > most ? kind : most;
		entry = strstr(entry, "\ntfd:");
	}
	return most;
}

/* Requests that wait for a peer are listed. Those at a disk are not. */
static enum descriptor_kind kind_of_ring(uint32_t tid, uint64_t fd)
{
	AUTO_FREE char *details = details_of(tid, fd);

	if (!details)
		return DESCRIPTOR_UNKNOWN;
	return strstr(details, "PollList:\n  op=") ? DESCRIPTOR_SOCKET : DESCRIPTOR_FILE;
}

static enum descriptor_kind look_up(uint32_t tid, uint64_t fd, bool must_be_epoll)
{
	AUTO_FREE char *link = link_of(tid, fd);

	if (text_equals(link, "anon_inode:[eventpoll]"))
		return kind_of_epoll(tid, fd);
	if (must_be_epoll)
		return DESCRIPTOR_UNKNOWN;
	if (text_equals(link, "anon_inode:[io_uring]"))
		return kind_of_ring(tid, fd);
	return kind_of_link(tid, fd, link);
}

static struct known_descriptor *cache_entry(struct descriptor_cache *cache, uint64_t key)
{
	uint32_t index = map_get(&cache->index, key);

	if (index == NO_INDEX) {
		if (cache->known.count == CACHE_LIMIT)
			descriptor_cache_deinit(cache);
		index = (uint32_t)VECTOR_PUSH(&cache->known, (struct known_descriptor){0});
		map_put(&cache->index, key, index);
	}
	return &cache->known.items[index];
}

static enum descriptor_kind cached_kind(const struct descriptor_owner *owner, uint64_t fd,
					bool must_be_epoll)
{
	/* The kernel ignores the upper half of an int. */
	fd = (uint32_t)fd;
	if (!owner->cache)
		return look_up(owner->tid, fd, must_be_epoll);

	struct known_descriptor *known = cache_entry(
		owner->cache, map_pair_key(2 * owner->pid + must_be_epoll, (uint32_t)fd));
	int64_t now_ns = clock_monotonic_ns();

	if (now_ns < known->expires_ns)
		return known->kind;

	enum descriptor_kind kind = look_up(owner->tid, fd, must_be_epoll);

	/* Of one that has just been closed, the last word is the best. */
	if (kind != DESCRIPTOR_UNKNOWN)
		known->kind = kind;
	known->expires_ns = now_ns + FRESH_FOR_NS;
	return known->kind;
}

enum descriptor_kind descriptor_kind_of(const struct descriptor_owner *owner, uint64_t fd)
{
	return cached_kind(owner, fd, false);
}

enum descriptor_kind descriptor_kind_of_epoll(const struct descriptor_owner *owner, uint64_t fd)
{
	return cached_kind(owner, fd, true);
}

char *descriptor_path(uint32_t tid, uint64_t fd)
{
	AUTO_FREE char *link = link_of(tid, (uint32_t)fd);

	return link && link[0] == '/' ? TAKE(link) : NULL;
}

void descriptor_cache_deinit(struct descriptor_cache *cache)
{
	map_deinit(&cache->index);
	vector_deinit(&cache->known);
	*cache = (struct descriptor_cache){0};
}
