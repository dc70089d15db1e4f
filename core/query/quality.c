#include "core/query/quality.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/metrics/counts.h"
#include "core/profile/arrange.h"
#include "core/profile/facts.h"
#include "core/query/event_traits.h"
#include "core/query/executions.h"
#include "core/query/ownership.h"
#include "core/query/problems.h"
#include "core/query/system/machine_use.h"
#include "core/query/units.h"

enum {
	FEW_SAMPLES = 50,
	/* A share that rests on fewer samples than this is not worth a warning. */
	NOTABLE_SAMPLES = 10
};

#define NOTABLE_WAIT_NS 1e7
#define NOTABLE_CUT_SHARE 0.05
#define NOTABLE_COST_SHARE 0.10

/* Where the samples' innermost frames are. */
struct census {
	const struct weighing *weighing;
	struct amount cut; /* under any marker */
	struct amount truncated;
	struct amount unnamed;
	bool *is_system; /* by module */
	struct amount *modules;
	struct amount *own_files; /* leaves out the system's code */
};

static void census_deinit(struct census *census)
{
	free(census->is_system);
	free(census->modules);
	free(census->own_files);
}
DEFINE_AUTO_DEINIT(census)

static void count_leaf(struct census *census, uint32_t frame, struct amount amount)
{
	const struct profile *profile = census->weighing->profile;
	const struct function *function = frame_function(profile, frame);
	uint32_t file = profile->frames.items[frame].file;

	if (function->flags & FUNCTION_UNNAMED)
		amount_add(&census->unnamed, amount);
	amount_add(&census->modules[function->module], amount);
	if (file != NO_INDEX && !census->is_system[function->module])
		amount_add(&census->own_files[file], amount);
}

enum root {
	ROOT_WHOLE,
	ROOT_TRUNCATED,
	ROOT_UNSEEN /* a wait without a stack, of which the recorder warns itself */
};

static enum root root_of(const struct profile *profile, uint32_t frame)
{
	const struct function *function = frame_function(profile, frame);

	if (!(function->flags & FUNCTION_MARKER))
		return ROOT_WHOLE;
	return text_equals(profile_string(profile, function->name), TRUNCATED_NAME) ? ROOT_TRUNCATED
										    : ROOT_UNSEEN;
}

/* Timer samples weigh the same, but waits and a PMU's samples do not. */
static double share_of(const struct census *census, struct amount part)
{
	const struct weighing *weighing = census->weighing;

	if (weighing->total.value > 0 && part.value >= 0 && part.value <= weighing->total.value)
		return part.value / weighing->total.value;
	if (weighing->scale.has_waits)
		return NAN;
	return (double)part.samples / (double)weighing->total.samples;
}

static double share_without(const struct census *census, struct amount part)
{
	struct amount total = census->weighing->total;

	return share_of(census,
			(struct amount){total.value - part.value, total.samples - part.samples});
}

static bool is_notable(const struct census *census, struct amount amount)
{
	if (census->weighing->scale.has_waits)
		return amount.value >= NOTABLE_WAIT_NS;
	return amount.samples >=
	       (facts_are_summed(census->weighing->profile->facts) ? 1 : NOTABLE_SAMPLES);
}

static struct census census_take(const struct weighing *weighing)
{
	const struct profile *profile = weighing->profile;
	AUTO(call_table) struct call_table *owned = NULL;
	const struct call_table *table = profile_call_table(profile, &owned);
	AUTO_FREE uint8_t *roots = NEW_ARRAY(uint8_t, profile->stacks.count);
	AUTO_FREE struct amount *leaves = NEW_ARRAY(struct amount, profile->frames.count);
	struct census census = {
		.weighing = weighing,
		.is_system = NEW_ARRAY(bool, profile->modules.count),
		.modules = NEW_ARRAY(struct amount, profile->modules.count),
		.own_files = NEW_ARRAY(struct amount, profile->files.count),
	};

	for (size_t i = 0; i < profile->modules.count; i++)
		census.is_system[i] = module_is_system(profile, &profile->modules.items[i]);
	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.items[i].parent;
		uint32_t frame = call_table_innermost(table, i).frame;

		roots[i] = parent == NO_INDEX ? (uint8_t)root_of(profile, frame) : roots[parent];
		if (roots[i] != ROOT_WHOLE)
			amount_add(&census.cut, weighing->stacks[i]);
		if (roots[i] == ROOT_TRUNCATED)
			amount_add(&census.truncated, weighing->stacks[i]);
		if (weighing->stacks[i].samples)
			amount_add(&leaves[frame], weighing->stacks[i]);
	}
	for (uint32_t i = 0; i < profile->frames.count; i++) {
		if (leaves[i].samples)
			count_leaf(&census, i, leaves[i]);
	}
	return census;
}

static void check_ending(json_t *problems, const struct profile *profile)
{
	const json_t *task = json_object_get(profile->facts, "task");
	struct execution execution = execution_telling(profile);
	AUTO_FREE char *ending = execution_ending_text(&execution, profile_target(profile));

	if (execution.ending == ENDING_NONE)
		problem_add(problems, "unfinished",
			    "Wait for it to end, or record again if it was interrupted.",
			    "The recording is unfinished, so this is only a part of the run");
	else if (execution.ending == ENDING_SIGNALLED)
		problem_add(problems, "crashed",
			    "The profile covers the time until then. Look for the cause in the "
			    "program's output.",
			    "The program %s", ending);
	else if (execution.ending == ENDING_EXITED && execution.status != 0)
		problem_add(problems, "exit-status",
			    "If that is not expected, check its output, arguments and working "
			    "directory: it may not have done its usual work.",
			    "The program %s", ending);
	else if (execution.ending == ENDING_WHILE_DONE && execution.status != 0)
		problem_add(problems, "while-failed",
			    "Check its output: the target may not have had its usual load.",
			    "The while-command failed with status %u", execution.status);
	else if (execution.ending == ENDING_TARGET_GONE && json_get_text(task, "while_command"))
		problem_add(problems, "target-gone", "Look in its log for a crash or a restart.",
			    "The target ended before the while-command did");
	else if (execution.ending == ENDING_SIZE_LIMIT)
		problem_add(problems, "size-limit",
			    "Raise \"Size limit\" (--size-limit), or lower \"Frequency\" "
			    "(--frequency).",
			    "The recording ended early, at the run's size limit");
}

static void check_repeats(json_t *problems, const struct profile *profile)
{
	size_t planned = executions_planned(profile);
	size_t finished = executions_finished(profile);
	struct execution execution = execution_telling(profile);
	AUTO_FREE char *ending = execution_ending_text(&execution, profile_target(profile));

	if (planned > 1 && finished < planned && execution.ending != ENDING_NONE)
		problem_add(
			problems, "repeats-ended",
			"Totals include the part of it that ran. Record again before you compare.",
			"%zu of %zu executions finished: execution %zu %s", finished, planned,
			finished + 1, ending);
}

static void check_event_count(json_t *problems, const struct weighing *weighing, bool is_complete)
{
	size_t samples = weighing->total.samples;

	if (samples == 0)
		problem_add(problems, "no-samples",
			    "Choose another metric, or give the program more work.",
			    "The run has no samples of %s", weighing->scale.name);
	else if (samples < FEW_SAMPLES && !is_complete)
		problem_add(problems, "few-samples",
			    "Record for longer, or raise \"Frequency\" (--frequency).",
			    "The run has only %zu sample%s of %s, so its shares are rough", samples,
			    samples == 1 ? "" : "s", weighing->scale.name);
}

static void check_sample_count(json_t *problems, size_t samples)
{
	static const char remedy[] =
		"Only time on a CPU is sampled. Give the program more work, record for longer, or "
		"raise \"Frequency\" (--frequency).";

	if (samples == 0)
		problem_add(problems, "no-samples", remedy, "The run has no samples");
	else if (samples < FEW_SAMPLES)
		problem_add(problems, "few-samples", remedy,
			    "The run has only %zu sample%s, so its shares are rough", samples,
			    samples == 1 ? "" : "s");
}

static void check_watched_time(json_t *problems, const struct profile *profile)
{
	struct execution execution = execution_telling(profile);

	if (execution.ending != ENDING_NONE && profile->executions.count == 1 &&
	    execution.elapsed_ns < USE_SHORTEST_RUN_NS)
		problem_add(problems, "short-run", "Record for a few seconds.",
			    "The run is so short that its figures are rough: the kernel counts CPU "
			    "time in steps of 10 ms");
}

static void check_cut_stacks(json_t *problems, const struct census *census, const char *call_stack)
{
	double share = share_of(census, census->truncated);

	if (!is_notable(census, census->truncated) || !(share >= NOTABLE_CUT_SHARE))
		return;

	AUTO_FREE char *percent = units_format_share(share);
	const char *remedy =
		"Self costs are not affected. These stacks are deeper than the part "
		"that is copied, or pass through code without unwind tables. Build "
		"with -fno-omit-frame-pointer, and set \"Call stack\" to \"Frame pointer\" "
		"(--call-stack fp).";

	if (text_equals(call_stack, "fp"))
		remedy = "Self costs are not affected. Set \"Call stack\" to \"DWARF\" "
			 "(--call-stack "
			 "dwarf), or build all of the code with -fno-omit-frame-pointer.";
	problem_add(problems, "cut-stacks", remedy,
		    "%s of the call stacks are cut short, so outer functions' totals are too low",
		    percent);
}

/* " (40% of the run)" for an amount that deserves a warning, else NULL. */
static char *notable_share(const struct census *census, struct amount amount)
{
	double share = amount.value / census->weighing->total.value;

	if (!is_notable(census, amount) || !isfinite(share) || share < NOTABLE_COST_SHARE)
		return NULL;

	AUTO_FREE char *percent = units_format_share(share);

	return text_format(" (%s of the run)", percent);
}

/* The recorder warns of these itself, with the flag that they need. */
static bool is_known_runtime(const struct profile *profile, const struct module *module)
{
	return module->kind == MODULE_JIT &&
	       !text_equals(profile_string(profile, module->name), JIT_MODULE_NAME);
}

static void check_modules(json_t *problems, const struct census *census)
{
	const struct profile *profile = census->weighing->profile;

	for (size_t i = 0; i < profile->modules.count; i++) {
		AUTO_FREE char *share = notable_share(census, census->modules[i]);

		if (share && profile->modules.items[i].path &&
		    !is_known_runtime(profile, &profile->modules.items[i]))
			problem_add_for_module(problems, profile, &profile->modules.items[i],
					       share);
	}
}

static void check_sources(json_t *problems, const struct census *census)
{
	const struct profile *profile = census->weighing->profile;
	AUTO_FREE uint32_t *statuses = NEW_ARRAY(uint32_t, profile->files.count);
	/* While a run grows, a file without a row may just not have been looked for yet. */
	bool is_growing = execution_telling(profile).ending == ENDING_NONE;

	for (size_t i = 0; i < profile->files.count; i++)
		statuses[i] = is_growing ? SOURCE_TEXT_FOUND : SOURCE_TEXT_MISSING;
	VECTOR_EACH(source, &profile->sources)
		statuses[source->file] = source->status;
	for (uint32_t i = 0; i < profile->files.count; i++) {
		AUTO_FREE char *share = notable_share(census, census->own_files[i]);
		const char *path = file_path(profile, i);

		if (share && !source_is_toolchain(path))
			problem_add_for_source(problems, path, statuses[i], false, share);
	}
}

static void add_recorder_warnings(json_t *problems, const json_t *warnings)
{
	for (size_t i = 0; i < json_array_size(warnings); i++) {
		const json_t *warning = json_array_get(warnings, i);
		const char *kind = json_get_text(warning, "kind");
		const char *message = json_get_text(warning, "message");

		if (message)
			problem_add(problems, kind ? kind : "recorder",
				    json_get_text(warning, "remedy"), "%s", message);
	}
}

static json_t *problems_as_texts(const json_t *problems)
{
	json_t *texts = json_array();

	for (size_t i = 0; i < json_array_size(problems); i++) {
		const char *message = json_get_text(json_array_get(problems, i), "message");
		const char *remedy = json_get_text(json_array_get(problems, i), "remedy");
		AUTO_FREE char *text =
			text_format("%s%s%s%s", message, text_ends_with(message, ".") ? "" : ".",
				    remedy ? " " : "", remedy ? remedy : "");

		json_array_append_new(texts, json_text(text));
	}
	return texts;
}

struct module_share {
	const char *name;
	double share;
};

static int compare_shares(const void *left, const void *right)
{
	const struct module_share *first = left;
	const struct module_share *second = right;
	int order = COMPARE(second->share, first->share);

	return order ? order : strcmp(first->name, second->name);
}

static json_t *modules_without_debug_info(const struct census *census)
{
	const struct profile *profile = census->weighing->profile;
	AUTO_VECTOR VECTOR(struct module_share) lacking = {0};
	json_t *json = json_array();

	for (size_t i = 0; i < profile->modules.count; i++) {
		const struct module *module = &profile->modules.items[i];
		double share = census->modules[i].value / census->weighing->total.value;

		if (module->kind == MODULE_FILE && module->names != NAMES_DEBUG &&
		    isfinite(share) && share > 0)
			VECTOR_PUSH(&lacking,
				    (struct module_share){profile_string(profile, module->name),
							  share});
	}
	VECTOR_SORT(&lacking, compare_shares);
	VECTOR_EACH(module, &lacking)
		json_array_append_new(json,
				      json_pack("{s:o, s:o}", "module", json_text(module->name),
						"share", json_quantity(module->share)));
	return json;
}

static void copy_figures(json_t *json, const json_t *fact, const char *const *names, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		const json_t *figure = json_object_get(fact, names[i]);

		json_set_quantity(json, names[i],
				  json_is_number(figure) ? json_number_value(figure) : NAN);
	}
}

static json_t *wait_figures(const json_t *fact)
{
	static const char *const names[] = {"switches",	   "counted_switches", "lost_records",
					    "lost_stacks", "unknown_ns",       "estimated_ns",
					    "unseen_ns",   "unsampled_cpu_ns", "unseen_wakeups"};

	if (!fact)
		return json_null();

	json_t *json = json_object();

	copy_figures(json, fact, names, ARRAY_LENGTH(names));
	json_set_text(json, "delays", json_get_text(fact, "delays"));
	return json;
}

static void set_recorder_figures(json_t *json, const json_t *fact)
{
	static const char *const names[] = {"lost_samples",	  "throttles",	 "sampled_ns",
					    "accounted_ns",	  "steal_share", "recorder_cpu_ns",
					    "recorder_peak_bytes"};

	copy_figures(json, fact, names, ARRAY_LENGTH(names));
	json_object_set_new(json, "waits", wait_figures(json_object_get(fact, "waits")));
}

json_t *quality_to_json(const struct weighing *weighing)
{
	const json_t *facts = weighing->profile->facts;
	const char *call_stack = json_get_text(json_object_get(facts, "recording"), "call_stack");
	/* Other tools do not say whether a stack is whole. Only unwinding it here shows that. */
	bool has_stacks = facts_imported_format(facts) ? text_equals(call_stack, "dwarf")
						       : !text_equals(call_stack, "none");
	size_t samples = weighing->total.samples;
	struct event_traits traits = event_traits_of(weighing->profile, &weighing->scale);
	AUTO(census) struct census census = census_take(weighing);
	json_t *problems = json_array();
	json_t *json = json_object();

	check_ending(problems, weighing->profile);
	bool is_simulated = profile_is_simulated(weighing->profile);

	check_repeats(problems, weighing->profile);
	if (profile_is_system(weighing->profile))
		check_watched_time(problems, weighing->profile);
	else if (traits.is_named && !is_simulated)
		check_event_count(problems, weighing, traits.is_complete);
	else if (!weighing->scale.has_waits && !profile_is_counted(weighing->profile) &&
		 !((is_simulated || facts_are_summed(facts)) && samples))
		check_sample_count(problems, samples);
	add_recorder_warnings(problems, json_object_get(facts, "warnings"));
	if (has_stacks && samples)
		check_cut_stacks(problems, &census, call_stack);
	check_modules(problems, &census);
	check_sources(problems, &census);

	set_recorder_figures(json, json_object_get(facts, "quality"));
	json_object_set_new(json, "events", sampled_events_to_json(weighing->profile));
	json_set_quantity(json, "complete_stacks",
			  has_stacks ? share_without(&census, census.cut) : NAN);
	json_set_quantity(json, "named_samples", share_without(&census, census.unnamed));
	json_object_set_new(json, "modules_without_debug_info",
			    modules_without_debug_info(&census));
	json_object_set_new(json, "warnings", problems_as_texts(problems));
	json_object_set_new(json, "problems", problems);
	return json;
}
