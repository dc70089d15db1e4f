#include "agent/import/named_code.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

#include "agent/recorder/harvest.h"
#include "core/base/path.h"

enum {
	NAME_LIMIT_BYTES = 1 << 16
};

char *kernel_module_name(const char *path)
{
	const char *base = path_base(path);
	const char *suffix = strstr(base, ".ko");

	if (text_starts_with(path, "[kernel") || text_starts_with(base, "vmlinux"))
		return text_copy("[kernel]");
	if (!suffix || (suffix[3] && suffix[3] != '.'))
		return NULL;

	char *name = text_format("[%.*s]", (int)(suffix - base), base);

	for (char *dash = name; (dash = strchr(dash, '-'));)
		*dash = '_';
	return name;
}

static uint32_t intern_cut(struct profile *profile, const char *text)
{
	if (!text || strnlen(text, NAME_LIMIT_BYTES + 1) <= NAME_LIMIT_BYTES)
		return profile_intern(profile, text ?: "");

	AUTO_FREE char *cut = text_format("%.*s…", NAME_LIMIT_BYTES, text);

	return profile_intern(profile, cut);
}

static enum module_kind kind_of(const char *path)
{
	if (text_equals(path, "[vdso]"))
		return MODULE_VDSO;
	if (text_starts_with(path, "/tmp/perf-") || text_equals(path, JIT_MODULE_NAME))
		return MODULE_JIT;
	return text_equals(path, UNKNOWN_NAME) || text_equals(path, TRUNCATED_NAME)
		       ? MODULE_SYNTHETIC
		       : MODULE_FILE;
}

uint32_t named_code_module(struct named_code *code, const char *path, const char *build_id)
{
	struct profile *profile = code->frames.profile;
	struct module module = {.path = intern_cut(profile, path),
				.build_id = intern_cut(profile, build_id)};
	uint64_t key = map_pair_key(module.path, module.build_id);
	uint32_t row = map_get(&code->module_by_path, key);

	if (row != NO_INDEX)
		return row;

	AUTO_FREE char *of_kernel = kernel_module_name(path);

	module.name = intern_cut(profile, of_kernel ?: *path ? path_base(path) : UNKNOWN_NAME);
	module.kind = of_kernel ? MODULE_KERNEL : kind_of(path);
	row = (uint32_t)VECTOR_PUSH(&profile->modules, module);
	map_put(&code->module_by_path, key, row);
	return row;
}

struct function named_code_function(struct named_code *code, uint32_t module, const char *name,
				    uint64_t address)
{
	struct profile *profile = code->frames.profile;
	struct function function = {intern_cut(profile, name), .module = module, .file = NO_INDEX};
	const char *module_name = profile_string(profile, profile->modules.items[module].name);

	if (!function.name) {
		AUTO_FREE char *place = text_format("%s+0x%" PRIx64, module_name, address);

		function.name = intern_cut(profile, address ? place : module_name);
		function.flags = FUNCTION_UNNAMED;
	} else if (text_equals(name, TRUNCATED_NAME)) {
		function.flags = FUNCTION_MARKER;
	} else if (strstr(name, "+0x") || text_equals(name, UNKNOWN_NAME)) {
		function.flags = text_starts_with(name, module_name) ? FUNCTION_UNNAMED : 0;
	}
	return function;
}

uint32_t named_code_location(struct named_code *code, uint32_t module, uint32_t frame,
			     uint64_t address)
{
	const uint64_t key[] = {map_pair_key(module, frame), address};
	uint32_t row = string_pool_intern_bytes(&code->location_keys, key, sizeof(key));

	if (row == code->frames.profile->locations.count)
		VECTOR_PUSH(&code->frames.profile->locations,
			    (struct location){module, frame, address, address});
	return row;
}

uint32_t named_code_plain(struct named_code *code, const char *name)
{
	uint32_t module = named_code_module(code, "", NULL);
	uint32_t function =
		frame_table_function(&code->frames, named_code_function(code, module, name, 0));
	uint32_t frame =
		frame_table_frame(&code->frames, (struct frame){function, NO_INDEX, 0, NO_INDEX});

	return named_code_location(code, module, frame, 0);
}

uint32_t named_code_stack(struct named_code *code, uint32_t parent, uint32_t location)
{
	uint32_t stack = map_get(&code->stacks, map_pair_key(parent, location));

	if (stack == NO_INDEX) {
		stack = (uint32_t)VECTOR_PUSH(&code->frames.profile->stacks,
					      (struct stack){location, parent});
		map_put(&code->stacks, map_pair_key(parent, location), stack);
	}
	return stack;
}

void named_code_grade_modules(struct named_code *code)
{
	struct profile *profile = code->frames.profile;

	VECTOR_EACH(frame, &profile->frames) {
		const struct function *function = &profile->functions.items[frame->function];
		struct module *module = &profile->modules.items[function->module];

		if (!(function->flags & FUNCTION_UNNAMED))
			module->names =
				MAX(module->names, frame->line ? NAMES_DEBUG : NAMES_SYMBOLS);
	}
}

void named_code_deinit(struct named_code *code)
{
	frame_table_deinit(&code->frames);
	map_deinit(&code->module_by_path);
	string_pool_deinit(&code->location_keys);
	map_deinit(&code->stacks);
}
