/* Reading one thread's files. What it has added goes to the look's tally. For thread_watch.c. */
#pragma once

#include "agent/analyses/triage/thread_watch.h"
#include "core/base/clock.h"

/* A thread that has not run for this long is taken to be blocked until its books move. */
#define RESTLESS_NS (500 * NS_PER_MS)

enum {
	/* A new thread may end before the next reading, so these looks read its switches too. */
	YOUNG_LOOKS = 8
};

enum thread_file {
	FILE_SCHEDSTAT,
	FILE_STAT,
	FILE_STATUS,
	FILE_CHILDREN,
	FILE_COUNT
};

/* The columns of schedstat. */
enum book {
	BOOK_RUNNING,
	BOOK_QUEUED,
	BOOK_TURNS,
	BOOK_COUNT
};

enum thread_state {
	STATE_READY,
	STATE_BLOCKED,
	STATE_ZOMBIE,
	STATE_GONE
};

struct watched_thread {
	pid_t tid;
	struct task_file files[FILE_COUNT];
	enum thread_state state;
	enum thread_state state_before; /* at the look before */
	uint32_t looks;
	bool is_old;	    /* its first figures are only a start */
	bool has_run;	    /* since the last reading */
	bool lived_through; /* it was there at the last reading */
	int64_t ran_at_ns;
	int64_t books[BOOK_COUNT];
	int64_t voluntary_switches;
	int64_t involuntary_switches;
	struct thread_account account;
};

/* Whether it is blocked, and has not run lately. */
bool watched_thread_is_resting(const struct watched_thread *thread, const struct look *look);

/* Its books and, as far as those have moved, its state, its cause and its children. */
void watched_thread_read(struct thread_watch *watch, struct watched_thread *thread,
			 struct look *look);

/* Its time running and queued. Returns whether it has run. */
bool watched_thread_read_books(struct thread_watch *watch, struct watched_thread *thread,
			       struct look *look);

/* Its switches, and its process's memory. */
void watched_thread_read_status(struct thread_watch *watch, struct watched_thread *thread,
				struct look *look);

void watched_thread_read_affinity(const struct watched_thread *thread, struct look *look);

/* Closes the files from `first` on. */
void watched_thread_close_files(struct watched_thread *thread, struct task_files *files,
				enum thread_file first);

void watched_thread_destroy(struct watched_thread *thread, struct task_files *files);
