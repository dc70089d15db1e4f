/* A task's options as command-line flags. */
#pragma once

#include "cli/flags.h"
#include "core/profile/task_spec.h"

struct task_flags {
	VECTOR(struct flag) flags; /* ends in a NULL name */
	struct text_list *values;  /* for each task option */
	struct text_list helps;
};

/* Lists the subcommand's `own` flags, which end in a NULL name, and then those of a task. */
void task_flags_init(struct task_flags *set, const struct flag *own);
void task_flags_deinit(struct task_flags *set);
DEFINE_AUTO_DEINIT(task_flags)

/*
 * After flags_parse(), sets the options that were given, and refuses those that the analysis lacks.
 * Errors name the flag.
 */
struct error *task_flags_apply(const struct task_flags *set, struct task_spec *spec);

/* Besides one quoted string, --while takes plain words: `--while sleep 5`, `--while -- ab -n 9`. */
void task_flags_give_command_to_while(struct task_spec *spec);
