/*
 * Keeping launches to the programs under some folders. It narrows what can be started, but a shell
 * or an interpreter in those folders still does whatever its arguments say.
 */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

/* All of it is borrowed. */
struct program_dirs {
	const struct text_list *folders; /* absolute; at least one */
	const char *setting;		 /* where they are set, for refusals */
};

/* Whether a path that has no links in it lies in one of the folders. */
bool program_dirs_hold(const struct program_dirs *dirs, const char *real_path);

/* An ERROR_FORBIDDEN that says `what`, then the folders, and names the setting. */
struct error *program_dirs_refusal(const struct program_dirs *dirs, const char *what);

/*
 * Checks a program, and the interpreter of a script, with this process's rights. *path becomes the
 * one without links, which is the one to start: a link could be moved after the check.
 */
struct error *program_dirs_check(const struct program_dirs *dirs, char **path);

/* Refuses the task's variables that are known to make a program load other code. */
struct error *program_dirs_check_environment(const struct program_dirs *dirs,
					     const struct text_list *environment);
