/* A launched program and all that it starts: how much CPU it took, how it ended, and ending it. */
#pragma once

#include "agent/process/launcher.h"
#include "agent/process/process_tree.h"
#include "agent/supervisor/output_capture.h"

struct program {
	struct child child;
	struct output_capture output;
	struct number_list spared; /* children of this process that are not the program's */
	bool has_cgroup;
	bool is_simulated;

	/* What each execution is to find as the first did. */
	struct rlimit open_files;
	off_t input_offset; /* -1 if standard input cannot be rewound */

	bool has_exited;
	int wait_status;
	struct cpu_times reaped;

	int64_t term_at_ns; /* 0 unless Ctrl-C has reached it */
	int64_t kill_at_ns; /* 0 until it is asked to end */
	int64_t urge_at_ns; /* when Valgrind is next told to end it regardless */
	size_t survivors;   /* at the last look since then */
};

/* Before this process raises its limits. */
void program_init(struct program *program);

/* Whether data waits on a standard input that cannot be rewound, such as a pipe. */
bool program_input_is_fleeting(const struct program *program);

/* Once its tree is gone, makes it as it was before program_prepare(). Its output is kept. */
void program_reset(struct program *program);

/* Forks it. It waits for launcher_release(). */
struct error *program_prepare(struct program *program, const struct job *job, json_t *warnings);

/* A child that has ended, which stays a zombie for now, and what it used; or 0. */
pid_t program_find_ended(struct rusage *usage);

/* Reaps such a child. It gives the status of a spared one to *spared_status. */
void program_reap(struct program *program, pid_t pid, int *spared_status);

/* The CPU time of the whole tree so far. *running gets how many of its processes are alive. */
struct cpu_times program_times(const struct program *program, size_t *running);

/* Ctrl-C has reached the tree, so program_end() lets it act on that before it sends TERM. */
void program_note_interrupt(struct program *program);

/*
 * Sends TERM to the tree at the first call, and KILL once it has had its time. Call it every few
 * milliseconds, until it returns true: nothing is left, or what is left cannot be killed.
 * Before KILL, Valgrind gets signals and time to write its counts.
 */
bool program_end(struct program *program);

void program_deinit(struct program *program);
