#include "agent/import/resolver.h"

#include "agent/recorder/binary_namer.h"
#include "core/base/memory.h"
#include "core/profile/facts.h"
#include "core/profile/problem.h"

struct resolved_module {
	struct module_use use;
	const struct elf_file *file; /* its namer's */
	bool has_offsets;	     /* its addresses are places in its file, as no ELF was read */
};

struct resolver {
	struct profile *profile;
	struct naming_context context;
	struct binary_namer **namers; /* by module; NULL for one that stays as it is */
	struct resolved_module *modules;
	struct profile old; /* only its functions, frames and code */
	uint32_t *copies;   /* of the old frames; NO_INDEX until one is needed */
};

static void context_init(struct naming_context *context, struct profile *profile,
			 const char *source_dir)
{
	*context = (struct naming_context){.frames.profile = profile,
					   .sources.source_dir = source_dir,
					   .warnings = json_array()};
	for (uint32_t i = 0; i < profile->files.count; i++)
		map_put(&context->frames.file_by_path, profile->files.items[i].path, i);
	VECTOR_EACH(source, &profile->sources) {
		context->sources.total_bytes += source->text.size;
		map_put(&context->status_by_file, source->file,
			source->status == SOURCE_TEXT_AMBIGUOUS ? SOURCE_TEXT_MISSING
								: source->status);
	}
}

static struct elf_file *find_file(struct resolver *resolver, const struct module *module,
				  const struct binary_finder *finder)
{
	const struct profile *profile = resolver->profile;
	const char *path = profile_string(profile, module->path);
	const char *format = facts_imported_format(profile->facts);

	/* Where another tool has given names, what its addresses mean is not known. */
	if (module->kind != MODULE_FILE || module->names == NAMES_DEBUG ||
	    text_equals(format, "perf script") ||
	    (format && !text_equals(format, "perf.data") && module->names != NAMES_NONE))
		return NULL;
	if (module->build_id)
		return binary_finder_by_id(finder, path, profile_string(profile, module->build_id));

	struct elf_file *file = format && *path ? binary_finder_by_name(finder, path) : NULL;

	if (file)
		problem_add(
			resolver->context.warnings, "no-build-id",
			"Check that it is the build that ran.",
			"The run has no build id for %.200s, so the file of that name was taken "
			"on trust",
			profile_string(profile, module->name));
	return file;
}

static void adopt_file(struct resolver *resolver, uint32_t row, struct elf_file *file)
{
	struct profile *profile = resolver->profile;
	const struct module before = profile->modules.items[row];
	struct resolved_module *module = &resolver->modules[row];

	/* A debug file has no code, but the run has kept what matters of it. */
	VECTOR_EACH(range, &profile->code) {
		if (range->module == row)
			VECTOR_PUSH(&file->lent_code,
				    (struct code_view){(const uint8_t *)range->bytes.bytes,
						       range->bytes.size, range->address});
	}
	*module = (struct resolved_module){
		{row, {profile_string(profile, before.path)}}, file, before.names == NAMES_NONE};
	resolver->namers[row] = binary_namer_create(&resolver->context, row, file, &module->use);
	if (profile->modules.items[row].names > before.names)
		return;
	binary_namer_destroy(TAKE(resolver->namers[row]));
	profile->modules.items[row] = before;
}

static uint32_t copy_frame(struct resolver *resolver, uint32_t old_row)
{
	struct frame frame = resolver->old.frames.items[old_row];

	if (resolver->copies[old_row] != NO_INDEX)
		return resolver->copies[old_row];
	frame.function = frame_table_function(&resolver->context.frames,
					      resolver->old.functions.items[frame.function]);
	if (frame.caller != NO_INDEX)
		frame.caller = copy_frame(resolver, frame.caller);
	resolver->copies[old_row] = frame_table_frame(&resolver->context.frames, frame);
	return resolver->copies[old_row];
}

#define MOVE_TABLE(resolver, table)                                                                \
	do {                                                                                       \
		(resolver)->old.table = (resolver)->profile->table;                                \
		(resolver)->profile->table = (typeof((resolver)->old.table)){0};                   \
	} while (0)

/* The namers add the code of their modules again, with its lines and labels. */
static void clear_tables(struct resolver *resolver)
{
	struct profile *profile = resolver->profile;

	MOVE_TABLE(resolver, functions);
	MOVE_TABLE(resolver, frames);
	MOVE_TABLE(resolver, code);
	MOVE_TABLE(resolver, code_lines);
	MOVE_TABLE(resolver, code_labels);
	resolver->copies = NEW_ARRAY(uint32_t, resolver->old.frames.count);
	memset(resolver->copies, 0xff, resolver->old.frames.count * sizeof(uint32_t));
	VECTOR_EACH(range, &resolver->old.code) {
		if (resolver->namers[range->module])
			continue;
		VECTOR_PUSH(&profile->code, *range);
		range->bytes.bytes = NULL;
	}
	VECTOR_EACH(line, &resolver->old.code_lines) {
		if (!resolver->namers[line->module])
			VECTOR_PUSH(&profile->code_lines,
				    (struct code_line){line->module,
						       copy_frame(resolver, line->frame),
						       line->address});
	}
	VECTOR_EACH(label, &resolver->old.code_labels) {
		if (!resolver->namers[label->module])
			VECTOR_PUSH(&profile->code_labels, *label);
	}
}

static bool is_unnamed(const struct profile *profile, uint32_t frame)
{
	return profile->functions.items[profile->frames.items[frame].function].flags &
	       FUNCTION_UNNAMED;
}

static struct location locate_again(struct resolver *resolver, struct location old)
{
	const struct resolved_module *module = &resolver->modules[old.module];
	struct new_location wanted = {old.module, ADDRESS_EXACT, old.address};

	if (!resolver->namers[old.module]) {
		old.frame = copy_frame(resolver, old.frame);
		return old;
	}
	if (old.flags & LOCATION_HAS_SKID)
		wanted.kind = ADDRESS_SKIDDED;
	else if (old.credited_address != old.address)
		wanted.kind = ADDRESS_RETURN;
	if (module->has_offsets)
		wanted.address += elf_file_offset_to_address(module->file, old.credited_address, 1);

	struct location found =
		binary_namer_locate(resolver->namers[old.module], &module->use, &wanted);

	/* A debug file does not know the stubs of the PLT. */
	if (is_unnamed(resolver->profile, found.frame) && !is_unnamed(&resolver->old, old.frame))
		found.frame = copy_frame(resolver, old.frame);
	return found;
}

static void name_again(struct resolver *resolver)
{
	struct profile *profile = resolver->profile;
	struct run_progress progress = {0, true};

	clear_tables(resolver);
	VECTOR_EACH(location, &profile->locations)
		*location = locate_again(resolver, *location);
	VECTOR_EACH(sample, &profile->samples)
		binary_namers_count_sample(resolver->namers, profile, sample->stack,
					   ++progress.samples);
	for (size_t i = 0; i < profile->modules.count; i++) {
		if (resolver->namers[i])
			binary_namer_describe_code(resolver->namers[i], progress);
	}
}

static void resolver_deinit(struct resolver *resolver)
{
	for (size_t i = 0; i < resolver->profile->modules.count; i++)
		binary_namer_destroy(resolver->namers[i]);
	VECTOR_EACH(range, &resolver->old.code)
		free(range->bytes.bytes);
	vector_deinit(&resolver->old.code);
	vector_deinit(&resolver->old.code_lines);
	vector_deinit(&resolver->old.code_labels);
	vector_deinit(&resolver->old.functions);
	vector_deinit(&resolver->old.frames);
	naming_context_deinit(&resolver->context);
	free(resolver->namers);
	free(resolver->modules);
	free(resolver->copies);
}

void resolve_names(struct profile *profile, const struct binary_finder *finder, json_t *gains,
		   json_t *warnings)
{
	static const char *const names[NAMES_COUNT] = {"none", "exported", "symbols", "debug"};
	struct resolver resolver = {
		profile, .namers = NEW_ARRAY(struct binary_namer *, profile->modules.count),
		.modules = NEW_ARRAY(struct resolved_module, profile->modules.count)};

	context_init(&resolver.context, profile, finder->source_dir);
	resolver.context.debug_search = &finder->search;
	for (uint32_t row = 0; row < profile->modules.count; row++) {
		const struct module *module = &profile->modules.items[row];
		struct elf_file *file = find_file(&resolver, module, finder);

		if (file)
			adopt_file(&resolver, row, file);
		if (resolver.namers[row])
			json_array_append_new(
				gains, json_pack("{so ss}", "module",
						 json_text(profile_string(profile, module->name)),
						 "names", names[module->names]));
	}
	if (json_array_size(gains))
		name_again(&resolver);
	json_array_extend(warnings, resolver.context.warnings);
	resolver_deinit(&resolver);
}

static void find_source(struct naming_context *context, uint32_t file, const struct module *module)
{
	const struct profile *profile = context->frames.profile;

	if (file == NO_INDEX)
		return;

	const char *path = profile_string(profile, profile->files.items[file].path);
	const struct wanted_source request = {
		.path = path,
		.is_hearsay = true,
		.parts_to_match =
			source_parts_to_match(profile_string(profile, module->path), path),
	};

	naming_context_file(context, &request, 0, NULL);
}

void resolve_sources(struct profile *profile, const char *source_dir)
{
	struct naming_context context;

	if (!source_dir)
		return;
	context_init(&context, profile, source_dir);
	VECTOR_EACH(location, &profile->locations) {
		const struct module *module = &profile->modules.items[location->module];

		for (uint32_t row = location->frame; row != NO_INDEX;
		     row = profile->frames.items[row].caller) {
			const struct frame *frame = &profile->frames.items[row];

			find_source(&context, frame->file, module);
			find_source(&context, profile->functions.items[frame->function].file,
				    module);
		}
	}
	naming_context_deinit(&context);
}

size_t profile_count_source_texts(const struct profile *profile)
{
	size_t count = 0;

	VECTOR_EACH(source, &profile->sources)
		count += source->text.size > 0;
	return count;
}
