#include <string.h>

#include "agent/waiting/stack_reading.h"
#include "core/base/text.h"

struct name_rule {
	const char *part; /* of a function's name */
	struct futex_purpose purpose;
};

/* Functions that wait on a futex themselves. The innermost counts. */
static const struct name_rule primitives[] = {
	/* glibc and musl */
	{"pthread_mutex_", {REASON_LOCK}},
	{"lll_lock_wait", {REASON_LOCK}},
	{"pthread_rwlock_", {REASON_LOCK, LAYOUT_GLIBC_RWLOCK}},
	{"pthread_once", {REASON_LOCK}},
	{"pthread_cond_", {REASON_CONDITION}},
	{"pthread_barrier_wait", {REASON_CONDITION}},
	{"sem_wait", {REASON_CONDITION}},
	{"sem_timedwait", {REASON_CONDITION}},
	{"sem_clockwait", {REASON_CONDITION}},
	{"pthread_join", {REASON_CHILD}},
	{"pthread_clockjoin", {REASON_CHILD}},
	{"pthread_timedjoin", {REASON_CHILD}},
	/* C++ and OpenMP */
	{"__cxa_guard_acquire", {REASON_LOCK}},
	{"__atomic_futex_unsigned", {REASON_CONDITION}},
	{"__atomic_wait_address", {REASON_CONDITION}},
	{"__atomic_semaphore", {REASON_CONDITION}},
	{"gomp_mutex_lock", {REASON_LOCK}},
	{"GOMP_critical_", {REASON_LOCK}},
	{"omp_set_lock", {REASON_LOCK}},
	{"barrier_wait_end", {REASON_CONDITION}},
	/* Rust */
	{"lock_contended", {REASON_LOCK}},
	{"read_contended", {REASON_LOCK}},
	{"write_contended", {REASON_LOCK, LAYOUT_RUST_WRITER}},
	{"Condvar", {REASON_CONDITION}},
	{"Parker", {REASON_CONDITION}},
	/* Go */
	{"runtime.lock2", {REASON_LOCK}},
	{"runtime.note", {REASON_CONDITION}},
};

/* Functions that build something else from what looks like a condition. The innermost counts. */
static const struct name_rule builders[] = {
	{"take_gil", {REASON_LOCK, .title = GIL_TITLE}},
	{"ObjectMonitor::wait", {REASON_CONDITION}},
	{"ObjectMonitor::", {REASON_LOCK, .title = "Java monitors"}},
	{"JVM_Sleep", {REASON_SLEEP}},
	{"ConditionObject.await", {REASON_CONDITION}},
	{"locks.Reentrant", {REASON_LOCK, .title = "Java locks"}},
	{"absl::CondVar::", {REASON_CONDITION}},
	{"::Mutex::Await", {REASON_CONDITION}},
	{"::Mutex::LockSlow", {REASON_LOCK, .title = "Abseil mutexes"}},
	{"parking_lot::raw_", {REASON_LOCK, .title = "parking_lot locks"}},
	{"std::__shared_mutex_cv::", {REASON_LOCK}},
};

static const struct futex_purpose *match(const char *function, const struct name_rule *rules,
					 size_t count)
{
	for (size_t i = 0; i < count; i++) {
		if (strstr(function, rules[i].part))
			return &rules[i].purpose;
	}
	return NULL;
}

static bool is_in_python(const struct named_frame *frame)
{
	return !frame->is_generated && (text_starts_with(frame->module, "python") ||
					text_starts_with(frame->module, "libpython"));
}

/* With perf maps, the Python function that called acquire() is known. */
static enum wait_reason reason_of_python_function(const char *function)
{
	if (text_equals(function, "Condition.wait"))
		return REASON_CONDITION;
	return text_starts_with(function, "Thread.") ? REASON_CHILD : REASON_LOCK;
}

/*
 * CPython makes conditions, queues and joins of plain locks, on which it calls acquire(). Only a
 * `with` statement reaches one through a bound method, and that is always mutual exclusion.
 */
static enum wait_reason reason_of_python_lock(const struct named_frame *frames, size_t count)
{
	static const char *const exclusive[] = {"cfunction_call", "_PyObject_MakeTpCall",
						"rlock_acquire", "_enter_buffered_busy"};

	for (size_t i = 0; i < count; i++) {
		if (strstr(frames[i].function, "SimpleQueue"))
			break;
		if (text_index(frames[i].function, exclusive, ARRAY_LENGTH(exclusive)) >= 0)
			return REASON_LOCK;
		if (!text_equals(frames[i].function, "_PyEval_EvalFrameDefault"))
			continue;
		if (i + 1 < count && frames[i + 1].is_generated)
			return reason_of_python_function(frames[i + 1].function);
		break;
	}
	return REASON_CONDITION;
}

/* `frames` starts at the primitive. The interpreter may be stripped of all but its exports. */
static bool read_python(const struct named_frame *frames, size_t count, struct futex_purpose *out)
{
	size_t caller = 1;

	while (caller < count && text_equals(frames[caller].module, frames[0].module))
		caller++;
	if (caller == count || !is_in_python(&frames[caller]))
		return false;
	if (strstr(frames[0].function, "sem_"))
		out->reason = reason_of_python_lock(frames + caller, count - caller);
	/* It has no other use for mutexes and condition variables. */
	else if (out->reason != REASON_CHILD && strstr(frames[caller - 1].function, "pthread_"))
		*out = (struct futex_purpose){REASON_LOCK, .title = GIL_TITLE};
	return true;
}

struct futex_purpose futex_purpose_of(const struct named_frame *frames, size_t count)
{
	struct futex_purpose purpose = {REASON_UNKNOWN};

	for (size_t i = 0; i < count; i++) {
		const char *function = frames[i].function;
		const struct futex_purpose *found =
			match(function, builders, ARRAY_LENGTH(builders));

		if (found)
			return *found;
		found = match(function, primitives, ARRAY_LENGTH(primitives));
		if (!found || purpose.reason != REASON_UNKNOWN)
			continue;
		purpose = *found;
		if (read_python(frames + i, count - i, &purpose) ||
		    purpose.reason != REASON_CONDITION)
			break;
	}
	return purpose;
}
