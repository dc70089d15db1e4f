#include "core/query/compare/differences.h"

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/profile/task_options.h"
#include "core/query/executions.h"
#include "core/query/system/machine_use.h"
#include "core/query/units.h"

/* A module that one run lacks matters from this share of the other; below, it was just not hit. */
#define LEAST_MODULE_SHARE 0.02

enum {
	SHORT_BUILD_ID_LENGTH = 12
};

struct listing {
	const struct profile *profiles[SIDE_COUNT];
	const char *kind;
	json_t *array;
};

/* Adds an entry if the texts differ, and frees them. */
static void add_texts(const struct listing *listing, const char *name, const char *label,
		      char *baseline, char *candidate)
{
	AUTO_FREE char *before = baseline;
	AUTO_FREE char *after = candidate;

	if (text_equals(before, after))
		return;

	json_t *json = json_object();

	json_set_text(json, "kind", listing->kind);
	json_set_text(json, "name", name);
	json_set_text(json, "label", label);
	json_set_text(json, "baseline", before);
	json_set_text(json, "candidate", after);
	json_array_append_new(listing->array, json);
}

/* NULL for what is absent, off or blank. */
static char *scalar_text(const json_t *value, const char *unit)
{
	if (json_is_number(value) && text_equals(unit, "bytes"))
		return units_format(json_number_value(value), unit);
	if (json_is_number(value))
		return text_format("%.15g%s%s", json_number_value(value), unit ? " " : "",
				   unit ? unit : "");
	if (json_is_true(value))
		return text_copy("yes");
	return json_string_length(value) ? text_copy(json_string_value(value)) : NULL;
}

static char *value_text(const json_t *value, const char *unit)
{
	AUTO(buffer) struct buffer list = {0};

	if (json_array_size(value) == 0)
		return scalar_text(value, unit);
	for (size_t i = 0; i < json_array_size(value); i++) {
		AUTO_FREE char *item = scalar_text(json_array_get(value, i), NULL);

		buffer_format(&list, "%s%s", i ? ", " : "", item ? item : "");
	}
	return buffer_take(&list);
}

struct member {
	const char *fact;
	const char *name;
	const char *label;
	const char *unit;
};

static char *member_text(const struct profile *profile, const struct member *member)
{
	const json_t *value =
		json_object_get(json_object_get(profile->facts, member->fact), member->name);
	const json_t *done =
		json_object_get(json_object_get(profile->facts, "recording"), member->name);

	/* What was really done counts, not what the task asked for. */
	return value_text(done && text_equals(member->fact, "task") ? done : value, member->unit);
}

static void add_members(const struct listing *listing, const struct member *members, size_t count)
{
	for (size_t i = 0; i < count; i++)
		add_texts(listing, members[i].name, members[i].label,
			  member_text(listing->profiles[BASELINE], &members[i]),
			  member_text(listing->profiles[CANDIDATE], &members[i]));
}

/* A system run has no event or frequency, whatever the defaults in its task say. */
static bool applies_to_both(const struct listing *listing, const struct task_option *option)
{
	return task_option_applies(option, ANALYSIS_SYSTEM) ||
	       !(profile_is_system(listing->profiles[BASELINE]) ||
		 profile_is_system(listing->profiles[CANDIDATE]));
}

static void add_options(const struct listing *listing)
{
	static const char *const told_elsewhere[] = {"name",	   "command",	  "arguments",
						     "pids",	   "environment", "repeat",
						     "work_count", "work_unit",	  "system"};
	static const char *const units[OPTION_KIND_COUNT] = {
		[OPTION_SECONDS] = "s", [OPTION_HERTZ] = "Hz", [OPTION_MEGABYTES] = "MB"};

	for (size_t i = 0; i < task_option_count; i++) {
		const struct task_option *option = &task_options[i];
		const struct member member = {"task", option->field, option->label,
					      units[option->kind]};

		if (text_index(option->field, told_elsewhere, ARRAY_LENGTH(told_elsewhere)) < 0 &&
		    applies_to_both(listing, option))
			add_members(listing, &member, 1);
	}
}

static char *work_text(const struct pairing *pairing, enum side side)
{
	const struct work *work = &pairing->work[side];
	const char *unit = work->unit ? work->unit : pairing_work_unit(pairing);

	return work->count ? text_format("%.15g %s", work->count, unit ? unit : "units") : NULL;
}

static void add_settings(struct listing *listing, const struct pairing *pairing)
{
	static const struct member target = {"run", "target", "Target"};
	static const struct member others[] = {
		{"task", "environment_names", "Environment variables set"},
		{"recording", "account", "OS account"},
		{"run", "perfboard_version", "Perfboard version"},
	};

	listing->kind = "setting";
	add_members(listing, &target, 1);
	add_texts(listing, "executions", "Executions",
		  text_format("%zu", listing->profiles[BASELINE]->executions.count),
		  text_format("%zu", listing->profiles[CANDIDATE]->executions.count));
	add_texts(listing, "work", "Work", work_text(pairing, BASELINE),
		  work_text(pairing, CANDIDATE));
	add_options(listing);
	add_members(listing, others, ARRAY_LENGTH(others));
}

static void add_machine(struct listing *listing)
{
	static const struct member members[] = {
		{"machine", "hostname", "Host"},
		{"machine", "cpu_model", "Processor"},
		{"machine", "arch", "Architecture"},
		{"machine", "cpus", "CPUs"},
		{"machine", "memory_bytes", "Memory", "bytes"},
		{"machine", "virtual", "Virtual machine"},
		{"machine", "os", "System"},
		{"machine", "kernel", "Kernel"},
	};

	listing->kind = "machine";
	add_members(listing, members, ARRAY_LENGTH(members));
}

/* "app, build 3f2a91c07b55, stripped". What is the same in `other` is left out. */
static char *module_text(const struct listing *listing, enum side side, uint32_t index,
			 uint32_t other_index)
{
	static const char *const names[NAMES_COUNT] = {"no symbols", "stripped", "no debug info",
						       "with debug info"};

	if (index == NO_INDEX)
		return NULL;

	const struct profile *profile = listing->profiles[side];
	const struct profile *other = listing->profiles[other_side(side)];
	const struct module *module = &profile->modules.items[index];
	const struct module *twin =
		other_index == NO_INDEX ? NULL : &other->modules.items[other_index];
	const char *name = profile_string(profile, module->name);
	const char *build = profile_string(profile, module->build_id);
	AUTO(buffer) struct buffer text = {0};

	if (twin && !text_equals(name, profile_string(other, twin->name)))
		buffer_format(&text, "%s, ", name);
	if (*build)
		buffer_format(&text, "build %.*s", SHORT_BUILD_ID_LENGTH, build);
	else
		buffer_append_text(&text, "no build id");
	if (twin && twin->names != module->names)
		buffer_format(&text, ", %s", names[module->names]);
	return buffer_take(&text);
}

static void add_module(const struct listing *listing, const uint32_t modules[SIDE_COUNT],
		       bool has_other_code)
{
	enum side side = modules[CANDIDATE] == NO_INDEX ? BASELINE : CANDIDATE;
	const struct profile *profile = listing->profiles[side];
	const char *name = profile_string(profile, profile->modules.items[modules[side]].name);
	char *before = module_text(listing, BASELINE, modules[BASELINE], modules[CANDIDATE]);
	char *after = module_text(listing, CANDIDATE, modules[CANDIDATE], modules[BASELINE]);

	if (has_other_code &&
	    !*profile_string(profile, profile->modules.items[modules[side]].build_id) &&
	    text_equals(before, after))
		text_replace(&after, text_format("%s, other code", before));
	add_texts(listing, name, name, before, after);
}

/* For each module, the share of the run's samples that landed in it. */
static double *module_shares(const struct weighing *run)
{
	const struct profile *profile = run->profile;
	double *shares = NEW_ARRAY(double, profile->modules.count);

	for (size_t i = 0; i < profile->stacks.count; i++) {
		if (run->stacks[i].samples)
			shares[frame_function(profile, stack_frame(profile, i))->module] +=
				(double)run->stacks[i].samples / (double)run->total.samples;
	}
	return shares;
}

static void add_binaries(const struct listing *listing, const struct pairing *pairing,
			 enum side side)
{
	const struct profile *profile = listing->profiles[side];
	AUTO_FREE double *shares = module_shares(&pairing->runs[side]);

	for (uint32_t i = 0; i < profile->modules.count; i++) {
		if (profile->modules.items[i].kind != MODULE_FILE)
			continue;

		struct counterpart counterpart = pairing->matching.counterparts[side][i];
		uint32_t modules[SIDE_COUNT];

		modules[side] = i;
		modules[other_side(side)] = counterpart.module;
		if (counterpart.module == NO_INDEX ? shares[i] >= LEAST_MODULE_SHARE
						   : side == CANDIDATE)
			add_module(listing, modules, counterpart.has_other_code);
	}
}

json_t *differences_to_json(const struct pairing *pairing)
{
	struct listing listing = {
		.profiles = {pairing->runs[BASELINE].profile, pairing->runs[CANDIDATE].profile},
		.array = json_array(),
	};

	add_settings(&listing, pairing);
	add_machine(&listing);
	listing.kind = "binary";
	add_binaries(&listing, pairing, CANDIDATE);
	add_binaries(&listing, pairing, BASELINE);
	return listing.array;
}

bool runs_are_set_up_alike(const struct pairing *pairing)
{
	const struct profile *candidate = pairing->runs[CANDIDATE].profile;

	for (size_t i = 0; i < candidate->modules.count; i++) {
		const struct module *module = &candidate->modules.items[i];
		struct counterpart other = pairing->matching.counterparts[CANDIDATE][i];

		if (module->kind == MODULE_FILE && other.module != NO_INDEX &&
		    !(other.is_same_build && *profile_string(candidate, module->build_id)))
			return false;
	}

	AUTO_JSON json_t *differences = differences_to_json(pairing);

	for (size_t i = 0; i < json_array_size(differences); i++) {
		if (!text_equals(json_get_text(json_array_get(differences, i), "name"),
				 "executions"))
			return false;
	}
	return true;
}
