/* Reading a subcommand's flags, and printing its --help from the same table. */
#pragma once

#include "core/base/error.h"
#include "core/base/text.h"

struct flag {
	const char *name;	 /* without its dashes */
	char letter;		 /* the short form, or 0 */
	const char *placeholder; /* for its value; NULL if it takes none */
	const char *help;
	const char **value;	  /* gets the last value, or "" for a flag that takes none */
	struct text_list *values; /* gets every value, in place of `value` */
};

struct usage {
	const char *synopsis; /* after "perfboard ", starting with the subcommand */
	const char *description;
	const char *examples;	       /* may be NULL */
	const struct flag *flags;      /* ends in a NULL name */
	const struct flag *more_flags; /* the same, or NULL; listed after them */
	bool operands_end_flags;       /* what follows the first operand is another program's */
	/* Unless NULL, there is also --config FILE, and this list owns the values from that file.
	 */
	struct text_list *config_texts;
	const char **config_path; /* unless NULL, it gets the value of --config */
};

/*
 * Stores the flags' values, and appends the operands. If --help is among them it prints the help
 * and exits. Errors are ERROR_INVALID, and point to --help.
 */
struct error *flags_parse(const struct usage *usage, int argc, char **argv,
			  struct text_list *operands);

/* Gives a flag a value, which must outlive its use. */
void flag_store(const struct flag *flag, const char *value);

/* An ERROR_INVALID whose remedy is the synopsis. */
struct error *usage_error(const struct usage *usage, const char *format, ...) PRINTF_LIKE(2, 3);

/* A path from the command line, with the `~` that the shell leaves in --flag=~/x. Free it. */
char *flag_path(const char *value);
