/* What `import` and `resolve` have in common. */
#pragma once

#include "cli/flags.h"
#include "tasks/conversion.h"

struct folder_flags {
	const char *symbol_dir;
	const char *source_dir;
};

struct flag converting_symbol_flag(struct folder_flags *given);
struct flag converting_source_flag(struct folder_flags *given);

/* Checks the folders, and runs it until it is done or a signal comes. Prints its warnings. */
struct error *converting_run(struct conversion conversion, const struct folder_flags *given,
			     const char *output_path, json_t **outcome);
