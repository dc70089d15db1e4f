#include "agent/waiting/wait_cause.h"

static const enum wait_reason reason_by_descriptor[] = {
	[DESCRIPTOR_UNKNOWN] = REASON_UNKNOWN, [DESCRIPTOR_NOTHING] = REASON_SLEEP,
	[DESCRIPTOR_OTHER] = REASON_OTHER,     [DESCRIPTOR_EVENT] = REASON_CONDITION,
	[DESCRIPTOR_TIMER] = REASON_SLEEP,     [DESCRIPTOR_FILE] = REASON_DISK,
	[DESCRIPTOR_PROCESS] = REASON_CHILD,   [DESCRIPTOR_PIPE] = REASON_PIPE,
	[DESCRIPTOR_SOCKET] = REASON_NETWORK,
};

static enum wait_reason reason_of_watching(enum descriptor_kind watched, bool has_timeout)
{
	/* A loop that nothing outside can wake is waiting for its next timer. */
	if (watched == DESCRIPTOR_EVENT && has_timeout)
		return REASON_SLEEP;
	return reason_by_descriptor[watched];
}

static enum wait_reason reason_of_futex(enum futex_use use)
{
	if (use == FUTEX_USE_NONE)
		return REASON_UNKNOWN;
	if (use == FUTEX_USE_JOIN)
		return REASON_CHILD;
	return use == FUTEX_USE_CONDITION ? REASON_CONDITION : REASON_LOCK;
}

static enum wait_reason reason_of_hint(enum kernel_hint hint, struct call_facts facts)
{
	static const enum wait_reason reasons[] = {
		[HINT_NONE] = REASON_UNKNOWN,	 [HINT_WORKER] = REASON_CONDITION,
		[HINT_FAULT] = REASON_MEMORY,	 [HINT_KERNEL_LOCK] = REASON_LOCK,
		[HINT_DISK] = REASON_DISK,	 [HINT_SLEEP] = REASON_SLEEP,
		[HINT_EVENT] = REASON_CONDITION, [HINT_CHILD] = REASON_CHILD,
		[HINT_PIPE] = REASON_PIPE,	 [HINT_NETWORK] = REASON_NETWORK,
		[HINT_ACCEPT] = REASON_NETWORK,	 [HINT_FILE_LOCK] = REASON_LOCK,
		[HINT_MEMORY] = REASON_MEMORY,	 [HINT_STOPPED] = REASON_OTHER,
	};

	if (hint == HINT_POLL)
		return reason_of_watching(facts.watched, facts.has_timeout);
	return hint == HINT_FUTEX ? reason_of_futex(facts.futex) : reasons[hint];
}

static enum wait_reason reason_of_call(enum call_kind kind, struct call_facts facts)
{
	switch (kind) {
	case CALL_DESCRIPTOR:
	case CALL_TRANSFER:
	case CALL_RING:
		return reason_by_descriptor[facts.descriptor];
	case CALL_EPOLL:
		return reason_of_watching(facts.descriptor, facts.has_timeout);
	case CALL_POLL:
	case CALL_SELECT:
		return reason_of_watching(facts.watched, facts.has_timeout);
	case CALL_FUTEX:
		return reason_of_futex(facts.futex);
	case CALL_FCNTL:
		return facts.locks_file ? REASON_LOCK : REASON_OTHER;
	case CALL_FLOCK:
		return REASON_LOCK;
	case CALL_OPEN:
	case CALL_SYNC:
	case CALL_FILE:
		return REASON_DISK;
	case CALL_SOCKET:
	case CALL_ACCEPT:
		return REASON_NETWORK;
	case CALL_SLEEP:
		return REASON_SLEEP;
	case CALL_CHILD:
		return REASON_CHILD;
	case CALL_SIGNAL:
		return facts.has_timeout ? REASON_SLEEP : REASON_CONDITION;
	case CALL_MESSAGE:
		return REASON_PIPE;
	case CALL_SEMAPHORE:
		return REASON_CONDITION;
	case CALL_RESTART:
		return REASON_UNKNOWN;
	case CALL_OTHER:
		break;
	}
	return REASON_OTHER;
}

/* The kernel's functions were seen at the very time, where a descriptor may have been reused. */
static bool hint_knows_better(enum call_kind kind, enum kernel_hint hint)
{
	if (hint >= HINT_MEMORY)
		return true;
	switch (kind) {
	case CALL_DESCRIPTOR:
	case CALL_TRANSFER:
	case CALL_OPEN:
	case CALL_FCNTL:
		return hint >= HINT_DISK;
	case CALL_OTHER:
	case CALL_RESTART:
		return hint != HINT_NONE;
	case CALL_CHILD:
		return hint >= HINT_FAULT;
	default:
		return false;
	}
}

struct wait_cause wait_cause_of(int32_t syscall, struct call_facts facts, enum kernel_hint hint)
{
	enum call_kind kind = system_call_kind(syscall);
	enum wait_reason reason = syscall < 0 || hint_knows_better(kind, hint)
					  ? reason_of_hint(hint, facts)
					  : reason_of_call(kind, facts);
	bool awaits_work = hint == HINT_ACCEPT || kind == CALL_ACCEPT || kind == CALL_EPOLL;

	return (struct wait_cause){
		.reason = reason,
		.is_for_others = reason == REASON_CONDITION || reason == REASON_CHILD ||
				 (awaits_work && hint < HINT_MEMORY),
	};
}
