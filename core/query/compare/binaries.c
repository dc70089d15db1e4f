#include "core/query/compare/binaries.h"

#include <string.h>
#include <sys/param.h>

#include "core/base/memory.h"

/* What two modules must share. The strictest is tried first. */
enum likeness {
	SAME_FILE,
	SAME_NAME_AND_BUILD,
	SAME_BUILD,
	SAME_NAME,
	SAME_LIBRARY, /* but for its version */
	LIKENESS_COUNT
};

/* NULL for a module that has nothing of the kind to share. */
static char *likeness_key(const struct profile *profile, const struct module *module,
			  enum likeness likeness)
{
	const char *name = profile_string(profile, module->name);
	const char *build = profile_string(profile, module->build_id);
	const char *suffix = strstr(name, ".so");

	switch (likeness) {
	case SAME_FILE:
		return text_format("%s %s %s", build, name, profile_string(profile, module->path));
	case SAME_NAME_AND_BUILD:
		return text_format("%s %s", build, name);
	case SAME_BUILD:
		return *build ? text_copy(build) : NULL;
	case SAME_NAME:
		return text_copy(name);
	default:
		return suffix ? memory_copy(name, (size_t)(suffix - name)) : NULL;
	}
}

static void pair_alike(const struct profile *own, const struct profile *other,
		       enum likeness likeness, uint32_t *modules)
{
	struct string_pool keys = {0};
	AUTO(map) struct map others = {0};

	for (uint32_t i = 0; i < other->modules.count; i++) {
		AUTO_FREE char *key = likeness_key(other, &other->modules.items[i], likeness);

		if (key)
			map_put(&others, string_pool_intern(&keys, key), i);
	}
	for (uint32_t i = 0; i < own->modules.count; i++) {
		AUTO_FREE char *key = likeness_key(own, &own->modules.items[i], likeness);

		if (key && modules[i] == NO_INDEX)
			modules[i] = map_get(&others, string_pool_intern(&keys, key));
	}
	string_pool_deinit(&keys);
}

static uint32_t *pair_modules(const struct profile *own, const struct profile *other)
{
	uint32_t *modules = NEW_ARRAY(uint32_t, own->modules.count);

	for (size_t i = 0; i < own->modules.count; i++)
		modules[i] = NO_INDEX;
	for (enum likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++)
		pair_alike(own, other, likeness, modules);
	return modules;
}

/* Of the executables without a counterpart, the one that was sampled in most places. */
static uint32_t lone_executable(const struct profile *profile, const uint32_t *counterparts)
{
	AUTO_FREE size_t *places = NEW_ARRAY(size_t, profile->modules.count);
	uint32_t best = NO_INDEX;

	VECTOR_EACH(location, &profile->locations)
		places[location->module]++;
	for (uint32_t i = 0; i < profile->modules.count; i++) {
		const struct module *module = &profile->modules.items[i];

		if (counterparts[i] == NO_INDEX && module->kind == MODULE_FILE && places[i] &&
		    !strstr(profile_string(profile, module->name), ".so") &&
		    (best == NO_INDEX || places[i] > places[best]))
			best = i;
	}
	return best;
}

struct code_evidence {
	bool has_code;
	bool agrees;
	bool conflicts;
};

static uint64_t code_key(uint32_t module, uint64_t address)
{
	return map_pair_key(module, (uint32_t)address);
}

/* For each module, how its kept code compares with its counterpart's at the same addresses. */
static struct code_evidence *compare_code(const struct profile *own, const struct profile *other,
					  const uint32_t *modules)
{
	struct code_evidence *evidence = NEW_ARRAY(struct code_evidence, own->modules.count);
	AUTO_FREE bool *other_has_code = NEW_ARRAY(bool, other->modules.count);
	AUTO(map) struct map ranges = {0};

	for (uint32_t i = 0; i < other->code.count; i++) {
		const struct code_range *range = &other->code.items[i];

		other_has_code[range->module] = true;
		map_put(&ranges, code_key(range->module, range->address), i);
	}
	VECTOR_EACH(range, &own->code) {
		uint32_t module = modules[range->module];
		uint32_t twin = map_get(&ranges, code_key(module, range->address));

		evidence[range->module].has_code = module != NO_INDEX && other_has_code[module];
		if (twin == NO_INDEX)
			continue;

		const struct blob *bytes = &other->code.items[twin].bytes;
		size_t size = MIN(bytes->size, range->bytes.size);

		if (size == 0 || memcmp(bytes->bytes, range->bytes.bytes, size) == 0)
			evidence[range->module].agrees = true;
		else
			evidence[range->module].conflicts = true;
	}
	return evidence;
}

struct counterpart *binaries_find_counterparts(const struct profile *const profiles[SIDE_COUNT],
					       enum side side)
{
	const struct profile *own = profiles[side];
	const struct profile *other = profiles[other_side(side)];
	AUTO_FREE uint32_t *modules = pair_modules(own, other);
	AUTO_FREE uint32_t *others = pair_modules(other, own);
	uint32_t renamed = lone_executable(own, modules);
	struct counterpart *counterparts = NEW_ARRAY(struct counterpart, own->modules.count);

	if (renamed != NO_INDEX)
		modules[renamed] = lone_executable(other, others);

	AUTO_FREE struct code_evidence *code = compare_code(own, other, modules);

	for (size_t i = 0; i < own->modules.count; i++) {
		const char *build = profile_string(own, own->modules.items[i].build_id);
		bool is_same_code = !code[i].conflicts && (code[i].agrees || !code[i].has_code);

		counterparts[i].module = modules[i];
		counterparts[i].has_other_code = code[i].conflicts;
		counterparts[i].is_same_build =
			modules[i] != NO_INDEX && (*build || is_same_code) &&
			text_equals(
				build,
				profile_string(other, other->modules.items[modules[i]].build_id));
	}
	return counterparts;
}
