#include "agent/recorder/sampled_code.h"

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

uint32_t sampled_code_add(struct sampled_code *code, const struct symbol *function,
			  uint64_t elf_addr)
{
	uint64_t size = function->end - function->start;
	uint32_t index = map_get(&code->function_by_start, function->start);

	if (!code->file->arch || size == 0 || size > FUNCTION_LIMIT_BYTES)
		return NO_INDEX;
	if (index == NO_INDEX) {
		index = (uint32_t)VECTOR_PUSH(
			&code->functions,
			(struct sampled_function){function->start, (uint32_t)size});
		map_put(&code->function_by_start, function->start, index);
	}
	if (elf_addr - function->start < code->functions.items[index].size)
		map_put(&code->function_by_address, elf_addr, index);
	return index;
}

static struct sampled_function *function_at(struct sampled_code *code, uint64_t elf_addr)
{
	uint32_t index = map_get(&code->function_by_address, elf_addr);

	return index == NO_INDEX ? NULL : &code->functions.items[index];
}

static void decode_function(const struct sampled_code *code, struct sampled_function *function)
{
	AUTO_FREE uint8_t *bytes = elf_file_copy_code(code->file, function->start, function->size);

	if (bytes)
		function->skid_table = skid_table_create(
			code->file->arch->instructions,
			&(struct code_view){bytes, function->size, function->start});
}

uint64_t sampled_code_skid(struct sampled_code *code, uint64_t elf_addr)
{
	struct sampled_function *function = function_at(code, elf_addr);

	if (function && !function->skid_table)
		decode_function(code, function);
	return function && function->skid_table ? function->skid_table[elf_addr - function->start]
						: 0;
}

void sampled_code_keep(struct sampled_code *code, struct sampled_function *function)
{
	uint8_t *bytes = function->is_kept
				 ? NULL
				 : elf_file_copy_code(code->file, function->start, function->size);

	function->is_kept = true;
	if (!bytes)
		return;
	code->kept_bytes += function->size;
	VECTOR_PUSH(&code->profile->code, (struct code_range){code->module,
							      function->start,
							      {(char *)bytes, function->size}});
}

void sampled_code_count(struct sampled_code *code, uint64_t elf_addr)
{
	struct sampled_function *function = function_at(code, elf_addr);

	if (!function)
		return;
	function->samples++;
	if (code->kept_bytes + function->size <= ALLOWANCE_BYTES ||
	    function->size / BYTES_PER_SAMPLE < function->samples)
		sampled_code_keep(code, function);
}

void sampled_code_count_call(struct sampled_code *code, uint64_t elf_addr, uint64_t sample,
			     uint32_t weight)
{
	struct sampled_function *function = function_at(code, elf_addr);

	if (!function || function->last_sample == sample)
		return;
	function->last_sample = sample;
	function->samples_below += weight;
}

void sampled_code_deinit(struct sampled_code *code)
{
	VECTOR_EACH(function, &code->functions)
		free(function->skid_table);
	vector_deinit(&code->functions);
	map_deinit(&code->function_by_start);
	map_deinit(&code->function_by_address);
}
