/* Which samples a query weighs, and how it reshapes their stacks; see docs/results.md. */
#pragma once

#include "core/profile/profile.h"

/* Borrowed text, as a URL or a command line has it. It is checked when a profile is weighed. */
struct selection {
	const char *metric; /* the profile's first by default */
	const char *execution;
	const char *from;
	const char *to;
	const char *threads;
	const char *focus;
	const char *drop;
	const char *within;
	const char *labels;
	const char *region;
	const char *idle;
	const char *hide;
	const char *fold_inlined;
	const char *fold_libraries;
	const char *recursion;

	/* As a person would: times are in seconds, and functions and threads go by name or TID. */
	bool is_typed;
	/* Filters samples, but leaves their stacks as they were recorded. */
	bool keeps_stacks;
};

/* One member of a selection, as a parameter of the API and as a flag. */
struct selection_option {
	const char *parameter;
	const char *flag;
	const char *placeholder; /* NULL for a switch */
	const char *help;
	size_t offset;
};

#define SELECTION_OPTION_COUNT 15
extern const struct selection_option selection_options[SELECTION_OPTION_COUNT];

static inline const char **selection_slot(struct selection *selection,
					  const struct selection_option *option)
{
	return (const char **)((char *)selection + option->offset);
}

/* The part that means the same in any run: the metric, labels, region, idle waits and reshaping. */
struct selection selection_for_any_run(const struct selection *selection);

/* Each of these reads one member. Absent or blank text leaves *out alone. */

/* Takes true, false, 1 and 0. Here "" is true, as a flag without a value gives that. */
struct error *selection_read_switch(const char *text, const char *field, bool *out);
struct error *selection_read_time(const struct selection *selection, const char *text,
				  const char *field, int64_t *out_ns);

/* Gives an array with a flag for each function, which the caller frees. */
struct error *selection_read_functions(const struct selection *selection,
				       const struct profile *profile, const char *text,
				       const char *field, bool **out);

/* The same for threads, with one more flag at the end for samples that have none. */
struct error *selection_read_threads(const struct selection *selection,
				     const struct profile *profile, bool **out);

/* Splits at commas outside brackets, so that C++ names stay whole. Blank items are left out. */
void selection_split(const char *text, struct text_list *out);

/* Returns NO_INDEX unless the text is a whole number below `bound`. */
uint32_t selection_index(const char *text, size_t bound);
