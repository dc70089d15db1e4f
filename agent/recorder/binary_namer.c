#include "agent/recorder/binary_namer.h"

#include <inttypes.h>
#include <sys/stat.h>

#include "core/base/memory.h"
#include "core/base/path.h"

enum {
	/* After a run's first samples, the callers of only one in so many are counted. */
	FIRST_SAMPLES = 256,
	CALLER_STRIDE = 13,
};

struct binary_namer {
	struct naming_context *context;
	struct profile *profile;
	uint32_t module;
	const struct module_use *first_use;
	const struct module_use *use; /* that of the code being named */
	struct timespec built_at;
	uid_t author; /* whom the binary belongs to */
	struct file_owner outside_author;
	struct symbolizer *symbolizer;
	struct dwarf_frames found;

	/* Rows of the profile, by what the symbolizer calls them. */
	struct map file_by_dwarf_path;
	struct map function_by_dwarf_function;
	struct map function_by_start;

	struct sampled_code code;
	struct code_notes notes;
	bool is_describing; /* the code being named may have no samples, so its source is not kept
			     */
};

static uint32_t described_frame_at(void *context, uint64_t elf_addr, const struct symbol *symbol);

/* Takes over `file`. */
static struct symbolizer *open_symbolizer(const struct binary_namer *namer, struct elf_file *file)
{
	struct naming_context *context = namer->context;
	struct binary_place place = namer->use->place;

	if (!context->c_library || place.root || place.owner || !file->build_id ||
	    !text_equals(file->build_id, symbolizer_binary(context->c_library)->build_id))
		return symbolizer_create(file, place, context->debug_search, context->debuginfod,
					 context->warnings);
	elf_file_destroy(file);
	return TAKE(context->c_library);
}

static void act_for(struct binary_namer *namer, const struct module_use *use)
{
	namer->use = use;
	naming_context_act_for(namer->context, use->place.owner);
}

struct binary_namer *binary_namer_create(struct naming_context *context, uint32_t module,
					 struct elf_file *file, const struct module_use *use)
{
	struct binary_namer *namer = NEW(struct binary_namer);
	struct stat status = {0};

	fstat(file->fd, &status);
	*namer = (struct binary_namer){
		.context = context,
		.profile = context->frames.profile,
		.module = module,
		.first_use = use,
		.built_at = status.st_mtim,
		.author = status.st_uid,
	};
	act_for(namer, use);
	namer->symbolizer = open_symbolizer(namer, file);
	namer->code =
		(struct sampled_code){symbolizer_binary(namer->symbolizer), namer->profile, module};

	struct module *row = &namer->profile->modules.items[module];

	if (elf_file_section(namer->code.file, ".note.perfboard", NULL))
		context->marked_path = row->path;
	row->names = symbolizer_names(namer->symbolizer);
	if (namer->code.file->arch)
		row->arch =
			profile_intern(namer->profile, namer->code.file->arch->instructions->name);
	namer->notes = (struct code_notes){&namer->code, namer->symbolizer, described_frame_at,
					   namer, module_is_system(namer->profile, row)};
	return namer;
}

void binary_namer_destroy(struct binary_namer *namer)
{
	if (!namer)
		return;
	code_notes_deinit(&namer->notes);
	sampled_code_deinit(&namer->code);
	map_deinit(&namer->file_by_dwarf_path);
	map_deinit(&namer->function_by_dwarf_function);
	map_deinit(&namer->function_by_start);
	vector_deinit(&namer->found);
	symbolizer_destroy(namer->symbolizer);
	file_owner_deinit(&namer->outside_author);
	free(namer);
}

/* Then it no longer holds the code that ran. */
static bool was_overwritten(const struct binary_namer *namer)
{
	struct stat status;

	return fstat(namer->code.file->fd, &status) != 0 ||
	       status.st_mtim.tv_sec != namer->built_at.tv_sec ||
	       status.st_mtim.tv_nsec != namer->built_at.tv_nsec;
}

bool binary_namer_serves(const struct binary_namer *namer, const struct elf_file *file,
			 const struct module_use *use)
{
	/* One owner has a path twice only if the file has changed. */
	if (use->place.owner == namer->first_use->place.owner || was_overwritten(namer))
		return false;
	naming_context_act_for(namer->context, use->place.owner);
	return symbolizer_serves(namer->symbolizer, file, use->place, namer->context->debug_search);
}

/*
 * Whose rights hold for sources. A build id can be copied, so whoever can write where debug files
 * are looked for could have one name any file for a process of root's: then their own rights hold.
 */
static const struct file_owner *source_reader(struct binary_namer *namer)
{
	uid_t outsider = 0;

	if (namer->use->place.owner || geteuid() != 0)
		return namer->use->place.owner;
	VECTOR_EACH(author, symbolizer_debug_authors(namer->symbolizer)) {
		if (*author != 0 && *author != namer->author && *author != outsider)
			outsider = outsider ? STRANGER_ID : *author;
	}
	if (outsider != namer->outside_author.uid) {
		file_owner_deinit(&namer->outside_author);
		namer->outside_author = file_owner_of_account(outsider);
	}
	return outsider ? &namer->outside_author : NULL;
}

static uint32_t file_of_path(struct binary_namer *namer, const char *path)
{
	if (namer->is_describing)
		return frame_table_file(&namer->context->frames, path);

	const struct binary_place *place = &namer->use->place;
	const struct wanted_source request = {
		.path = path,
		.binary_path = place->path,
		.root = place->root,
		.owner = source_reader(namer),
		.built_at = namer->built_at.tv_sec,
		.parts_to_match = source_parts_to_match(place->path, path),
	};

	return naming_context_file(namer->context, &request, namer->use->index,
				   symbolizer_binary(namer->symbolizer)->build_id);
}

static const struct dwarf_functions *dwarf_functions(struct binary_namer *namer)
{
	return dwarf_index_functions(symbolizer_dwarf(namer->symbolizer));
}

static uint32_t file_row(struct binary_namer *namer, uint32_t dwarf_path)
{
	uint64_t key =
		map_pair_key(dwarf_path, namer->is_describing ? NO_INDEX : namer->use->index);
	uint32_t file = map_get(&namer->file_by_dwarf_path, key);

	if (file != NO_INDEX || dwarf_path == NO_INDEX)
		return file;
	file = file_of_path(namer, string_pool_get(&dwarf_functions(namer)->paths, dwarf_path));
	map_put(&namer->file_by_dwarf_path, key, file);
	return file;
}

static struct function named_function(struct binary_namer *namer, const struct function_name *name)
{
	return (struct function){
		.name = profile_intern(namer->profile, name->name),
		.signature = profile_intern(namer->profile, name->signature),
		.module = namer->module,
		.file = NO_INDEX,
	};
}

static uint32_t function_of_symbol(struct binary_namer *namer, const struct symbol *symbol)
{
	uint32_t row = map_get(&namer->function_by_start, symbol->start);
	struct function_name name = {0};

	if (row != NO_INDEX)
		return row;
	if (symbol->name)
		name = function_name_from_symbol(symbol->name);
	else
		name.name = text_format("%s+0x%" PRIx64, path_base(namer->use->place.path),
					symbol->start);

	struct function function = named_function(namer, &name);
	struct go_line declared = symbolizer_go_line(namer->symbolizer, symbol->start);

	function_name_deinit(&name);
	function.flags = symbol->name ? 0 : FUNCTION_UNNAMED;
	function.unit = symbol->unit;
	if (declared.path) {
		function.file = file_of_path(namer, declared.path);
		function.line = declared.line;
	}
	row = frame_table_function(&namer->context->frames, function);
	map_put(&namer->function_by_start, symbol->start, row);
	return row;
}

/* `symbol` is NULL for an inlined copy. */
static uint32_t function_of_entry(struct binary_namer *namer, uint32_t dwarf_function,
				  const struct symbol *symbol)
{
	const struct dwarf_function *source =
		&dwarf_functions(namer)->functions.items[dwarf_function];
	/* The C library defines __libc_malloc, and its users call that malloc. */
	bool has_public_name = source->is_plain_c && symbol && symbol->name && symbol->unit == 0;
	uint64_t key = map_pair_key(dwarf_function, 2U * namer->is_describing + has_public_name);
	uint32_t row = map_get(&namer->function_by_dwarf_function, key);

	if (row != NO_INDEX)
		return row;

	struct function_name alias = has_public_name ? function_name_from_symbol(symbol->name)
						     : (struct function_name){0};
	bool use_alias = has_public_name && !strchr(alias.name, '.');
	struct function function = named_function(namer, use_alias ? &alias : &source->name);

	function_name_deinit(&alias);
	function.file = file_row(namer, source->file);
	function.line = source->line;
	row = frame_table_function(&namer->context->frames, function);
	map_put(&namer->function_by_dwarf_function, key, row);
	return row;
}

static uint32_t frame_without_dwarf(struct binary_namer *namer, uint64_t elf_addr,
				    const struct symbol *symbol)
{
	struct go_line line = symbolizer_go_line(namer->symbolizer, elf_addr);
	struct frame row = {.function = function_of_symbol(namer, symbol), .caller = NO_INDEX};

	row.file = line.path ? file_of_path(namer, line.path) : NO_INDEX;
	row.line = line.line;
	return frame_table_frame(&namer->context->frames, row);
}

static uint32_t frame_at(struct binary_namer *namer, uint64_t elf_addr, const struct symbol *symbol)
{
	struct dwarf_index *dwarf = symbolizer_dwarf(namer->symbolizer);
	uint32_t frame = NO_INDEX;

	namer->found.count = 0;
	if (dwarf)
		dwarf_index_lookup(dwarf, elf_addr, &namer->found);
	if (namer->found.count == 0)
		return frame_without_dwarf(namer, elf_addr, symbol);
	VECTOR_EACH(found, &namer->found) {
		struct frame row = {.file = file_row(namer, found->file), .line = found->line};

		row.caller = frame;
		row.function = found->function == NO_INDEX
				       ? function_of_symbol(namer, symbol)
				       : function_of_entry(namer, found->function,
							   frame == NO_INDEX ? symbol : NULL);
		frame = frame_table_frame(&namer->context->frames, row);
	}
	return frame;
}

static uint32_t described_frame_at(void *context, uint64_t elf_addr, const struct symbol *symbol)
{
	struct binary_namer *namer = context;

	/* Split debug info is opened as it is needed. */
	act_for(namer, namer->first_use);
	return frame_at(namer, elf_addr, symbol);
}

struct location binary_namer_locate(struct binary_namer *namer, const struct module_use *use,
				    const struct new_location *location)
{
	uint64_t credited = location->address - (location->kind == ADDRESS_RETURN);

	act_for(namer, use);

	struct symbol function = symbolizer_function_at(namer->symbolizer, credited);
	/* Decoding is slow, and without lines only the assembly shows what it finds. */
	bool has_lines = namer->profile->modules.items[namer->module].names == NAMES_DEBUG;

	sampled_code_add(&namer->code, &function, credited);
	if (location->kind == ADDRESS_SKIDDED && has_lines)
		credited -= sampled_code_skid(&namer->code, credited);

	uint32_t frame = frame_at(namer, credited, &function);
	uint32_t flags = namer->found.is_unoptimised ? LOCATION_UNOPTIMISED : 0;

	if (location->kind == ADDRESS_SKIDDED && !has_lines)
		flags |= LOCATION_HAS_SKID;
	return (struct location){
		.module = namer->module,
		.frame = frame,
		.address = location->address,
		.credited_address = credited,
		.flags = flags,
	};
}

char *binary_namer_name_data(struct binary_namer *namer, uint64_t elf_addr, type_is_whole *is_whole)
{
	return data_names_find(symbolizer_data(namer->symbolizer), elf_addr, is_whole);
}

static void count_callers(struct binary_namer *const *by_module, const struct profile *profile,
			  uint32_t leaf, uint64_t number)
{
	for (uint32_t stack = profile->stacks.items[leaf].parent; stack != NO_INDEX;
	     stack = profile->stacks.items[stack].parent) {
		const struct location *call =
			&profile->locations.items[profile->stacks.items[stack].location];

		if (by_module[call->module])
			sampled_code_count_call(&by_module[call->module]->code,
						call->credited_address, number,
						number <= FIRST_SAMPLES ? 1 : CALLER_STRIDE);
	}
}

void binary_namers_count_sample(struct binary_namer *const *by_module,
				const struct profile *profile, uint32_t stack, uint64_t number)
{
	const struct location *leaf =
		&profile->locations.items[profile->stacks.items[stack].location];

	if (by_module[leaf->module])
		sampled_code_count(&by_module[leaf->module]->code, leaf->address);
	if (number <= FIRST_SAMPLES || number % CALLER_STRIDE == 0)
		count_callers(by_module, profile, stack, number);
}

void binary_namer_describe_code(struct binary_namer *namer, struct run_progress progress)
{
	if (was_overwritten(namer))
		return;
	namer->is_describing = true;
	code_notes_update(&namer->notes, progress);
	namer->is_describing = false;
}
