/* Follows every process and thread that /proc shows, and adds up what each uses. */
#pragma once

#include "core/profile/profile.h"

enum use_figure {
	USE_USER_NS,
	USE_SYSTEM_NS,
	USE_MINOR_FAULTS,
	USE_MAJOR_FAULTS,
	USE_READ_BYTES,
	USE_WRITE_BYTES,
	USE_RUNNABLE_NS,
	USE_VOLUNTARY_SWITCHES,
	USE_INVOLUNTARY_SWITCHES,
	USE_FIGURE_COUNT
};

/* A process, or one of its threads. */
struct watched {
	uint32_t pid;
	uint32_t tid; /* 0 for a process */
	uint32_t uid;
	uint32_t name;		/* in the watch's `names` */
	uint32_t flags;		/* enum process_flag */
	uint32_t threads;	/* the most that it had; for a thread, that its process had */
	int64_t resident_bytes; /* the most */
	int64_t first_seen_ns;	/* CLOCK_MONOTONIC */
	int64_t last_seen_ns;
	int64_t used[USE_FIGURE_COUNT]; /* since it was first seen; -1 if it cannot be read */

	/* As the kernel last gave them. */
	bool is_zombie;
	uint64_t started_ticks;
	int64_t totals[USE_FIGURE_COUNT];
	int64_t cpu_clock_ns;
	int64_t children_faults;
};

/* All zeros is a watch before its first scan. */
struct process_watch {
	VECTOR(struct watched) tasks;
	struct map by_ids; /* those that have not ended */
	struct string_pool names;
	int64_t scanned_ns; /* when the latest scan began */
};

/* The first scan sets the start. What appears later counts from its birth. */
void process_watch_scan(struct process_watch *watch);

/* A last look at one process, between two scans. */
void process_watch_look(struct process_watch *watch, uint32_t pid);

/* Sorts the busiest first, and drops those that have ended, but for the first `kept`. */
void process_watch_rank(struct process_watch *watch, size_t kept);

void process_watch_deinit(struct process_watch *watch);

static inline int64_t watched_cpu_ns(const struct watched *task)
{
	return task->used[USE_USER_NS] + task->used[USE_SYSTEM_NS];
}
