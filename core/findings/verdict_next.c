/* What follows from a verdict: a view of this run, or another analysis of its target. */
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/words.h"
#include "core/findings/memory_bound.h"
#include "core/findings/verdict.h"
#include "core/metrics/counts.h"
#include "core/profile/task_options.h"
#include "core/query/executions.h"
#include "core/query/memory/memory.h"
#include "core/query/units.h"

/* For watching the machine where the target gives no length. */
#define WATCH_S 10

#define MEMORY_BOUND_SHARE 0.5

static bool has_range(const struct profile *profile, const char *fact, const char *range)
{
	return text_equals(json_get_text(json_object_get(profile->facts, fact), "range"), range);
}

static void point_to_code(const struct verdict *verdict, const struct profile *profile,
			  struct finding *finding)
{
	bool wants_kernel = verdict->kind == VERDICT_KERNEL_HEAVY;
	const char *wrong_range = wants_kernel ? "user" : "kernel";

	if (has_range(profile, "task", wrong_range) || profile_is_counted(profile)) {
		finding->next_analysis = "hotspot";
	} else if (has_range(profile, "recording", wrong_range)) {
		text_replace(
			&finding->advice,
			text_format("%s To see the kernel's functions, record as root, or with "
				    "kernel.perf_event_paranoid at 1.",
				    finding->advice));
	} else {
		finding->view = wants_kernel ? "flame" : "functions";
		if (metric_find(profile, CPU_TIME_METRIC) != 0)
			finding_set_parameter(finding, "metric", CPU_TIME_METRIC);
	}
}

/* A hotspot run that was free to choose takes the timer only where cycles cannot be counted. */
static bool lacks_hardware_counters(const struct profile *profile)
{
	const json_t *events = json_object_get(json_object_get(profile->facts, "task"), "event");

	return json_array_size(events) == 0 &&
	       text_equals(json_get_text(json_object_get(profile->facts, "recording"), "event"),
			   "cpu-clock");
}

/* Without hardware counters they have to be simulated, which only a launched program can be. */
static bool could_count(const struct profile *profile)
{
	return !profile_has_named_events(profile) &&
	       (!lacks_hardware_counters(profile) || profile_target(profile) == TARGET_LAUNCH);
}

static void ask_why_code_is_slow(const struct survey *survey, struct finding *finding)
{
	double share = profile_has_memory(survey->profile) ? 0 : memory_instruction_share(survey);
	AUTO_FREE char *percent = units_format_share(share);

	if (share >= MEMORY_BOUND_SHARE) {
		finding_add_evidence(finding, "%s of the CPU time lies on a few loads and stores.",
				     percent);
		finding->next_analysis = "memory";
	} else if (could_count(survey->profile)) {
		finding->next_analysis = "counters";
	}
}

void verdict_point_onward(const struct survey *survey, struct finding *finding)
{
	const struct verdict *verdict = survey->verdict;
	const struct profile *profile = survey->profile;

	bool has_waits = metric_find(profile, WAIT_TIME_METRIC) != NO_INDEX;
	bool is_on_disk = verdict->cause == PART_BLOCKED + REASON_DISK;

	switch (verdict->kind) {
	case VERDICT_CPU_BOUND:
	case VERDICT_KERNEL_HEAVY:
		point_to_code(verdict, profile, finding);
		if (has_waits)
			finding->next_analysis = "hotspot";
		if (verdict->turns == TURNS_UNEXPLAINED)
			finding->next_analysis = "wait";
		if (!finding->next_analysis && verdict->kind == VERDICT_CPU_BOUND)
			ask_why_code_is_slow(survey, finding);
		break;
	case VERDICT_WAIT_BOUND:
	case VERDICT_MIXED:
		finding->view = has_waits ? "waits" : NULL;
		if (!has_waits && !verdict->figures.is_of_cpus)
			finding->next_analysis = "wait";
		else if (is_on_disk)
			finding->next_analysis = "system";
		break;
	case VERDICT_CPU_STARVED:
	case VERDICT_MEMORY_SHORT:
	case VERDICT_IDLE:
		finding->next_analysis = "system";
		break;
	default:
		break;
	}
}

/* The machine is watched while the same program runs, or for as long as the last time. */
static void change_to_system(const struct profile *profile, const json_t *task, json_t *changes)
{
	if (profile_target(profile) != TARGET_LAUNCH && !json_get_text(task, "while_command") &&
	    json_get_number(task, "duration_s") <= 0)
		json_set_integer(changes, "duration_s", WATCH_S);
}

/* What one analysis counts or simulates, the next would refuse or take for something to sample. */
static void clear_events(const json_t *task, json_t *changes)
{
	static const char *const fields[] = {"event", "metrics", "simulate"};

	for (size_t i = 0; i < ARRAY_LENGTH(fields); i++) {
		const json_t *value = json_object_get(task, fields[i]);

		if (json_is_true(value) || json_array_size(value))
			json_object_set_new(changes, fields[i], json_null());
	}
}

static json_t *changes_for(const struct profile *profile, const json_t *task, const char *analysis)
{
	json_t *changes = json_pack("{ss}", "analysis", analysis);

	if (!text_equals(analysis, json_get_text(task, "analysis")))
		clear_events(task, changes);
	if (text_equals(analysis, "memory"))
		json_set_integer(changes, "frequency_hz", MEMORY_FREQUENCY_HZ);
	if (text_equals(analysis, "system"))
		change_to_system(profile, task, changes);
	else if (!text_equals(analysis, "counters"))
		json_set_text(changes, "range", "all");
	else if (lacks_hardware_counters(profile))
		json_set_bool(changes, "simulate", true);
	return changes;
}

static void add_word(struct buffer *line, const char *word)
{
	AUTO_FREE char *quoted = words_quote(word);

	buffer_format(line, " %s", quoted);
}

static void add_names(struct buffer *line, const struct task_option *option, const json_t *names)
{
	for (size_t i = 0; i < json_array_size(names); i++) {
		buffer_format(line, " --%s", option->flag);
		add_word(line, json_string_value(json_array_get(names, i)));
	}
}

static void add_flag(struct buffer *line, const struct task_option *option, const json_t *value)
{
	if (option->kind == OPTION_NAMES) {
		add_names(line, option, value);
		return;
	}
	buffer_format(line, " --%s", option->flag);
	if (json_is_string(value))
		add_word(line, json_string_value(value));
	if (json_is_number(value))
		buffer_format(line, " %.15g", json_number_value(value));
	for (size_t i = 0; i < json_array_size(value); i++)
		buffer_format(line, "%c%.0f", i ? ',' : ' ',
			      json_number_value(json_array_get(value, i)));
}

/* A run keeps no values, so the shell is asked for them, and stops if it has none. */
static void add_environment(struct buffer *line, const json_t *names)
{
	static const char plain[] =
		"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_0123456789";

	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));

		if (!name)
			continue;
		buffer_append_text(line, " --env");
		add_word(line, name);
		if (name[strspn(name, plain)])
			buffer_append_text(line, "=VALUE");
		else
			buffer_format(line, "=\"${%s?}\"", name);
	}
}

static char *spec_to_command(const struct task_spec *spec, const char *analysis,
			     const json_t *environment_names)
{
	AUTO(task_spec) struct task_spec plain = {0};
	AUTO(text_list) struct text_list argv = {0};
	AUTO(buffer) struct buffer line = {0};

	task_spec_init(&plain);
	buffer_format(&line, "perfboard record -o %s.perfboard", analysis);
	for (size_t i = 0; i < task_option_count; i++) {
		AUTO_JSON json_t *value = task_option_get_json(&task_options[i], spec);
		AUTO_JSON json_t *usual = task_option_get_json(&task_options[i], &plain);

		if (task_options[i].flag && task_options[i].kind != OPTION_ENVIRONMENT &&
		    !json_equal(value, usual) &&
		    !(spec->analysis == ANALYSIS_SYSTEM &&
		      text_equals(task_options[i].field, "system")))
			add_flag(&line, &task_options[i], value);
	}
	add_environment(&line, environment_names);
	if (spec->command.count) {
		task_spec_argv(spec, NULL, &argv);
		buffer_append_text(&line, " --");
	}
	VECTOR_EACH(word, &argv)
		add_word(&line, *word);
	return buffer_take(&line);
}

/* NULL if the run does not say what its task was. */
static char *command_for(const json_t *task, json_t *changes, const char *analysis)
{
	AUTO_JSON json_t *fields = json_is_object(task) ? json_deep_copy(task) : json_object();
	AUTO(task_spec) struct task_spec spec = {0};

	json_object_del(fields, "environment_names");
	json_object_update(fields, changes);

	AUTO(error) struct error *error = task_spec_from_json(fields, &spec);

	return error ? NULL
		     : spec_to_command(&spec, analysis, json_object_get(task, "environment_names"));
}

static const char *label_for(const struct profile *profile, const char *analysis)
{
	if (text_equals(analysis, "wait"))
		return "Analyse the waits";
	if (text_equals(analysis, "system"))
		return "Analyse the system";
	if (text_equals(analysis, "memory"))
		return "Analyse the memory access";
	if (text_equals(analysis, "counters"))
		return lacks_hardware_counters(profile) ? "Simulate caches and branches"
							: "Count cache misses and stalls";
	return has_range(profile, "task", "user") ? "Profile with the kernel"
						  : "Profile the CPU time";
}

static json_t *describe_next(const json_t *task, const char *analysis, const char *label,
			     json_t *changes)
{
	AUTO_FREE char *command = command_for(task, changes, analysis);

	return json_pack("{ss so sO so}", "analysis", analysis, "label", json_text(label),
			 "changes", changes, "command", json_text(command));
}

json_t *next_analysis_to_json(const struct profile *profile, const char *analysis)
{
	if (!analysis)
		return json_null();

	const json_t *task = json_object_get(profile->facts, "task");
	AUTO_JSON json_t *changes = changes_for(profile, task, analysis);

	return describe_next(task, analysis, label_for(profile, analysis), changes);
}

json_t *next_hotspot_to_json(const struct profile *profile, const char *event)
{
	const json_t *task = json_object_get(profile->facts, "task");
	AUTO_JSON json_t *changes = json_pack("{ss}", "analysis", "hotspot");
	AUTO_FREE char *label = text_format("Sample %s", event ? event : "the CPU time");

	clear_events(task, changes);
	if (event)
		json_set_text(changes, "event", event);
	return describe_next(task, "hotspot", label, changes);
}
