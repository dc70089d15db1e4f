/* What exactly a task starts: its program, arguments, directory and environment. */
#pragma once

#include "agent/process/account.h"
#include "agent/process/process_access.h"
#include "agent/process/program_dirs.h"
#include "core/profile/task_spec.h"

/* A task, and for whom it runs. All of it is borrowed. */
struct job {
	const struct task_spec *spec;
	const struct account *account;
	const struct process_access *access;

	/*
	 * From `perfboard record`, the program shares the caller's streams, directory and
	 * environment. From a server it gets a session of its own, a clean environment and a pipe
	 * for its output.
	 */
	bool is_in_terminal;

	const struct program_dirs *program_dirs; /* NULL allows any program */
	const char *marker_variable;   /* NAME=VALUE, once there is a channel for markers */
	const char *simulation_folder; /* where Valgrind writes, once that exists */
};

/* The field that holds what the task launches. */
static inline const char *job_command_field(const struct job *job)
{
	return job->spec->while_command ? "while_command" : "command";
}

struct launch_plan {
	char *program;	   /* NULL if the task launches nothing */
	char *working_dir; /* NULL to stay where we are */
	struct text_list argv;
	struct text_list environment;
};

/* Checks every path with this process's rights, so become the job's account first. */
struct error *launch_plan_init(struct launch_plan *plan, const struct job *job);

/* Holds the program against the job's program_dirs. The plan has done so once already. */
struct error *launch_plan_check_program(struct launch_plan *plan, const struct job *job);

void launch_plan_deinit(struct launch_plan *plan);
DEFINE_AUTO_DEINIT(launch_plan)

/* A path of the task made absolute, or NULL for NULL. It reads no file. The caller frees it. */
char *job_resolve_path(const struct job *job, const char *path);
