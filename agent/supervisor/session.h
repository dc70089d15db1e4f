/* A run's executions, one at a time: what is sampled, from when to when, and how it ended. */
#pragma once

#include "agent/process/cpu_stat.h"
#include "agent/supervisor/program.h"
#include "agent/supervisor/target.h"

enum phase {
	PHASE_DELAY,
	PHASE_RECORDING,
	PHASE_FINISHING
};

struct session {
	const struct job *job; /* points to the next */
	struct job prepared_job;
	struct recording recording;
	struct program
		program;       /* the launched one, or the while-command; its pid is 0 if neither */
	struct target *target; /* NULL if the program is what is sampled */
	struct meter *triage;  /* among the recording's meters, or NULL */

	enum phase phase;
	int64_t phase_end_ns; /* while finishing, when the recording ended */
	int64_t next_target_check_ns;
	struct cpu_times times_at_start;
	struct cpu_stat machine_at_start;
	int64_t earlier_elapsed_ns; /* of the executions before this one */
};

void session_init(struct session *session, const struct job *job);
void session_deinit(struct session *session);

/* Starts the recorder and any program. After an error, the caller kills what was started. */
struct error *session_start(struct session *session);

/*
 * While session_will_repeat(), once the program's tree is gone and the recorder is ready: starts
 * the next execution. One that cannot start is the last, and has no ending.
 */
struct error *session_repeat(struct session *session);

/* When session_advance() next has something to do, unless a child ends before that. */
int64_t session_deadline_ns(const struct session *session);

/* Reads meters, ends the delay when it is up, and the recording when its time or subject is. */
void session_advance(struct session *session);

/* Reaps the children that have ended. It gives the status of a spared one to *spared_status. */
void session_reap(struct session *session, int *spared_status);

/* Tells the recorder how things stand. */
void session_report(struct session *session);

/*
 * Stops sampling and sends the execution's last report, unless that was done. It ends no process.
 * Between two executions it ends the next one, which then never starts.
 */
void session_end(struct session *session, enum ending ending, int status);

static inline struct execution *session_execution(struct session *session)
{
	return &session->recording.report.execution;
}

/* Whether an execution has ended, and another is to follow. */
static inline bool session_will_repeat(const struct session *session)
{
	return report_awaits_next(&session->recording.report);
}
