#include "core/findings/survey.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/findings/kept_code.h"
#include "core/findings/verdict.h"
#include "core/query/ownership.h"

enum {
	HOT_STACK_LIMIT = 500,		  /* whose code is looked at */
	UNNAMED_BIT = ACTIVITY_SET_COUNT, /* beside a function's activities */
};

/* A cost matters if it is this share of the elapsed time, or this long. */
#define LEAST_ELAPSED_SHARE 0.05
#define ALWAYS_MATTERS_NS 500e6

static void weigh_cpu_time(struct survey *survey, const struct weighing *given)
{
	if (metric_find(survey->profile, CPU_TIME_METRIC) == NO_INDEX)
		return;
	if (given->stacks && given->filter.takes_all && !given->filter.reshaped &&
	    text_equals(given->scale.name, CPU_TIME_METRIC)) {
		survey->cpu = given;
		return;
	}
	survey->owned_cpu = NEW(struct weighing);
	survey->cpu = survey->owned_cpu;
	/* It cannot fail: the metric was found, and nothing else is selected. */
	error_destroy(weighing_init(survey->owned_cpu, survey->profile,
				    &(struct selection){.metric = CPU_TIME_METRIC}));
}

static void classify_functions(struct survey *survey, const struct routine_index *index)
{
	const struct profile *profile = survey->profile;

	survey->function_activities = NEW_ARRAY(uint16_t, profile->functions.count);
	for (uint32_t i = 0; i < profile->functions.count; i++) {
		const struct function *function = &profile->functions.items[i];
		const struct module *module = function_module(profile, function);
		bool is_unnamed =
			(function->flags & FUNCTION_UNNAMED) &&
			(module->kind == MODULE_KERNEL || module_is_c_library(profile, module));

		survey->function_activities[i] = (uint16_t)(function_activities(index, profile, i) |
							    (is_unnamed ? UNNAMED_BIT : 0));
	}
}

/*
 * Code without a name is known by its caller. Whatever a lock calls, it calls because it is held;
 * and musl's malloc only jumps to such code, so the call instruction alone has its name.
 */
static unsigned unnamed_activities(const struct survey *survey, const struct routine_index *index,
				   struct kept_code *code, uint32_t parent, unsigned own)
{
	const struct profile *profile = survey->profile;
	unsigned inherited = survey->stack_activities[parent];

	if (inherited & LOCKING)
		return CONTENDED;
	if (own & IN_KERNEL)
		return 0;
	if (inherited)
		return inherited & CROSSING;

	const char *callee = kept_code_callee(
		code, &profile->locations.items[profile->stacks.items[parent].location]);

	return callee ? routine_activities(index, callee) : 0;
}

static bool is_named_like_lock(const struct survey *survey, uint32_t stack)
{
	static const char *const words[] = {"lock", "mutex", "acquire"};
	const struct profile *profile = survey->profile;
	const uint32_t *starts = survey->calls->starts.items;

	for (uint32_t call = starts[stack]; call < starts[stack + 1]; call++) {
		uint32_t name =
			profile->functions.items[survey->calls->calls.items[call].function].name;

		for (size_t i = 0; i < ARRAY_LENGTH(words); i++) {
			if (strcasestr(profile_string(profile, name), words[i]))
				return true;
		}
	}
	return false;
}

/* A spin lock that is free takes time too, so only its pause tells that it is held. */
static bool spins_for_lock(const struct survey *survey, struct kept_code *code, uint32_t stack)
{
	const struct stack *row = &survey->profile->stacks.items[stack];

	return kept_code_pauses(code, &survey->profile->locations.items[row->location]) &&
	       (is_named_like_lock(survey, stack) ||
		(row->parent != NO_INDEX && is_named_like_lock(survey, row->parent)));
}

static void classify_stacks(struct survey *survey, const struct routine_index *index)
{
	const struct profile *profile = survey->profile;
	const struct call *calls = survey->calls->calls.items;
	const uint32_t *starts = survey->calls->starts.items;
	size_t hot_samples = survey->cpu->total.samples / HOT_STACK_LIMIT;
	AUTO(kept_code) struct kept_code code = {.profile = profile};

	survey->stack_activities = NEW_ARRAY(uint16_t, profile->stacks.count);
	for (uint32_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.items[i].parent;
		unsigned set = 0;

		for (uint32_t call = starts[i]; call < starts[i + 1]; call++)
			set |= survey->function_activities[calls[call].function];
		if (parent != NO_INDEX) {
			if (set & UNNAMED_BIT)
				set |= unnamed_activities(survey, index, &code, parent, set);
			set |= survey->stack_activities[parent] & ~(unsigned)CROSSING;
		}
		if ((set & LOCKING) && (set & IN_SYSTEM_CALL))
			set |= CONTENDED;
		if (survey->cpu->stacks[i].samples > hot_samples && !(set & IN_KERNEL) &&
		    spins_for_lock(survey, &code, i))
			set |= LOCKING | CONTENDED | SPINNING;
		set &= ACTIVITY_SET_COUNT - 1;
		survey->stack_activities[i] = (uint16_t)set;
		if (survey->cpu->stacks[i].samples)
			amount_add(&survey->costs[set], survey->cpu->stacks[i]);
	}
}

/* An execution's times are known only at its end. Until then, the series have them. */
static void add_up_times(struct survey *survey)
{
	const struct profile *profile = survey->profile;
	const char *range = json_get_text(json_object_get(profile->facts, "recording"), "range");
	uint32_t clock = series_find(profile, "target.user-time", NULL);
	double user_ns = 0;
	double system_ns = 0;

	VECTOR_EACH(execution, &profile->executions) {
		survey->elapsed_ns += fmax((double)execution->elapsed_ns, 0);
		user_ns += fmax((double)execution->user_ns, 0);
		system_ns += fmax((double)execution->system_ns, 0);
	}
	if (user_ns + system_ns == 0) {
		user_ns = survey_sum(survey, "target.user-time", NULL);
		system_ns = survey_sum(survey, "target.system-time", NULL);
	}
	if (clock != NO_INDEX)
		survey->elapsed_ns = fmax(survey->elapsed_ns, survey->series[clock].covered_ns);
	survey->hidden_kernel_ns = text_equals(range, "user") ? system_ns : 0;
	survey->cpu_ns = (survey->cpu ? survey->cpu->total.value : 0) + survey->hidden_kernel_ns +
			 (text_equals(range, "kernel") ? user_ns : 0);
}

static double unexplained_kernel_time(const struct survey *survey)
{
	const json_t *recording = json_object_get(survey->profile->facts, "recording");
	double sampled_ns = survey_cost(survey, (struct activity_choice){IN_KERNEL}).value;
	bool is_named = false;

	VECTOR_EACH(module, &survey->profile->modules)
		is_named |= module->kind == MODULE_KERNEL && module->names != NAMES_NONE;
	if (is_named && !text_equals(json_get_text(recording, "call_stack"), "none"))
		return survey->hidden_kernel_ns;
	return survey->hidden_kernel_ns + sampled_ns;
}

void survey_init(struct survey *survey, const struct weighing *weighing)
{
	const struct profile *profile = weighing->filter.run;
	AUTO(routine_index) struct routine_index index = {0};

	*survey = (struct survey){.profile = profile, .series = series_totals(profile, NO_INDEX)};
	survey->verdict = verdict_reach(profile);
	weigh_cpu_time(survey, weighing);
	add_up_times(survey);
	if (!survey->cpu)
		return;
	survey->calls = profile_call_table(profile, &survey->owned_calls);
	routine_index_init(&index);
	classify_functions(survey, &index);
	classify_stacks(survey, &index);
	survey->unexplained_kernel_ns = unexplained_kernel_time(survey);
}

void survey_deinit(struct survey *survey)
{
	free(survey->verdict);
	if (survey->owned_cpu)
		weighing_deinit(survey->owned_cpu);
	free(survey->owned_cpu);
	call_table_destroy(survey->owned_calls);
	free(survey->series);
	free(survey->function_activities);
	free(survey->stack_activities);
}

struct amount survey_cost(const struct survey *survey, struct activity_choice choice)
{
	struct amount sum = {0};

	for (unsigned set = 0; set < ACTIVITY_SET_COUNT; set++) {
		if (activity_choice_takes(choice, set))
			amount_add(&sum, survey->costs[set]);
	}
	return sum;
}

double survey_own_elapsed_ns(const struct survey *survey)
{
	double stalled_ns = survey->verdict ? survey->verdict->time.stalled_ns : 0;

	return fmin(survey->cpu_ns + stalled_ns, survey->elapsed_ns);
}

bool survey_matters(const struct survey *survey, double cost_ns)
{
	return cost_ns >=
	       fmin(ALWAYS_MATTERS_NS, LEAST_ELAPSED_SHARE * survey_own_elapsed_ns(survey));
}

bool survey_is_notable(const struct survey *survey, struct amount cost, double least_share)
{
	if (cost.samples < SURVEY_LEAST_SAMPLES || survey->cpu_ns <= 0 ||
	    !survey_matters(survey, cost.value))
		return false;

	double share = cost.value / survey->cpu_ns;
	double error = share * sqrt(fmax(1 - share, 0) / (double)cost.samples);

	return share >= least_share && share - 2 * error >= SURE_PART * least_share;
}

double survey_sum(const struct survey *survey, const char *series, const char *subject)
{
	uint32_t index = series_find(survey->profile, series, subject);

	return index == NO_INDEX ? 0 : fmax(survey->series[index].sum, 0);
}
