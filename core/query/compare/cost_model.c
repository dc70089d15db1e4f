#include "core/query/compare/cost_model.h"

#define LEAST_SHARE 0.01

const struct model_term model_terms[] = {
	{"L1-dcache-load-misses", 10}, {"L1-dcache-store-misses", 10},
	{"L1-icache-load-misses", 10}, {"LLC-load-misses", 100},
	{"LLC-store-misses", 100},     {"branch-misses", 10},
	{"instructions", 1},	       {0},
};

double model_cycles_of(const char *event)
{
	const struct model_term *term = model_terms;

	while (term->event && !text_equals(term->event, event))
		term++;
	return term->cycles;
}

static double total_of(const struct measure *measure, enum side side)
{
	double total = 0;

	for (size_t i = 0; i < BATCH_LIMIT; i++)
		total += measure->sides[side].sums[i];
	return total;
}

bool measure_matters_in_model(const struct measure *measure, const struct model_term *term,
			      const struct measure *model)
{
	return term->cycles * total_of(measure, BASELINE) >=
		       LEAST_SHARE * total_of(model, BASELINE) ||
	       term->cycles * total_of(measure, CANDIDATE) >=
		       LEAST_SHARE * total_of(model, CANDIDATE);
}
