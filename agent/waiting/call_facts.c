#include "agent/waiting/call_facts.h"

#include <asm/unistd.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/param.h>
#include <sys/select.h>

#include "agent/process/process_memory.h"

enum {
	WATCHED_LIMIT = 64,
	LOWEST_POINTER = 1 << 16,
	THREAD_ID_LIMIT = 1 << 22,
	LOCK_PI2 = 13, /* which older headers lack */
	/* What a mutex holds while it has waiters, in glibc and in Rust. */
	CONTENDED = 2,
	NEAR_FRAME_BYTES = 512,
	RWLOCK_HAS_WRITER = 2,
};

/* From the copy of the stack if it is there, as that is from the time of the call. */
static bool read_memory(const struct blocked_call *blocked, uint64_t address, void *out,
			size_t size)
{
	const struct stack_copy *stack = &blocked->stack;
	uint64_t offset = address - stack->address;

	if (offset >= stack->size || stack->size - offset < size)
		return process_memory_read(blocked->owner.tid, address, out, size) == size;
	memcpy(out, stack->bytes + offset, size);
	return true;
}

/* Adds a descriptor to those watched. One that cannot be seen spoils an empty set. */
static enum descriptor_kind watch(const struct blocked_call *blocked, enum descriptor_kind most,
				  uint64_t fd)
{
	if (most == DESCRIPTOR_SOCKET)
		return most;

	enum descriptor_kind kind = descriptor_kind_of(&blocked->owner, fd);

	return kind > most || most == DESCRIPTOR_NOTHING ? kind : most;
}

static enum descriptor_kind watched_by_poll(const struct blocked_call *blocked)
{
	struct pollfd entries[WATCHED_LIMIT];
	size_t count = MIN((uint32_t)blocked->call.arguments[1], WATCHED_LIMIT);
	enum descriptor_kind most = DESCRIPTOR_NOTHING;

	if (!read_memory(blocked, blocked->call.arguments[0], entries, count * sizeof(*entries)))
		return DESCRIPTOR_UNKNOWN;
	for (size_t i = 0; i < count; i++) {
		if (entries[i].fd >= 0)
			most = watch(blocked, most, (uint64_t)entries[i].fd);
	}
	return most;
}

static enum descriptor_kind watched_by_select(const struct blocked_call *blocked)
{
	size_t count = MIN((uint32_t)blocked->call.arguments[0], FD_SETSIZE);
	enum descriptor_kind most = DESCRIPTOR_NOTHING;
	int left = WATCHED_LIMIT;

	for (int set = 1; set <= 3; set++) {
		uint64_t address = blocked->call.arguments[set];
		uint8_t bits[FD_SETSIZE / 8] = {0};

		if (address && !read_memory(blocked, address, bits, (count + 7) / 8))
			return DESCRIPTOR_UNKNOWN;
		for (size_t fd = 0; fd < count; fd++) {
			if ((bits[fd / 8] >> fd % 8 & 1) && left-- > 0)
				most = watch(blocked, most, fd);
		}
	}
	return most;
}

static int futex_command(const struct system_call *call)
{
	return (int)call->arguments[1] & FUTEX_CMD_MASK;
}

static bool could_be_futex(const struct system_call *call)
{
	int command = futex_command(call);

	return call->arguments[0] >= LOWEST_POINTER && call->arguments[0] % sizeof(uint32_t) == 0 &&
	       (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || command == FUTEX_LOCK_PI ||
		command == LOCK_PI2 || command == FUTEX_WAIT_REQUEUE_PI);
}

bool call_looks_like_futex(const struct system_call *call)
{
	return could_be_futex(call) && ((int)call->arguments[1] & ~FUTEX_CMD_MASK);
}

/* pthread_rwlock_t: where a condition variable counts its waiters, this has a zero. */
static bool is_in_wanted_rwlock(const struct blocked_call *blocked)
{
	struct {
		uint32_t readers, writers, futexes[2], padding[2];
	} lock;

	return read_memory(blocked, (blocked->call.arguments[0] & ~UINT64_C(7)) - 8, &lock,
			   sizeof(lock)) &&
	       (lock.readers & RWLOCK_HAS_WRITER) && !lock.writers && !lock.padding[0] &&
	       !lock.padding[1];
}

/* pthread_mutex_t: where a condition variable has nothing, this names its owner. */
static bool is_held_mutex(const struct blocked_call *blocked)
{
	struct {
		uint32_t word, recursions, owner, users;
	} lock;

	return read_memory(blocked, blocked->call.arguments[0], &lock, sizeof(lock)) &&
	       lock.word == CONTENDED && lock.owner && lock.owner < THREAD_ID_LIMIT &&
	       lock.users == 1;
}

static enum futex_use use_by_memory(const struct blocked_call *blocked)
{
	if (is_held_mutex(blocked))
		return FUTEX_USE_LOCK;
	return is_in_wanted_rwlock(blocked) ? FUTEX_USE_RWLOCK : FUTEX_USE_CONDITION;
}

static enum futex_use futex_use_of(const struct blocked_call *blocked)
{
	const struct system_call *call = &blocked->call;
	uint32_t value = (uint32_t)call->arguments[2];
	bool is_private = call->arguments[1] & FUTEX_PRIVATE_FLAG;
	int command = futex_command(call);

	if (!could_be_futex(call))
		return FUTEX_USE_NONE;
	if (command == FUTEX_LOCK_PI || command == LOCK_PI2)
		return FUTEX_USE_LOCK;
	/* musl's condition variables wait on a word in the waiter's own frame. */
	if (command == FUTEX_WAIT && call->arguments[0] - blocked->stack_pointer < NEAR_FRAME_BYTES)
		return FUTEX_USE_CONDITION;
	/*
	 * The word of glibc's condition variables counts signals, and passes through any value.
	 * They name a clock or a deadline. So do its read-write lock and a mutex with a deadline,
	 * which only their memory tells apart.
	 */
	if (command == FUTEX_WAIT_BITSET && value <= CONTENDED + 1 &&
	    (call->arguments[3] ||
	     (value == CONTENDED && call->arguments[1] & FUTEX_CLOCK_REALTIME)))
		return value < CONTENDED ? FUTEX_USE_CONDITION : use_by_memory(blocked);
	/* A writer's turn in glibc's read-write lock adds one. */
	if (value == CONTENDED + 1 && command == FUTEX_WAIT_BITSET)
		return FUTEX_USE_RWLOCK;
	if (value == CONTENDED)
		return FUTEX_USE_LOCK;
	/* The kernel clears a thread's id when it ends, and wakes its joiner as if from afar. */
	if (!is_private && value > CONTENDED && value < THREAD_ID_LIMIT)
		return FUTEX_USE_JOIN;
	/* Robust mutexes, musl's, and Rust's read-write lock mark waiters in the top bits. */
	if (value > FUTEX_TID_MASK && value != FUTEX_WAITERS && value != UINT32_MAX)
		return FUTEX_USE_LOCK;
	return FUTEX_USE_CONDITION;
}

static bool epoll_has_timeout(const struct system_call *call)
{
#ifdef __NR_epoll_pwait2
	if (call->number == __NR_epoll_pwait2)
		return call->arguments[3] != 0;
#endif
	return (int)call->arguments[3] >= 0;
}

static bool poll_has_timeout(const struct system_call *call)
{
	return call->number == __NR_ppoll ? call->arguments[2] != 0 : (int)call->arguments[2] >= 0;
}

static bool asks_for_file_lock(const struct system_call *call)
{
	return (int)call->arguments[1] == F_SETLKW || (int)call->arguments[1] == F_OFD_SETLKW;
}

static enum descriptor_kind either_end(const struct blocked_call *blocked)
{
	const struct system_call *call = &blocked->call;

	return watch(blocked, descriptor_kind_of(&blocked->owner, call->arguments[0]),
		     call->arguments[call->number == __NR_splice ? 2 : 1]);
}

/* Only those that fit the call will be used, once that is known. */
static struct call_facts guess_facts(const struct blocked_call *blocked)
{
	const struct system_call *call = &blocked->call;
	struct call_facts facts = {.futex = futex_use_of(blocked)};

	if (call->arguments[0] < LOWEST_POINTER) {
		facts.descriptor = descriptor_kind_of(&blocked->owner, call->arguments[0]);
		facts.watched = watched_by_select(blocked);
		facts.locks_file = asks_for_file_lock(call);
	} else if (!call_looks_like_futex(call) && call->arguments[1] < LOWEST_POINTER) {
		facts.watched = watched_by_poll(blocked);
	}
	return facts;
}

struct call_facts call_facts_gather(const struct blocked_call *blocked)
{
	const struct system_call *call = &blocked->call;
	enum call_kind kind = system_call_kind(call->number);

	if (call->number == SYSCALL_UNKNOWN || kind == CALL_RESTART)
		return guess_facts(blocked);
	switch (kind) {
	case CALL_DESCRIPTOR:
	case CALL_RING:
		return (struct call_facts){
			.descriptor = descriptor_kind_of(&blocked->owner, call->arguments[0]),
		};
	case CALL_EPOLL:
		return (struct call_facts){
			.descriptor = descriptor_kind_of_epoll(&blocked->owner, call->arguments[0]),
			.has_timeout = epoll_has_timeout(call),
		};
	case CALL_TRANSFER:
		return (struct call_facts){.descriptor = either_end(blocked)};
	case CALL_POLL:
		return (struct call_facts){.watched = watched_by_poll(blocked),
					   .has_timeout = poll_has_timeout(call)};
	case CALL_SELECT:
		return (struct call_facts){.watched = watched_by_select(blocked),
					   .has_timeout = call->arguments[4] != 0};
	case CALL_FUTEX:
		return (struct call_facts){.futex = futex_use_of(blocked)};
	case CALL_FCNTL:
	case CALL_FLOCK:
		return (struct call_facts){.locks_file =
						   kind == CALL_FLOCK || asks_for_file_lock(call)};
	case CALL_SIGNAL:
		return (struct call_facts){.has_timeout = call->number == __NR_rt_sigtimedwait &&
							  call->arguments[2] != 0};
	default:
		return (struct call_facts){0};
	}
}
