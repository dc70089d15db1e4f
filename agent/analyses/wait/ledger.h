/*
 * The books of a wait analysis: each thread is running, runnable or blocked, and every nanosecond
 * of its life goes to one of the three or, after a loss of records, to none. It does no I/O.
 * Events come in the order of their times; one that is a little late counts from the one before.
 */
#pragma once

#include "core/base/map.h"
#include "core/profile/profile.h"

enum thread_state {
	THREAD_UNSURE, /* until its next event shows what it has been doing */
	THREAD_RUNNING,
	THREAD_RUNNABLE,
	THREAD_BLOCKED,
};

/* Where a thread left the CPU, and what for. */
struct wait_site {
	uint32_t stack; /* NO_INDEX if it was not seen */
	uint32_t clue;	/* see agent/waiting/clue.h; of no use without a stack */
};

#define UNSEEN_SITE ((struct wait_site){NO_INDEX, NO_INDEX})

/* The stretch of a long wait, and of each part of one that was cut. */
#define NO_STRETCH 0

/* A wait, or a part of one. As THREAD_RUNNING, it is CPU time that no sample has claimed. */
struct ledger_span {
	int64_t start_ns;
	int64_t length_ns;
	uint32_t row; /* of its thread in the profile */
	enum thread_state state;
	struct wait_site site;
	bool is_continued; /* an earlier span has its start */
	uint32_t stretch;  /* the same for short waits of a thread with no other wait in between */
	uint32_t region;   /* its thread's */
};

struct ledger_spans {
	struct ledger_span *items;
	size_t count;
	size_t capacity;
};

struct ledger_thread {
	uint32_t pid;
	uint32_t tid;
	enum thread_state state;
	enum thread_state presumed; /* stands in while it is unsure and has no event */
	int64_t began_ns;	    /* its state */
	int64_t booked_ns;	    /* up to here, its time is in the books */
	struct wait_site site;	    /* of its wait; while it runs, of the one that it is entering */
	int64_t unclaimed_ns;	    /* running time that no CPU sample stands for yet */
	uint32_t sampled_stack;	    /* for the caller: of its latest CPU sample, or NO_INDEX */
	uint32_t ended_stretches;
	uint32_t region; /* see ledger_cross_edge(); NO_INDEX at first */
	int64_t region_since_ns;
	struct thread_time times; /* since the last cut */

	/* For ledger_settle(). A blocked span that is held ends with a wait for a CPU. */
	struct ledger_spans held;
	int64_t delayed_ns;	 /* in all its finished waits for a CPU */
	bool has_delay_baseline; /* so that this counts from its start, as the kernel does */
	uint32_t unseen_wakeups; /* since the caller last learnt its total delay */
};

/* Since the start of the recording. */
struct ledger_totals {
	uint64_t mismatches;	 /* events that a thread's state ruled out */
	uint64_t unseen_wakeups; /* of threads that left before their delay was learnt */
	uint64_t delays;
	int64_t runnable_ns;
	int64_t known_ns;
	int64_t unknown_ns;
};

/* Set the first three members, and leave the rest zero. */
struct ledger {
	bool sees_wakeups;
	bool holds_waits; /* until ledger_settle() or a cut */
	int64_t cpu_period_ns;

	VECTOR(struct ledger_thread) threads;
	struct map thread_by_tid;
	int64_t blind_until_ns;
	size_t next_to_settle; /* whose turn it is, where there is no time for all */

	/* The results, with each thread's waits in order. The caller empties the vectors. */
	struct ledger_spans spans;
	VECTOR(struct thread_time) times;
	struct ledger_totals totals;
};

/* NULL unless it has entered. Such a pointer is valid until a thread enters or leaves. */
struct ledger_thread *ledger_find(const struct ledger *ledger, uint32_t tid);

struct thread_identity {
	uint32_t pid;
	uint32_t tid;
	uint32_t row;
};

/* Any thread that had the id leaves first. */
struct ledger_thread *ledger_enter(struct ledger *ledger, struct thread_identity identity,
				   enum thread_state state, int64_t time_ns);
void ledger_leave(struct ledger *ledger, struct ledger_thread *thread, int64_t time_ns);

/* It is about to leave the CPU at `site`. */
void ledger_note_site(struct ledger *ledger, struct ledger_thread *thread, struct wait_site site,
		      int64_t time_ns);
void ledger_switch_out(struct ledger *ledger, struct ledger_thread *thread, bool is_preempted,
		       int64_t time_ns);
void ledger_wake(struct ledger *ledger, struct ledger_thread *thread, int64_t time_ns);
void ledger_switch_in(struct ledger *ledger, struct ledger_thread *thread, int64_t time_ns);

/* It has passed a marker. Only a thread that runs does, so no wait lies across one. */
void ledger_cross_edge(struct ledger *ledger, struct ledger_thread *thread, uint32_t region,
		       int64_t time_ns);

/*
 * The weight of a CPU sample: its period, or less if the thread has not run for that long. Threads
 * of one process hand a half-used period on to each other, so that does happen.
 */
int64_t ledger_claim_cpu(struct ledger *ledger, struct ledger_thread *thread, int64_t period_ns,
			 int64_t time_ns);

/* Releases the thread's held waits, with `delay_ns` of their ends turned into runnable time. */
void ledger_settle(struct ledger *ledger, struct ledger_thread *thread, int64_t delay_ns);

/* Events between the two times may be missing. Call it before any later event. */
void ledger_note_gap(struct ledger *ledger, int64_t from_ns, int64_t to_ns);

/* Books all time up to `time_ns`, in open waits too, and adds a row of `times` for each thread. */
void ledger_cut(struct ledger *ledger, int64_t time_ns);

/* All threads leave. */
void ledger_close(struct ledger *ledger, int64_t time_ns);

void ledger_deinit(struct ledger *ledger);
DEFINE_AUTO_DEINIT(ledger)
