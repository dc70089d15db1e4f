#include "agent/binary/plt.h"

#include "core/base/map.h"

enum {
	USUAL_STUB_BYTES = 16
};

struct slot_names {
	VECTOR(const char *) names;
	struct map by_address;
};

static const char *relocation_name(const struct elf_file *file, const struct symbol_table *table,
				   Elf_Scn *symbols, const GElf_Rela *relocation)
{
	GElf_Shdr header;
	GElf_Sym symbol;

	/* The slot of an indirect function has no symbol, only the address of its resolver. */
	if (GELF_R_SYM(relocation->r_info) == 0) {
		const struct symbol *resolver =
			symbol_table_find(table, (uint64_t)relocation->r_addend);

		return resolver ? resolver->name : NULL;
	}
	if (!gelf_getshdr(symbols, &header) ||
	    !gelf_getsym(elf_getdata(symbols, NULL), (int)GELF_R_SYM(relocation->r_info), &symbol))
		return NULL;
	return elf_strptr(file->elf, header.sh_link, symbol.st_name);
}

static void read_relocations(const struct elf_file *file, const struct symbol_table *table,
			     const char *section_name, struct slot_names *slots)
{
	GElf_Shdr header;
	GElf_Rela relocation;
	Elf_Data *data = elf_getdata(elf_file_section(file, section_name, &header), NULL);

	for (int i = 0; data && gelf_getrela(data, i, &relocation); i++) {
		if (!arch_relocation_fills_call_slot(file->arch,
						     (uint32_t)GELF_R_TYPE(relocation.r_info)))
			continue;

		const char *name = relocation_name(
			file, table, elf_getscn(file->elf, header.sh_link), &relocation);

		if (name && name[0])
			map_put(&slots->by_address, relocation.r_offset,
				(uint32_t)VECTOR_PUSH(&slots->names, name));
	}
}

static char *stub_name(const struct architecture *instructions, const struct code_view *stub,
		       const struct slot_names *slots)
{
	struct instruction instruction;

	for (uint64_t address = stub->address; instructions->decode(stub, address, &instruction);
	     address += instruction.size) {
		uint32_t index = map_get(&slots->by_address, instruction.target_slot);

		if (instruction.flow == FLOW_JUMP && index != NO_INDEX) {
			const char *name = slots->names.items[index];

			return text_format("%.*s@plt", (int)strcspn(name, "@"), name);
		}
	}
	return text_copy("[plt]");
}

/* A static binary's stubs have no stated size, and are as aligned as they are long. */
static uint64_t stated_stub_bytes(const GElf_Shdr *header)
{
	uint64_t size = header->sh_entsize ? header->sh_entsize : header->sh_addralign;

	return size == USUAL_STUB_BYTES / 2 ? size : USUAL_STUB_BYTES;
}

/* AArch64's grow with branch protection, and the first is longer. Each ends in a jump and padding.
 */
static uint64_t measure_stub(const struct architecture *instructions, const struct code_view *code,
			     uint64_t start)
{
	struct instruction instruction;
	uint64_t end = start;
	bool has_jumped = false;

	while (instructions->decode(code, end, &instruction) &&
	       (!has_jumped || instruction.is_padding)) {
		has_jumped |= instruction.flow == FLOW_JUMP;
		end += instruction.size;
	}
	return end - start;
}

static void add_stubs(struct symbol_table *table, const struct elf_file *file,
		      const char *section_name, const struct slot_names *slots)
{
	const struct architecture *instructions = file->arch->instructions;
	GElf_Shdr header;

	if (!elf_file_section(file, section_name, &header))
		return;

	const struct code_view all = elf_file_code(file, header.sh_addr, header.sh_size);

	for (uint64_t offset = 0; offset < all.size;) {
		uint64_t start = all.address + offset;
		uint64_t size = file->arch == &arch_aarch64
					? measure_stub(instructions, &all, start)
					: stated_stub_bytes(&header);

		if (size == 0 || size > all.size - offset)
			return;

		const struct code_view stub = {all.bytes + offset, size, start};

		symbol_table_adopt(table, start, start + size,
				   stub_name(instructions, &stub, slots));
		offset += size;
	}
}

void plt_add_symbols(struct symbol_table *table, const struct elf_file *file)
{
	static const char *const stub_sections[] = {".plt", ".plt.sec", ".plt.got", ".iplt"};
	struct slot_names slots = {0};

	if (!file->arch)
		return;
	read_relocations(file, table, ".rela.plt", &slots);
	read_relocations(file, table, ".rela.dyn", &slots);
	for (size_t i = 0; i < ARRAY_LENGTH(stub_sections); i++)
		add_stubs(table, file, stub_sections[i], &slots);
	symbol_table_sort(table);
	vector_deinit(&slots.names);
	map_deinit(&slots.by_address);
}
