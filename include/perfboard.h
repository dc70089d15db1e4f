/*
 * Marks regions of a C or C++ program for Perfboard. There is nothing to link.
 *
 *	perfboard_begin("solve");
 *	solve();
 *	perfboard_end();
 *
 *	{
 *		PERFBOARD_SCOPE("solve");	// until the end of the block
 *		solve();
 *	}
 *
 * Regions nest, and each thread has its own. A name is copied, so it may be built at run time.
 * Unless Perfboard has launched the program, a marker is one load and one branch. It never fails,
 * allocates or changes errno. Define PERFBOARD_DISABLE to compile the markers away.
 */
#ifndef PERFBOARD_H
#define PERFBOARD_H

#if defined(PERFBOARD_DISABLE) || !defined(__linux__) || !defined(__GNUC__) ||                     \
	!defined(__LP64__) || !(defined(__x86_64__) || defined(__aarch64__))

#define perfboard_begin(name) ((void)(name))
#define perfboard_end() ((void)0)
#define PERFBOARD_SCOPE(name) ((void)(name))

#else

#include <errno.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>

#ifdef __cplusplus
#define PERFBOARD_CAST(type, value) static_cast<type>(value)
extern "C" {
#else
#define PERFBOARD_CAST(type, value) ((type)(value))
#endif

/*
 * Version 1 of the channel: a System V segment that the variable names as "ID:TOKEN". Programs
 * carry this layout with them, so it never changes. Another version gets another variable.
 */
#define PERFBOARD_VARIABLE "PERFBOARD_MARKERS_1"

enum {
	PERFBOARD_LANES = 1024,
	PERFBOARD_LOG_WORDS = 8192,
	PERFBOARD_DEPTH = 256,
	PERFBOARD_NAME_BYTES = 128,

	/*
	 * A record is five words and then a name, lowest byte first: kind | flags | name's size <<
	 * 8; CLOCK_MONOTONIC; the thread's CPU clock; minor | major faults << 32; and voluntary |
	 * involuntary switches << 32.
	 */
	PERFBOARD_RECORD_WORDS = 5,
	PERFBOARD_BEGIN = 1,
	PERFBOARD_END = 2,
	PERFBOARD_RESUME = 3,
	PERFBOARD_PAUSES = 4, /* the flag: it now waits for the reader, and then logs a RESUME */

	/* Past this, only ends are logged. There is always room for those. */
	PERFBOARD_FULL_WORDS = PERFBOARD_LOG_WORDS - (PERFBOARD_DEPTH + 8) * PERFBOARD_RECORD_WORDS
};

/* One thread's. The reader writes only `tail`, and zeroes the lane once the thread has ended. */
struct perfboard_lane {
	uint32_t head; /* in words, as is the tail */
	uint32_t depth;
	uint32_t skipped_depth; /* open regions that were not logged */
	uint32_t is_busy;	/* in a marker, which a signal's handler may interrupt */
	int64_t pid;
	char pid_namespace[40];
	uint32_t tail;
	uint32_t unused[15];
};

struct perfboard_channel {
	uint64_t token;
	uint32_t is_read;      /* else the programs only count themselves */
	uint32_t wants_pauses; /* at every marker, to read the thread's counters */
	uint32_t is_stalled;   /* a pause has timed out; until the reader clears it, nobody waits */
	uint32_t bell;	       /* a futex that wakes the reader */
	uint64_t programs;
	uint64_t dropped_calls;
	uint64_t too_deep_calls;
	uint64_t laneless_calls;
	uint64_t unmatched_ends;
	uint64_t unused[504];
	uint64_t owners[PERFBOARD_LANES]; /* 0, or a thread's id | its program's image << 32 */
	struct perfboard_lane lanes[PERFBOARD_LANES];
	uint64_t logs[PERFBOARD_LANES][PERFBOARD_LOG_WORDS];
};

#ifndef PERFBOARD_LAYOUT_ONLY

/* The linker makes one of these. Copies that it leaves apart still find a thread's one lane. */
extern struct perfboard_channel *perfboard_channel_1;
extern uint64_t perfboard_image_1;
__attribute__((weak, visibility("default"))) struct perfboard_channel *perfboard_channel_1;
__attribute__((weak, visibility("default"))) uint64_t perfboard_image_1;

/* The C library's, under names that need no feature macro and bring no header's macros along. */
#pragma GCC visibility push(default)
extern long perfboard_syscall(long, ...) __asm__("syscall");
extern int perfboard_clock(int, int64_t *) __asm__("clock_gettime");
extern const uint64_t *perfboard_auxv(unsigned long) __asm__("getauxval");
extern struct perfboard_channel *perfboard_attach(int, long, int) __asm__("shmat");
#pragma GCC visibility pop

#define PERFBOARD_PRIVATE static __attribute__((unused, no_instrument_function, no_sanitize_thread))
#define PERFBOARD_LOAD(member) __atomic_load_n(&(member), __ATOMIC_ACQUIRE)
#define PERFBOARD_STORE(member, value) __atomic_store_n(&(member), value, __ATOMIC_RELEASE)
#define PERFBOARD_ADD(member) __atomic_fetch_add(&(member), 1, __ATOMIC_SEQ_CST)

PERFBOARD_PRIVATE void perfboard_open(char *text)
{
	const uint64_t *seed = perfboard_auxv(25); /* AT_RANDOM, which is new after each exec */
	uint64_t halves[2];
	struct perfboard_channel *channel;

	errno = 0;
	channel = perfboard_attach(PERFBOARD_CAST(int, strtol(text, &text, 10)), 0, 0);
	if (errno)
		return;
	if (*text == ':' && channel->token == strtoul(text + 1, &text, 10)) {
		PERFBOARD_ADD(channel->programs);
		if (channel->is_read) {
			/* MADV_DONTDUMP */
			perfboard_syscall(SYS_madvise, channel, sizeof(*channel), 16L);
			__builtin_memcpy(halves, seed, sizeof(halves));
			perfboard_image_1 = (halves[0] ^ halves[1]) << 32;
			PERFBOARD_STORE(perfboard_channel_1, channel);
			return;
		}
	}
	perfboard_syscall(SYS_shmdt, channel);
}

/* Before main(), which may clear its environment, change its account or enter a sandbox. */
PERFBOARD_PRIVATE __attribute__((constructor(101))) void perfboard_start(void)
{
	int saved_errno = errno;
	char *text = getenv(PERFBOARD_VARIABLE);

	/* Lets a recording that has no channel say that the program has markers. */
	__asm__(".pushsection .note.perfboard, \"\", \"note\"\n.balign 4\n.long 10, 0, 1\n"
		".asciz \"Perfboard\"\n.balign 4\n.popsection");
	/* AT_SECURE: a setuid program takes nothing from its caller. */
	if (text && !perfboard_channel_1 && !perfboard_auxv(23))
		perfboard_open(text);
	errno = saved_errno;
}

PERFBOARD_PRIVATE void perfboard_ring(struct perfboard_channel *channel)
{
	PERFBOARD_ADD(channel->bell);
	perfboard_syscall(SYS_futex, &channel->bell, 1L /* FUTEX_WAKE */, 1L);
}

/* The calling thread's lane, or PERFBOARD_LANES if all are taken. */
PERFBOARD_PRIVATE uint64_t perfboard_find_lane(struct perfboard_channel *channel, int may_take)
{
	uint64_t owner =
		PERFBOARD_CAST(uint64_t, perfboard_syscall(SYS_gettid)) | perfboard_image_1;
	uint64_t step, word;

	for (step = 0; step < PERFBOARD_LANES; step++) {
		if (PERFBOARD_LOAD(channel->owners[(owner + step) % PERFBOARD_LANES]) == owner)
			return (owner + step) % PERFBOARD_LANES;
	}
	for (step = 0; may_take && step < PERFBOARD_LANES; step++) {
		uint64_t index = (owner + step) % PERFBOARD_LANES;
		struct perfboard_lane *lane = &channel->lanes[index];

		if (PERFBOARD_LOAD(channel->owners[index]) ||
		    !__sync_bool_compare_and_swap(&channel->owners[index], 0, owner))
			continue;
		lane->pid = perfboard_syscall(SYS_getpid);
		perfboard_syscall(SYS_readlinkat, -1L, "/proc/self/ns/pid", lane->pid_namespace,
				  sizeof(lane->pid_namespace));
		/* Now, so that the log's page faults are no region's. */
		for (word = 0; word < PERFBOARD_LOG_WORDS; word += 512)
			PERFBOARD_STORE(channel->logs[index][word], 0);
		perfboard_ring(channel);
		return index;
	}
	return PERFBOARD_LANES;
}

PERFBOARD_PRIVATE uint64_t perfboard_now(int clock_id)
{
	int64_t now[2] = {0, 0};

	perfboard_clock(clock_id, now);
	return PERFBOARD_CAST(uint64_t, now[0] * 1000000000 + now[1]);
}

PERFBOARD_PRIVATE void perfboard_log(struct perfboard_lane *lane, uint64_t *words, uint32_t kind,
				     const char *name)
{
	uint64_t usage[18] = {0}; /* struct rusage */
	uint32_t head = lane->head;
	uint32_t size;

	for (size = 0; name && size < PERFBOARD_NAME_BYTES && name[size]; size++) {
		uint64_t *word =
			&words[(head + PERFBOARD_RECORD_WORDS + size / 8) % PERFBOARD_LOG_WORDS];
		uint64_t letter = PERFBOARD_CAST(unsigned char, name[size]);

		*word = (size % 8 ? *word : 0) | letter << size % 8 * 8;
	}
	perfboard_syscall(SYS_getrusage, 1L /* RUSAGE_THREAD */, usage);
	words[head++ % PERFBOARD_LOG_WORDS] = kind | size << 8;
	words[head++ % PERFBOARD_LOG_WORDS] = perfboard_now(1 /* CLOCK_MONOTONIC */);
	words[head++ % PERFBOARD_LOG_WORDS] = perfboard_now(3 /* CLOCK_THREAD_CPUTIME_ID */);
	words[head++ % PERFBOARD_LOG_WORDS] = (usage[8] & 0xffffffffU) | usage[9] << 32;
	words[head++ % PERFBOARD_LOG_WORDS] = (usage[16] & 0xffffffffU) | usage[17] << 32;
	PERFBOARD_STORE(lane->head, head + (size + 7) / 8);
}

/* Until the reader has caught up, or for 0.1 s if it is gone. */
PERFBOARD_PRIVATE void perfboard_pause(struct perfboard_channel *channel,
				       struct perfboard_lane *lane)
{
	const int64_t timeout[2] = {0, 10000000};
	int turn;

	perfboard_ring(channel);
	for (turn = 0; turn < 10; turn++) {
		unsigned long tail = PERFBOARD_LOAD(lane->tail);

		if (tail == lane->head)
			return;
		perfboard_syscall(SYS_futex, &lane->tail, 0L /* FUTEX_WAIT */, tail, timeout);
	}
	PERFBOARD_STORE(channel->is_stalled, 1U);
}

/* Keeps the depth. A region that is left out takes its end and all inside it along. */
PERFBOARD_PRIVATE int perfboard_admit(struct perfboard_channel *channel,
				      struct perfboard_lane *lane, uint32_t kind, uint32_t used)
{
	if (kind == PERFBOARD_END && lane->skipped_depth) {
		lane->skipped_depth--;
	} else if (kind == PERFBOARD_END && !lane->depth) {
		PERFBOARD_ADD(channel->unmatched_ends);
	} else if (kind == PERFBOARD_END) {
		lane->depth--;
		return 1;
	} else if (lane->depth >= PERFBOARD_DEPTH) {
		lane->skipped_depth++;
		PERFBOARD_ADD(channel->too_deep_calls);
	} else if (lane->skipped_depth || used > PERFBOARD_FULL_WORDS) {
		lane->skipped_depth++;
		PERFBOARD_ADD(channel->dropped_calls);
	} else {
		lane->depth++;
		return 1;
	}
	return 0;
}

PERFBOARD_PRIVATE void perfboard_write(struct perfboard_channel *channel, uint64_t index,
				       uint32_t kind, const char *name)
{
	struct perfboard_lane *lane = &channel->lanes[index];
	uint32_t head = lane->head;
	uint32_t used = head - PERFBOARD_LOAD(lane->tail);

	if (!perfboard_admit(channel, lane, kind, used))
		return;
	if ((PERFBOARD_LOAD(channel->wants_pauses) || used > PERFBOARD_LOG_WORDS / 4 * 3) &&
	    used <= PERFBOARD_FULL_WORDS && !PERFBOARD_LOAD(channel->is_stalled)) {
		perfboard_log(lane, channel->logs[index], kind | PERFBOARD_PAUSES, name);
		perfboard_pause(channel, lane);
		perfboard_log(lane, channel->logs[index], PERFBOARD_RESUME, "");
		return;
	}
	perfboard_log(lane, channel->logs[index], kind, name);
	if ((head ^ lane->head) >= PERFBOARD_LOG_WORDS / 4)
		perfboard_ring(channel);
}

PERFBOARD_PRIVATE __attribute__((noinline)) void perfboard_mark(uint32_t kind, const char *name)
{
	struct perfboard_channel *channel = PERFBOARD_LOAD(perfboard_channel_1);
	int saved_errno = errno;
	uint64_t index = perfboard_find_lane(channel, kind == PERFBOARD_BEGIN);

	if (index == PERFBOARD_LANES && kind == PERFBOARD_BEGIN) {
		PERFBOARD_ADD(channel->laneless_calls);
	} else if (index == PERFBOARD_LANES) {
		PERFBOARD_ADD(channel->unmatched_ends);
	} else if (!__atomic_exchange_n(&channel->lanes[index].is_busy, 1U, __ATOMIC_ACQUIRE)) {
		perfboard_write(channel, index, kind, name);
		PERFBOARD_STORE(channel->lanes[index].is_busy, 0U);
	} else if (kind == PERFBOARD_BEGIN) {
		PERFBOARD_ADD(channel->dropped_calls);
	}
	errno = saved_errno;
}

#define PERFBOARD_INLINE                                                                           \
	static __inline__ __attribute__((always_inline, no_instrument_function, unused))

/* Begins a region on the calling thread. Names are told apart by their first 127 bytes. */
PERFBOARD_INLINE void perfboard_begin(const char *name)
{
	if (__builtin_expect(!!__atomic_load_n(&perfboard_channel_1, __ATOMIC_RELAXED), 0))
		perfboard_mark(PERFBOARD_BEGIN, name);
}

/* Ends the calling thread's innermost region. */
PERFBOARD_INLINE void perfboard_end(void)
{
	if (__builtin_expect(!!__atomic_load_n(&perfboard_channel_1, __ATOMIC_RELAXED), 0))
		perfboard_mark(PERFBOARD_END, "");
}

PERFBOARD_INLINE void perfboard_leave_scope(const char *guard)
{
	(void)guard;
	perfboard_end();
}

#define PERFBOARD_PASTE(left, right) left##right
#define PERFBOARD_GUARD(line) PERFBOARD_PASTE(perfboard_scope_, line)

/* A region from here to the end of the block, however that is left: by return, or by throw. */
#define PERFBOARD_SCOPE(name)                                                                      \
	__attribute__((cleanup(perfboard_leave_scope), unused)) const char PERFBOARD_GUARD(        \
		__LINE__) = (perfboard_begin(name), '\0')

#endif

#ifdef __cplusplus
}
#endif

#endif
#endif
