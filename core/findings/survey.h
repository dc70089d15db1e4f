/* What is worked out once about a run, for all rules to read. */
#pragma once

#include "core/query/weighing.h"

/* A line in a function. */
struct place {
	uint32_t function; /* or NO_INDEX */
	uint32_t file;	   /* or NO_INDEX */
	uint32_t line;	   /* 0 if unknown */
};

#define NO_PLACE ((struct place){NO_INDEX, NO_INDEX, 0})

struct survey {
	const struct profile *profile; /* the whole run */
	struct verdict *verdict;       /* see verdict.h; NULL if the run has no target */
	const struct weighing *cpu;    /* its CPU time; NULL if it has no such metric */

	struct weighing *owned;
};

/* Borrows the weighing, which may be of any selection. */
void survey_init(struct survey *survey, const struct weighing *weighing);
void survey_deinit(struct survey *survey);
DEFINE_AUTO_DEINIT(survey)
