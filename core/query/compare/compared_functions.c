#include "core/query/compare/compared_functions.h"

#include "core/query/compare/compare_waits.h"
#include "core/query/ownership.h"
#include "core/query/units.h"

/* Functions without a match are mentioned from this share of a run. */
#define LEAST_UNMATCHED_SHARE 0.02

struct survey {
	const struct pairing *pairing;
	struct noise_model model;
	bool has_noise[COST_KIND_COUNT];
	struct function_cost *costs[SIDE_COUNT];
	enum presence *presences;
};

static void survey_deinit(struct survey *survey)
{
	for (enum side side = 0; side < SIDE_COUNT; side++)
		free(survey->costs[side]);
	free(survey->presences);
}
DEFINE_AUTO_DEINIT(survey)

/* Whether it stands for a wait run's time that has no code, which no symbols would match. */
static bool is_codeless(const struct pairing *pairing, enum side side, size_t number)
{
	const struct profile *profile = pairing->runs[side].profile;
	uint32_t function = pairing->functions[side][number];

	return function != NO_INDEX &&
	       is_wait_marker(profile_string(profile, profile->functions.items[function].name));
}

static void note_unmatched(struct text_list *notes, const struct survey *survey)
{
	double largest = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		double samples = 0;

		for (size_t i = 0; i < survey->pairing->matching.count; i++) {
			if (survey->presences[i] == PRESENCE_UNMATCHED &&
			    !is_codeless(survey->pairing, side, i))
				samples += (double)survey->costs[side][i].kinds[COST_SELF].samples;
		}
		largest =
			fmax(largest, samples / (double)survey->pairing->runs[side].total.samples);
	}

	AUTO_FREE char *percent = units_format_share(largest);

	if (largest >= LEAST_UNMATCHED_SHARE)
		text_list_adopt(notes,
				text_format("%s of a run's samples are in functions that cannot "
					    "be matched between the builds. Keep the symbols, "
					    "and build with -g",
					    percent));
}

static void cost_side(void *context, enum side side)
{
	struct survey *survey = context;

	survey->costs[side] = function_costs_find(&survey->model, side);
}

static const char *keep_text(struct string_pool *texts, const char *text)
{
	return text ? string_pool_get(texts, string_pool_intern(texts, text)) : NULL;
}

static struct paired_names keep_names(struct string_pool *texts, struct paired_names names)
{
	names.function = keep_text(texts, names.function);
	names.signature = keep_text(texts, names.signature);
	names.module = keep_text(texts, names.module);
	names.file = keep_text(texts, names.file);
	return names;
}

/* It is asked only of waits, whose self cost is all in libraries. */
static bool is_own(const struct pairing *pairing, uint32_t number)
{
	enum side side = pairing_naming_side(pairing, number);

	return pairing_has_waits(pairing) &&
	       function_ownership(pairing->runs[side].profile, pairing->functions[side][number]) ==
		       OWNED_BY_USER;
}

static void add_row(struct compared_functions *functions, const struct survey *survey,
		    uint32_t number)
{
	struct compared_function row = {
		.names = keep_names(&functions->texts, pairing_names(survey->pairing, number)),
		.presence = survey->presences[number],
		.is_own = is_own(survey->pairing, number),
	};

	for (enum side side = 0; side < SIDE_COUNT; side++)
		row.own_ids[side] = function_was_sampled(&survey->costs[side][number])
					    ? survey->pairing->functions[side][number]
					    : NO_INDEX;
	for (enum cost_kind kind = 0; kind < COST_KIND_COUNT; kind++) {
		row.costs[kind] =
			function_costs_contrast(&survey->model, survey->costs, number, kind);
		/* Without a match there is no difference to speak of. */
		row.has_noise[kind] = survey->has_noise[kind] && row.presence != PRESENCE_UNMATCHED;
		row.is_significant[kind] =
			row.has_noise[kind] && contrast_is_significant(&row.costs[kind]);
	}
	VECTOR_PUSH(&functions->rows, row);
}

struct compared_functions compared_functions_find(struct trial *trial)
{
	const struct pairing *pairing = trial->pairing;
	bool is_fair = trial_is_fair(trial) && pairing_has_one_metric(pairing) &&
		       !runs_see_waits_differently(pairing);
	struct compared_functions functions = {0};
	AUTO(survey) struct survey survey = {
		.pairing = pairing,
		.model = noise_model_of(pairing, pairing->divisor),
		.has_noise = {[COST_SELF] = is_fair,
			      [COST_TOTAL] = is_fair && trial_has_like_totals(trial)},
	};

	sides_run(cost_side, &survey, pairing_size(pairing));
	survey.presences = presence_find(&survey.model, survey.costs);
	for (uint32_t i = 0; i < pairing->matching.count; i++) {
		if (function_was_sampled(&survey.costs[BASELINE][i]) ||
		    function_was_sampled(&survey.costs[CANDIDATE][i]))
			add_row(&functions, &survey, i);
	}
	note_unmatched(&trial->notes, &survey);
	return functions;
}

void compared_functions_deinit(struct compared_functions *functions)
{
	vector_deinit(&functions->rows);
	string_pool_deinit(&functions->texts);
}
