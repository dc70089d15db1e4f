#include "agent/recorder/sampled_code.h"

#include "agent/arch/arch.h"
#include "core/disasm/skid.h"

enum {
	FUNCTION_LIMIT_BYTES = 4 * 1024 * 1024,

	/*
	 * A compiler has thousands of large functions with a sample or two each, whose code would
	 * be most of the run. So past a first allowance, a function's code must be paid for in
	 * samples.
	 */
	ALLOWANCE_BYTES = 512 * 1024,
	BYTES_PER_SAMPLE = 512,
};

static uint32_t add_function(struct sampled_code *code, uint64_t start, uint64_t size)
{
	AUTO_FREE uint8_t *bytes = elf_file_copy_code(code->file, start, size);

	if (!bytes)
		return NO_INDEX;

	uint32_t index = (uint32_t)VECTOR_PUSH(
		&code->functions,
		(struct sampled_function){
			.start = start,
			.size = (uint32_t)size,
			.skid_table = skid_table_create(&(struct code_view){bytes, size, start}),
		});

	map_put(&code->function_by_start, start, index);
	return index;
}

uint64_t sampled_code_skid(struct sampled_code *code, const struct symbol *function,
			   uint64_t elf_addr)
{
	uint64_t size = function->end - function->start;
	uint64_t offset = elf_addr - function->start;
	uint32_t index = map_get(&code->function_by_start, function->start);

	if (code->file->header.e_machine != arch_elf_machine || offset >= size ||
	    size > FUNCTION_LIMIT_BYTES)
		return 0;
	if (index == NO_INDEX)
		index = add_function(code, function->start, size);
	if (index == NO_INDEX || offset >= code->functions.items[index].size)
		return 0;
	map_put(&code->function_by_address, elf_addr, index);
	return code->functions.items[index].skid_table[offset];
}

void sampled_code_count(struct sampled_code *code, uint64_t elf_addr)
{
	uint32_t index = map_get(&code->function_by_address, elf_addr);
	struct sampled_function *function =
		index == NO_INDEX ? NULL : &code->functions.items[index];

	if (!function || function->is_kept)
		return;
	function->samples++;
	function->is_kept = code->kept_bytes + function->size <= ALLOWANCE_BYTES ||
			    function->size / BYTES_PER_SAMPLE < function->samples;

	uint8_t *bytes = function->is_kept
				 ? elf_file_copy_code(code->file, function->start, function->size)
				 : NULL;

	if (!bytes)
		return;
	code->kept_bytes += function->size;
	VECTOR_PUSH(&code->profile->code, (struct code_range){code->module,
							      function->start,
							      {(char *)bytes, function->size}});
}

void sampled_code_deinit(struct sampled_code *code)
{
	VECTOR_EACH(function, &code->functions)
		free(function->skid_table);
	vector_deinit(&code->functions);
	map_deinit(&code->function_by_start);
	map_deinit(&code->function_by_address);
}
