#include "agent/binary/vdso.h"

#include <sys/auxv.h>

enum {
	/* A mark for indirect branches may come before the jump. */
	STUB_INSTRUCTIONS = 2
};

/* Zero unless the function does nothing else. */
static uint64_t jump_target(const struct elf_file *file, const struct symbol *symbol)
{
	struct code_view code = elf_file_code(file, symbol->start, symbol->end - symbol->start);
	uint64_t address = symbol->start;
	struct instruction instruction;

	for (int i = 0; i < STUB_INSTRUCTIONS &&
			file->arch->instructions->decode(&code, address, &instruction);
	     i++) {
		address += instruction.size;
		if (instruction.flow == FLOW_JUMP && address == symbol->end)
			return instruction.target;
	}
	return 0;
}

void vdso_add_symbols(struct symbol_table *table, const struct elf_file *file)
{
	AUTO_VECTOR VECTOR(struct symbol) targets = {0};

	if (!file->arch)
		return;
	VECTOR_EACH(symbol, &table->symbols) {
		struct symbol target = *symbol;

		/* Without a size, it reaches as far as its unwind entry. */
		target.start = jump_target(file, symbol);
		target.end = target.start;
		if (target.start && !symbol_table_find(table, target.start))
			VECTOR_PUSH(&targets, target);
	}
	VECTOR_EACH(target, &targets)
		VECTOR_PUSH(&table->symbols, *target);
	symbol_table_sort(table);
}

struct elf_file *vdso_open_own(void)
{
	const Elf64_Ehdr *image = (const Elf64_Ehdr *)getauxval(AT_SYSINFO_EHDR); // NOLINT

	if (!image)
		return NULL;
	return elf_file_open_bytes(image,
				   image->e_shoff + (size_t)image->e_shnum * image->e_shentsize);
}
