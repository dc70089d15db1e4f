/* Whether two runs can fairly be compared, and what to keep in mind if they can. */
#pragma once

#include "core/query/compare/noise.h"

#define ADD_SENTENCE(list, ...) text_list_adopt(list, text_format(__VA_ARGS__))

/* What is judged: a measure, under the divisor that is fair to both runs. */
struct trial {
	const struct pairing *pairing;
	const struct measure *measure;
	struct noise_model model;
	struct contrast contrast;
	double margin;
	/* Sentences without their full stops. */
	struct text_list reasons; /* why the runs cannot be compared */
	struct text_list notes;
};

/* Borrows both arguments. */
struct trial trial_of(const struct pairing *pairing, const struct measure *measure);
void trial_deinit(struct trial *trial);
DEFINE_AUTO_DEINIT(trial)

static inline bool trial_is_fair(const struct trial *trial)
{
	return trial->reasons.count == 0;
}

/* False if only one run has call stacks: a function's total then means two things. */
bool trial_has_like_totals(const struct trial *trial);

/* Whether a launched program was ended by Perfboard, and not by itself. */
bool run_was_cut_short(const struct profile *profile);
