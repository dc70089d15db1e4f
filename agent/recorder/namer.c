#include "agent/recorder/namer.h"

#include <inttypes.h>

#include "agent/binary/debuginfod.h"
#include "agent/binary/kernel_symbols.h"
#include "agent/recorder/binary_namer.h"
#include "agent/recorder/jit_namer.h"
#include "agent/recorder/warm_up.h"
#include "agent/waiting/labeller.h"
#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/profile/waiting.h"

/* Owners whose processes would get the same names for a binary share a row, so its costs add up. */
struct harvested_module {
	struct module_use use;
	char *root;
	uint32_t row;
};

struct namer {
	struct profile *profile;
	struct naming_context context;
	struct kernel_symbols *kernel_symbols;
	struct jit_namer *jit;
	struct labeller *labeller;
	VECTOR(struct binary_namer *) binaries; /* by module; NULL where there is no ELF file */
	VECTOR(struct harvested_module *) harvested;
	uint64_t sample_count;
};

static enum map_policy map_policy_of(const struct task_spec *task)
{
	if (!task || task_spec_target(task) != TARGET_LAUNCH)
		return MAPS_ON_REQUEST;
	return task->perf_maps ? MAPS_SWITCHED_ON : MAPS_AS_LAUNCHED;
}

char *namer_name_data(struct namer *namer, uint32_t module, uint64_t elf_addr,
		      type_is_whole *is_whole)
{
	const struct harvested_module *harvested = namer->harvested.items[module];
	struct binary_namer *binary = namer->binaries.items[harvested->row];
	char *name = binary ? binary_namer_name_data(binary, elf_addr, is_whole) : NULL;

	return name ? name
		    : text_format("%s+0x%" PRIx64, path_base(harvested->use.place.path), elf_addr);
}

static char *name_data(void *namer, uint32_t module, uint64_t elf_addr, type_is_whole *is_whole)
{
	return namer_name_data(namer, module, elf_addr, is_whole);
}

struct namer *namer_create(struct profile *profile, const struct naming_sources *sources)
{
	struct namer *namer = NEW(struct namer);

	namer->profile = profile;
	namer->labeller = labeller_create(profile, (struct static_namer){name_data, namer});
	namer->kernel_symbols = kernel_symbols_create(sources->kernel_symbols_fd);
	namer->context = (struct naming_context){
		.frames.profile = profile,
		.sources.source_dir = sources->source_dir,
		.debug_search = sources->debug_search,
		.is_launch = sources->task && task_spec_target(sources->task) == TARGET_LAUNCH,
		.warnings = json_array(),
	};
	if (sources->task && sources->task->debuginfod)
		namer->context.debuginfod =
			debuginfod_create(&namer->context.rights, namer->context.warnings);
	namer->jit = jit_namer_create(&namer->context, map_policy_of(sources->task));
	/* A running target fills the rings meanwhile, so its recording cannot wait. */
	if (namer->context.is_launch)
		warm_up_naming(&namer->context, namer->kernel_symbols);
	return namer;
}

void namer_destroy(struct namer *namer)
{
	if (!namer)
		return;
	VECTOR_EACH(binary, &namer->binaries)
		binary_namer_destroy(*binary);
	vector_deinit(&namer->binaries);
	VECTOR_EACH(module, &namer->harvested) {
		free((*module)->root);
		free(*module);
	}
	vector_deinit(&namer->harvested);
	kernel_symbols_destroy(namer->kernel_symbols);
	labeller_destroy(namer->labeller);
	jit_namer_destroy(namer->jit);
	naming_context_deinit(&namer->context);
	free(namer);
}

const char *namer_marked_binary(const struct namer *namer)
{
	uint32_t path = namer->context.marked_path;

	return path ? path_base(profile_string(namer->profile, path)) : NULL;
}

json_t *namer_warnings(const struct namer *namer)
{
	return namer->context.warnings;
}

static enum module_names kernel_names(struct namer *namer)
{
	return kernel_symbols_are_visible(namer->kernel_symbols) ? NAMES_SYMBOLS : NAMES_NONE;
}

/* Returns NO_INDEX if the module needs a row of its own. `file` may be NULL. */
static uint32_t find_shared_row(const struct namer *namer, const struct module *wanted,
				const struct elf_file *file, const struct module_use *use)
{
	for (uint32_t row = 0; row < namer->binaries.count; row++) {
		const struct module *module = &namer->profile->modules.items[row];
		const struct binary_namer *binary = namer->binaries.items[row];

		if (module->kind != MODULE_FILE || module->path != wanted->path ||
		    module->build_id != wanted->build_id)
			continue;
		if (binary && file ? binary_namer_serves(binary, file, use)
				   : !binary && !file && wanted->build_id)
			return row;
	}
	return NO_INDEX;
}

static void add_module(struct namer *namer, const struct new_module *description)
{
	struct profile *profile = namer->profile;
	struct module module = {
		.name = profile_intern(profile, path_base(description->path)),
		.path = profile_intern(profile, description->path),
		.build_id = profile_intern(profile, description->build_id),
		.kind = description->kind,
		.names = description->kind == MODULE_KERNEL ? kernel_names(namer) : NAMES_NONE,
	};
	AUTO(elf_file) struct elf_file *file = elf_file_open(description->fd);
	struct harvested_module *added = NEW(struct harvested_module);

	added->root = text_copy(description->root);
	added->use.index = (uint32_t)VECTOR_PUSH(&namer->harvested, added);
	added->use.place = (struct binary_place){profile_string(profile, module.path), added->root,
						 description->owner};
	added->row = find_shared_row(namer, &module, file, &added->use);
	if (added->row != NO_INDEX)
		return;
	added->row = (uint32_t)VECTOR_PUSH(&profile->modules, module);
	VECTOR_PUSH(&namer->binaries,
		    file ? binary_namer_create(&namer->context, added->row, TAKE(file), &added->use)
			 : NULL);
}

/* Only the offset in its function is kept, so that a run never gives away where the kernel is. */
static struct location locate_in_kernel(struct namer *namer, const struct new_location *location)
{
	uint64_t credited = location->address - (location->kind == ADDRESS_RETURN);
	uint64_t start = credited;
	const char *name = kernel_symbols_find(namer->kernel_symbols, credited, &start);

	return (struct location){
		.module = location->module,
		.frame = naming_context_plain_frame(&namer->context, location->module,
						    name ? name : "[kernel]",
						    name ? 0 : FUNCTION_UNNAMED),
		.address = location->address - start,
		.credited_address = credited - start,
	};
}

static struct location locate_without_file(struct namer *namer, const struct new_location *location)
{
	const struct module *module = &namer->profile->modules.items[location->module];
	const char *module_name = profile_string(namer->profile, module->name);
	AUTO_FREE char *name =
		module->kind == MODULE_FILE || module->kind == MODULE_KERNEL
			? text_format("%s+0x%" PRIx64, module_name, location->address)
			: text_copy(module_name);
	uint32_t flags = text_equals(name, TRUNCATED_NAME) || is_wait_marker(name)
				 ? FUNCTION_MARKER
				 : FUNCTION_UNNAMED;

	return (struct location){
		.module = location->module,
		.frame = naming_context_plain_frame(&namer->context, location->module, name, flags),
		.address = location->address,
		.credited_address = location->address - (location->kind == ADDRESS_RETURN),
		.flags = module->kind == MODULE_FILE && location->kind == ADDRESS_SKIDDED
				 ? LOCATION_HAS_SKID
				 : 0,
	};
}

static struct location locate(struct namer *namer, struct new_location location)
{
	const struct harvested_module *module = namer->harvested.items[location.module];
	struct binary_namer *binary = namer->binaries.items[module->row];

	location.module = module->row;
	if (location.jit)
		return jit_namer_locate(namer->jit, &location);
	if (binary)
		return binary_namer_locate(binary, &module->use, &location);
	/* An import gives offsets for a kernel that it cannot name. */
	if (namer->profile->modules.items[module->row].kind == MODULE_KERNEL &&
	    location.address > UINT32_MAX)
		return locate_in_kernel(namer, &location);
	return locate_without_file(namer, &location);
}

static void describe_code(struct namer *namer, bool is_over)
{
	VECTOR_EACH(binary, &namer->binaries) {
		if (*binary)
			binary_namer_describe_code(
				*binary, (struct run_progress){namer->sample_count, is_over});
	}
	naming_context_act_for(&namer->context, NULL);
}

void namer_count_sample(struct namer *namer, const struct sample *sample)
{
	binary_namers_count_sample(namer->binaries.items, namer->profile, sample->stack,
				   ++namer->sample_count);
}

void namer_add(struct namer *namer, const struct harvest *harvest)
{
	VECTOR_EACH(module, &harvest->modules)
		add_module(namer, module);
	jit_namer_begin_harvest(namer->jit, harvest);
	VECTOR_EACH(location, &harvest->locations)
		VECTOR_PUSH(&namer->profile->locations, locate(namer, *location));
	jit_namer_end_harvest(namer->jit);
	labeller_add_clues(namer->labeller, harvest);
	naming_context_act_for(&namer->context, NULL);
	VECTOR_EACH(sample, &harvest->samples)
		namer_count_sample(namer, sample);
}

uint32_t namer_label_wait(struct namer *namer, uint32_t clue, uint32_t stack)
{
	return labeller_label(namer->labeller, clue, stack);
}

void namer_finish(struct namer *namer)
{
	jit_namer_finish(namer->jit);
	debuginfod_finish(namer->context.debuginfod);
	describe_code(namer, true);
}

void namer_restate(struct namer *namer, struct batch_encoder *encoder)
{
	describe_code(namer, false);
	jit_namer_restate(namer->jit, encoder);
}
