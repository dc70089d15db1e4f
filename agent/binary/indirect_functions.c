#include "agent/binary/indirect_functions.h"

enum {
	/* A resolver tests a few features. Anything longer is not read. */
	RESOLVER_LIMIT_BYTES = 1024
};

typedef VECTOR(struct symbol) symbol_vector;

static const char *usual_name(const char *name)
{
	static const char *const obsolete[] = {"bcmp", "index", "rindex"};
	static const char *const usual[] = {"memcmp", "strchr", "strrchr"};
	int index = text_index(name, obsolete, ARRAY_LENGTH(obsolete));

	return index < 0 ? name : usual[index];
}

static void add_versions(const struct symbol_table *table, const struct elf_file *file,
			 const struct symbol *resolver, symbol_vector *versions)
{
	struct code_view code =
		elf_file_code(file, resolver->start, resolver->end - resolver->start);
	struct instruction instruction;

	for (uint64_t address = code.address;
	     file->arch->instructions->decode(&code, address, &instruction);
	     address += instruction.size) {
		uint64_t start = file->arch->computed_address(&code, address);
		/* Without a size, it reaches as far as its unwind entry. */
		struct symbol version = {start, start, usual_name(resolver->name),
					 .binding = resolver->binding};

		if (start && elf_file_code(file, start, 1).size && !symbol_table_find(table, start))
			VECTOR_PUSH(versions, version);
	}
}

void indirect_functions_add_symbols(struct symbol_table *table, const struct elf_file *file)
{
	AUTO_VECTOR symbol_vector versions = {0};

	if (!file->arch)
		return;
	VECTOR_EACH(symbol, &table->symbols) {
		if (symbol->is_resolver && symbol->end - symbol->start <= RESOLVER_LIMIT_BYTES)
			add_versions(table, file, symbol, &versions);
	}
	VECTOR_EACH(version, &versions)
		VECTOR_PUSH(&table->symbols, *version);
	if (versions.count)
		symbol_table_sort(table);
}
