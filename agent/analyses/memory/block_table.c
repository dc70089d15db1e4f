#include "agent/analyses/memory/block_table.h"

#include "core/base/memory.h"
#include "core/disasm/skid.h"

enum {
	/* Decoding it would keep the rings waiting. */
	FUNCTION_LIMIT_BYTES = 1 << 20,
	/* A frame pointer that is further from the stack pointer is in use for something else. */
	FRAME_LIMIT_BYTES = 1 << 23,
};

static const uint8_t *skids_of(struct block_table *table, const struct binary *binary,
			       const struct code_view *function)
{
	uint64_t key = map_pair_key(binary->module, (uint32_t)function->address);
	uint32_t index = map_get(&table->skids_by_function, key);

	if (index == NO_INDEX) {
		index = (uint32_t)VECTOR_PUSH(
			&table->skid_tables,
			skid_table_create(binary->file->arch->instructions, function));
		map_put(&table->skids_by_function, key, index);
	}
	return table->skid_tables.items[index];
}

static void add_block(struct block_table *table, struct binary *binary, uint64_t elf_addr)
{
	const struct code_view function = frame_info_function(binary->frame_info, elf_addr);

	if (elf_addr - function.address >= function.size || function.size > FUNCTION_LIMIT_BYTES)
		return;

	struct sampled_block *block = NEW(struct sampled_block);

	block->binary = binary;
	block->number = (uint32_t)VECTOR_PUSH(&table->blocks, block);
	access_block_init(&block->code, binary->file->arch->instructions, &function,
			  skids_of(table, binary, &function), elf_addr);
	VECTOR_EACH(step, &block->code.steps)
		map_put(&table->block_by_step,
			map_pair_key(binary->module, (uint32_t)step->address), block->number);
	map_put(&table->block_by_step, map_pair_key(binary->module, (uint32_t)elf_addr),
		block->number);
}

struct sampled_block *block_table_find(struct block_table *table, struct binary *binary,
				       uint64_t elf_addr, size_t *step)
{
	uint64_t key = map_pair_key(binary->module, (uint32_t)elf_addr);

	if (!binary->file || !binary->file->arch || !binary->frame_info || elf_addr > UINT32_MAX)
		return NULL;
	if (map_get(&table->block_by_step, key) == NO_INDEX)
		add_block(table, binary, elf_addr);

	uint32_t number = map_get(&table->block_by_step, key);
	struct sampled_block *block = number == NO_INDEX ? NULL : table->blocks.items[number];
	size_t reached = block ? VECTOR_UPPER_BOUND(&block->code.steps, address, elf_addr) : 0;

	*step = reached - 1;
	return reached && block->code.steps.items[*step].address == elf_addr ? block : NULL;
}

void block_table_deinit(struct block_table *table)
{
	VECTOR_EACH(block, &table->blocks) {
		access_block_deinit(&(*block)->code);
		free(*block);
	}
	VECTOR_EACH(skids, &table->skid_tables)
		free(*skids);
	vector_deinit(&table->blocks);
	vector_deinit(&table->skid_tables);
	map_deinit(&table->block_by_step);
	map_deinit(&table->skids_by_function);
}

bool step_uses_frame(const struct memory_step *step, const struct arch *arch,
		     const struct registers *registers)
{
	uint64_t frame_bytes =
		registers->values[arch->frame_pointer] - registers->values[arch->stack_pointer];

	return step->address.index == NO_REGISTER &&
	       (step->address.base == (int8_t)arch->stack_pointer ||
		(step->address.base == (int8_t)arch->frame_pointer &&
		 frame_bytes < FRAME_LIMIT_BYTES));
}
