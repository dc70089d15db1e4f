/* What is worked out once about a run, for all rules to read. */
#pragma once

#include "core/findings/activity.h"
#include "core/query/series.h"
#include "core/query/weighing.h"

/* A line in a function. */
struct place {
	uint32_t function; /* or NO_INDEX */
	uint32_t file;	   /* or NO_INDEX */
	uint32_t line;	   /* 0 if unknown */
};

#define NO_PLACE ((struct place){NO_INDEX, NO_INDEX, 0})

/* Fewer samples than this are no ground for a finding. */
#define SURVEY_LEAST_SAMPLES 25

/* Less system time than this says nothing: the kernel accounts for it in ticks. */
#define LEAST_UNEXPLAINED_NS 50e6

struct survey {
	const struct profile *profile; /* the whole run */
	struct verdict *verdict;       /* see verdict.h; NULL if the run has no target */
	const struct weighing *cpu;    /* its CPU time; NULL if it has no such metric */
	const struct call_table *calls;
	struct series_total *series; /* for each series */

	/* Sets of enum activity. They are NULL, and the costs are zero, without `cpu`. */
	uint16_t *function_activities;
	uint16_t *stack_activities;
	struct amount costs[ACTIVITY_SET_COUNT]; /* the CPU time of the stacks with each set */

	double elapsed_ns;	      /* of all executions; so far, if the run goes on */
	double hidden_kernel_ns;      /* system time, if the kernel was not sampled; else 0 */
	double unexplained_kernel_ns; /* that, or its samples if they lack stacks or names */
	double cpu_ns;		      /* all CPU time, also in a mode that was not sampled */

	struct weighing *owned_cpu;
	struct call_table *owned_calls;
};

/* Borrows the weighing, which may be of any selection. */
void survey_init(struct survey *survey, const struct weighing *weighing);
void survey_deinit(struct survey *survey);
DEFINE_AUTO_DEINIT(survey)

/* Chooses the stacks that have every activity in `all`, and no activity in `none`. */
struct activity_choice {
	unsigned all;
	unsigned none;
};

static inline bool activity_choice_takes(struct activity_choice choice, unsigned activities)
{
	return (activities & choice.all) == choice.all && !(activities & choice.none);
}

/* Their sampled CPU time. */
struct amount survey_cost(const struct survey *survey, struct activity_choice choice);

/* The elapsed time, as far as the program's CPU time and its stalls account for it. */
double survey_own_elapsed_ns(const struct survey *survey);

/* False for a little CPU time in a program that mostly waits, such as that of starting up. */
bool survey_matters(const struct survey *survey, double cost_ns);

/* Whether a cost matters, and is this share of the CPU time with enough samples to be sure. */
bool survey_is_notable(const struct survey *survey, struct amount cost, double least_share);

/* The sum of a series of amounts; 0 if the run lacks it. `subject` may be NULL. */
double survey_sum(const struct survey *survey, const char *series, const char *subject);
