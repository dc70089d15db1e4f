#include "agent/binary/symbol_table.h"

enum {
	/* Assembly may define a function inside another; the outer one is this near in the table.
	 */
	NESTING_LOOKBACK = 8
};

static bool is_code_section(const struct elf_file *file, size_t index)
{
	GElf_Shdr header;

	return gelf_getshdr(elf_getscn(file->elf, index), &header) &&
	       (header.sh_flags & SHF_EXECINSTR);
}

static bool is_function(const struct elf_file *file, const GElf_Sym *symbol)
{
	int type = GELF_ST_TYPE(symbol->st_info);

	if (symbol->st_shndx == SHN_UNDEF || symbol->st_value == 0)
		return false;
	/* Hand-written assembly often gives its functions no type. */
	if (type == STT_NOTYPE)
		return GELF_ST_BIND(symbol->st_info) != STB_LOCAL &&
		       is_code_section(file, symbol->st_shndx);
	return type == STT_FUNC || type == STT_GNU_IFUNC;
}

static bool is_variable(const GElf_Sym *symbol)
{
	return symbol->st_shndx != SHN_UNDEF && GELF_ST_TYPE(symbol->st_info) == STT_OBJECT;
}

static void add_section(struct symbol_table *table, const struct elf_file *file, Elf_Scn *section,
			const GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	uint32_t unit = 1;
	GElf_Sym symbol;

	for (int i = 0; gelf_getsym(data, i, &symbol); i++) {
		uint8_t binding = GELF_ST_BIND(symbol.st_info);

		unit += GELF_ST_TYPE(symbol.st_info) == STT_FILE;
		if (table->is_of_data ? !is_variable(&symbol) : !is_function(file, &symbol))
			continue;

		const char *name = elf_strptr(file->elf, header->sh_link, symbol.st_name);

		if (name && name[0])
			VECTOR_PUSH(&table->symbols,
				    (struct symbol){
					    .start = symbol.st_value,
					    .end = symbol.st_value + symbol.st_size,
					    .name = name,
					    .unit = binding == STB_LOCAL ? unit : 0,
					    .binding = binding,
					    .is_resolver =
						    GELF_ST_TYPE(symbol.st_info) == STT_GNU_IFUNC,
				    });
	}
}

bool symbol_table_add_elf(struct symbol_table *table, const struct elf_file *file, unsigned type)
{
	size_t count_before = table->symbols.count;
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, &header) && header.sh_type == type)
			add_section(table, file, section, &header);
	}
	return table->symbols.count > count_before;
}

void symbol_table_adopt(struct symbol_table *table, uint64_t start, uint64_t end, char *name)
{
	text_list_adopt(&table->owned_names, name);
	VECTOR_PUSH(
		&table->symbols,
		(struct symbol){.start = start, .end = end, .name = name, .binding = STB_GLOBAL});
}

/* Among aliases, `malloc` comes before `__libc_malloc`, and `free` before `cfree`. */
static int compare_aliases(const struct symbol *left, const struct symbol *right)
{
	int order = COMPARE(right->end > right->start, left->end > left->start);

	if (!order)
		order = COMPARE(strspn(left->name, "_"), strspn(right->name, "_"));
	if (!order)
		order = COMPARE(left->binding == STB_LOCAL, right->binding == STB_LOCAL);
	if (!order)
		order = COMPARE(strcspn(left->name, "@"), strcspn(right->name, "@"));
	return order ? order : strcmp(left->name, right->name);
}

void symbol_table_sort(struct symbol_table *table)
{
	VECTOR_SORT_BY(&table->symbols, start);

	struct symbol *symbols = table->symbols.items;
	size_t kept = 0;

	for (size_t i = 0; i < table->symbols.count; i++) {
		if (kept == 0 || symbols[kept - 1].start != symbols[i].start)
			symbols[kept++] = symbols[i];
		else if (compare_aliases(&symbols[i], &symbols[kept - 1]) < 0)
			symbols[kept - 1] = symbols[i];
	}
	table->symbols.count = kept;
}

const struct symbol *symbol_table_find(const struct symbol_table *table, uint64_t elf_addr)
{
	size_t before = VECTOR_UPPER_BOUND(&table->symbols, start, elf_addr);

	for (size_t back = 1; back <= before && back <= NESTING_LOOKBACK; back++) {
		if (elf_addr < table->symbols.items[before - back].end)
			return &table->symbols.items[before - back];
	}
	return NULL;
}

const struct symbol *symbol_table_preceding(const struct symbol_table *table, uint64_t elf_addr)
{
	size_t before = VECTOR_UPPER_BOUND(&table->symbols, start, elf_addr);

	return before ? &table->symbols.items[before - 1] : NULL;
}

void symbol_table_deinit(struct symbol_table *table)
{
	vector_deinit(&table->symbols);
	text_list_deinit(&table->owned_names);
}
