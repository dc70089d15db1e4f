/* One process of a target, or one that must be told apart from it. */
#pragma once

#include "agent/analyses/triage/thread_watch.h"
#include "agent/analyses/triage/usage.h"
#include "agent/process/process_access.h"

enum process_role {
	ROLE_MEMBER,
	/* Not sampled, but a member may reap it and so be credited with all that it ever used. */
	ROLE_BYSTANDER,
	ROLE_IGNORED, /* Perfboard's own, or the kernel's */
	ROLE_REAPER,  /* this process, as the heir of a launched program */
};

/* What the user for whom a supervisor works may learn, where that is less than it can read. */
struct discretion {
	const struct process_access *access; /* NULL if it is not less */
	bool hides_others;		     /* /proc is mounted with hidepid */
};

struct followed_process {
	struct process_stat stat;
	enum process_role role;
	clockid_t clock;
	int64_t own_cpu_ns;
	struct task_file stat_file;
	struct task_file io_file;
	struct thread_watch threads;

	struct usage usage; /* with its reaped children's, as last read */
	bool is_new;
	bool is_old;	/* it was there before it was watched, so its first figures are a start */
	bool is_io_old; /* the same for its I/O, which may become readable only later */
	bool has_run;	/* since the last reading */
	bool is_io_closed; /* at the last reading */
	bool is_hidden;	   /* from the user, so nothing of it is taken */
	int64_t peak_at_start_bytes;
	int64_t cpu_at_reading_ns;

	/* Minor faults of children that it has reaped lately: in this look, and in the one before.
	 */
	int64_t inherited_faults[2];
	uint32_t looks_missed; /* since it is gone */
};

/* Returns NULL if there is no such process. */
struct followed_process *followed_process_create(pid_t pid, struct task_files *files);
void followed_process_destroy(struct followed_process *process, struct task_files *files);

/* Reads it, and adds what a member has used since the last look to `total`. False if it is gone. */
bool followed_process_look(struct followed_process *process, struct look *look,
			   const struct discretion *discretion, struct usage *total);

/* Once it is gone. */
void followed_process_end(struct followed_process *process, struct look *look);
