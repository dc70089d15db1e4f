/*
 * A target's processes, and the sum of what they use. A child that came and went between two looks
 * is in that sum all the same, since the kernel adds it to the parent that reaps it.
 */
#pragma once

#include "agent/analyses/triage/followed_process.h"
#include "agent/analyses/triage/reaper.h"

struct target_watch {
	struct task_files files;
	struct discretion discretion;
	VECTOR(struct followed_process *) processes; /* each after its parent, as far as is known */
	struct map by_pid;
	const struct number_list *spared; /* children of this process that are no members */
	bool has_children_files;
	struct map searched; /* without those: the processes whose parents have been read */
	struct task_file own_children_file;
	struct reaper reaper;
	uint64_t began_ticks;
	bool takes_only_bystanders;
	bool is_unreleased; /* the program is still a fork of this process, which waits to exec */

	/* Since target_watch_restart(). The total can dip while a child passes to its parent. */
	struct usage total;
	size_t members_seen;
	bool has_reaped_children;  /* a member has, so some may never have been seen */
	bool has_lost_ends;	   /* a member has ended, or may have, and no member reaped it */
	bool has_lost_io;	   /* the same, or its heir's I/O cannot be read */
	bool has_reaped_bystander; /* whose last moments are then in the total */
};

/* NULL if it is not watched. */
static inline struct followed_process *target_watch_find(const struct target_watch *watch,
							 pid_t pid)
{
	uint32_t index = map_get(&watch->by_pid, (uint64_t)pid);

	return index == NO_INDEX ? NULL : watch->processes.items[index];
}

/* `granted` is borrowed. */
void target_watch_init(struct target_watch *watch, const struct process_access *granted);
void target_watch_deinit(struct target_watch *watch);

/*
 * Has it follow all descendants of this process, but for those in `spared`, which it borrows. Of a
 * program that `is_unreleased`, the first look counts all that it has used.
 */
void target_watch_follow_descendants(struct target_watch *watch, const struct number_list *spared,
				     bool is_unreleased);

/* Has it follow these processes, and those that they start from now on. */
void target_watch_follow(struct target_watch *watch, const struct number_list *pids,
			 struct look *look);

/* Before a look: makes these the members, but for Perfboard's own processes and the kernel's. */
void target_watch_set_members(struct target_watch *watch, const struct number_list *pids);

void target_watch_look(struct target_watch *watch, struct look *look);

/* After a look: counts from here on. */
void target_watch_restart(struct target_watch *watch);

/* For a child of this process that has ended, just before it is reaped. */
void target_watch_note_exit(struct target_watch *watch, struct look *look, pid_t pid,
			    const struct rusage *rusage);

/* How the living members stand. */
struct target_levels {
	int64_t processes;
	int64_t threads;
	int64_t resident_bytes;
	int64_t swapped_bytes;
	int64_t peak_bytes; /* the highest mark that any one of them has set since the restart */
	int64_t io_closed;  /* processes */
	int64_t hidden;
	int64_t lost;  /* gone, and not yet found in an heir's figures */
	pid_t busiest; /* since the last reading, or 0 */
};

struct target_levels target_watch_levels(struct target_watch *watch, bool is_reading);
