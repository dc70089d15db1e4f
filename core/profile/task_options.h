/* Each option of a task, declared once for validation, CLI flags, API fields and the form. */
#pragma once

#include "core/profile/task_spec.h"

enum option_kind {
	OPTION_TEXT,	    /* char * */
	OPTION_DIRECTORY,   /* char * */
	OPTION_COMMAND,	    /* struct text_list: an array of words, or the program's path alone */
	OPTION_WORDS,	    /* char *, quoted as in a shell */
	OPTION_ENVIRONMENT, /* struct text_list: an object, or NAME=VALUE lines */
	OPTION_SECONDS,	    /* double */
	OPTION_HERTZ,	    /* double, whole */
	OPTION_CHOICE,	    /* int, an index into `choices` */
	OPTION_MEGABYTES,   /* double */
	OPTION_NUMBERS,	    /* struct number_list: an array, or text such as "0-3,8" */
	OPTION_SWITCH,	    /* bool */
	OPTION_TIMES,	    /* double, whole */
	OPTION_AMOUNT,	    /* double */
	OPTION_NAMES,	    /* struct text_list: an array, or text such as "cycles,page-faults" */
	OPTION_KIND_COUNT
};

struct option_choice {
	const char *value;
	const char *label;
	const char *help; /* or NULL */
};

struct task_option {
	const char *field;	 /* in the API */
	const char *flag;	 /* on the command line, without its dashes; NULL if it has none */
	const char *placeholder; /* for the flag's value in --help */
	const char *label;
	const char *help;
	size_t offset; /* in struct task_spec */
	enum option_kind kind;
	bool is_advanced;  /* folded away in the form */
	unsigned targets;  /* a bit for each enum target_kind that it applies to; 0 for all */
	unsigned analyses; /* the same for each enum analysis */

	/* For text, `maximum` is the most bytes. A number may also be `fallback`, its default. */
	double minimum;
	double maximum;
	double fallback;
	double proposed; /* what the form starts with, if not the default */

	const struct option_choice *choices; /* ends in a NULL value; the first is the default */
};

extern const struct task_option task_options[];
extern const size_t task_option_count;

/* Returns NULL for an unknown field. */
const struct task_option *task_option_by_field(const char *field);

bool task_option_applies(const struct task_option *option, enum analysis analysis);

/* The API's spelling of a choice, such as "dwarf" for ("call_stack", CALL_STACK_DWARF). */
const char *task_option_choice_name(const char *field, int choice);

/* The table as the form needs it; see docs/api.md. */
json_t *task_options_to_json(void);

/* Releases the option's value and restores its default. */
void task_option_reset(const struct task_option *option, struct task_spec *spec);

/*
 * Set an option from what a user typed, or from an API value. Blank text and null mean the
 * default, but the environment and lists of numbers or names grow with each call. Errors name the
 * option's field.
 */
struct error *task_option_set_text(const struct task_option *option, const char *text,
				   struct task_spec *spec);
struct error *task_option_set_json(const struct task_option *option, const json_t *value,
				   struct task_spec *spec);

json_t *task_option_get_json(const struct task_option *option, const struct task_spec *spec);
