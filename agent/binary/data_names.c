#include "agent/binary/data_names.h"

#include <dwarf.h>
#include <inttypes.h>

#include "agent/binary/demangle.h"
#include "agent/binary/dwarf_functions.h"
#include "core/base/buffer.h"

enum {
	/* About a third of a second. Past it, the symbol and an offset have to do. */
	ENTRY_LIMIT = 3000000,
	/* A damaged file may have its types loop. */
	NESTING_LIMIT = 64,
};

/* A place within an object, and the way to that object. */
struct descent {
	Dwarf_Die type;
	uint64_t offset;
	struct buffer path;
};

static bool type_of(Dwarf_Die *entry, Dwarf_Die *out)
{
	Dwarf_Attribute attribute;

	return dwarf_formref_die(dwarf_attr_integrate(entry, DW_AT_type, &attribute), out);
}

/* 0 unless the variable has one fixed address. */
static uint64_t address_of(Dwarf_Die *variable)
{
	Dwarf_Attribute location;
	Dwarf_Attribute indexed;
	Dwarf_Op *operations = NULL;
	Dwarf_Addr address = 0;
	size_t count = 0;

	if (dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &operations,
			      &count) != 0 ||
	    count != 1)
		return 0;
	if (operations->atom == DW_OP_addrx &&
	    dwarf_getlocation_attr(&location, operations, &indexed) == 0)
		dwarf_formaddr(&indexed, &address);
	return operations->atom == DW_OP_addr ? operations->number : address;
}

static void read_variables(struct data_names *names, Dwarf_Die *parent, int nesting)
{
	Dwarf_Die child;
	Dwarf_Die type;

	for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		uint64_t address = tag == DW_TAG_variable ? address_of(&child) : 0;

		names->entries_read++;
		if (address && type_of(&child, &type))
			map_put(&names->type_by_address, address,
				(uint32_t)VECTOR_PUSH(&names->types, type));
		if (nesting < NESTING_LIMIT &&
		    (tag == DW_TAG_namespace || tag == DW_TAG_module || tag == DW_TAG_subprogram ||
		     tag == DW_TAG_lexical_block))
			read_variables(names, &child, nesting + 1);
	}
}

static bool find_type(struct data_names *names, uint64_t address, Dwarf_Die *out)
{
	while (map_get(&names->type_by_address, address) == NO_INDEX) {
		Dwarf_Die unit;

		names->has_read_all = names->has_read_all || names->entries_read > ENTRY_LIMIT ||
				      dwarf_get_units(names->dwarf, names->latest_unit,
						      &names->latest_unit, NULL, NULL, &unit, NULL);
		if (names->has_read_all)
			return false;
		read_variables(names, &unit, 0);
	}
	*out = names->types.items[map_get(&names->type_by_address, address)];
	return true;
}

/* 0 if it is not known. */
static uint64_t size_of(Dwarf_Die *type)
{
	Dwarf_Word size = 0;

	return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

static uint64_t length_of(Dwarf_Die *range)
{
	Dwarf_Attribute attribute;

	if (dwarf_attr(range, DW_AT_count, &attribute))
		return dwarf_attribute_number(&attribute);
	return dwarf_attribute_number(dwarf_attr(range, DW_AT_upper_bound, &attribute)) + 1ULL;
}

static bool enter_element(struct descent *descent)
{
	Dwarf_Die array = descent->type;
	uint64_t stride = size_of(&array);
	Dwarf_Die range;

	if (!type_of(&array, &descent->type))
		return false;
	for (int end = dwarf_child(&array, &range); !end; end = dwarf_siblingof(&range, &range)) {
		uint64_t length = length_of(&range);

		if (!length || stride < length)
			return false;
		stride /= length;
		buffer_format(&descent->path, "[%" PRIu64 "]", descent->offset / stride);
		descent->offset %= stride;
	}
	return true;
}

static bool enter_member(struct descent *descent)
{
	Dwarf_Attribute attribute;
	Dwarf_Die member;
	Dwarf_Die type;
	Dwarf_Die best = {0};
	uint64_t best_start = 0;

	for (int end = dwarf_child(&descent->type, &member); !end;
	     end = dwarf_siblingof(&member, &member)) {
		int tag = dwarf_tag(&member);

		if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
		    !dwarf_attr(&member, DW_AT_data_member_location, &attribute))
			continue;

		uint64_t start = dwarf_attribute_number(&attribute);

		/* An empty base shares its place with what follows it. */
		if (start <= descent->offset && type_of(&member, &type) &&
		    descent->offset - start < size_of(&type)) {
			best = member;
			best_start = start;
		}
	}
	if (!best.addr || !type_of(&best, &descent->type))
		return false;

	const char *name = dwarf_diename(&best);

	/* The one member of std::array. */
	if (name && !text_equals(name, "_M_elems") && !text_equals(name, "__elems_"))
		buffer_format(&descent->path, ".%s", name);
	descent->offset -= best_start;
	return true;
}

static bool step_in(struct descent *descent)
{
	Dwarf_Die outer = descent->type;

	switch (dwarf_tag(&outer)) {
	case DW_TAG_typedef:
	case DW_TAG_const_type:
	case DW_TAG_volatile_type:
	case DW_TAG_atomic_type:
		return type_of(&outer, &descent->type);
	case DW_TAG_array_type:
		return enter_element(descent);
	case DW_TAG_structure_type:
	case DW_TAG_class_type:
		return enter_member(descent);
	default:
		return false;
	}
}

static void descend(struct descent *descent, type_is_whole *is_whole)
{
	for (int depth = 0; depth < NESTING_LIMIT; depth++) {
		const char *name = dwarf_diename(&descent->type);

		if (name && is_whole(name))
			descent->offset = 0;
		if ((name && is_whole(name)) || !step_in(descent))
			return;
	}
}

/* Compilers number the statics of functions: "lock.0". */
static void append_variable(struct buffer *path, const char *symbol)
{
	struct function_name name = function_name_from_symbol(symbol);
	char *dot = strrchr(name.name, '.');

	if (dot && dot > name.name && !dot[1 + strspn(dot + 1, "0123456789")])
		*dot = '\0';
	buffer_append_text(path, name.name);
	function_name_deinit(&name);
}

char *data_names_find(struct data_names *names, uint64_t elf_addr, type_is_whole *is_whole)
{
	const struct symbol *symbol = symbol_table_find(&names->symbols, elf_addr);
	struct descent descent = {0};

	if (!symbol)
		return NULL;
	descent.offset = elf_addr - symbol->start;
	append_variable(&descent.path, symbol->name);
	if (names->dwarf && find_type(names, symbol->start, &descent.type))
		descend(&descent, is_whole);
	if (descent.offset)
		buffer_format(&descent.path, "+0x%" PRIx64, descent.offset);
	return buffer_take(&descent.path);
}

void data_names_deinit(struct data_names *names)
{
	symbol_table_deinit(&names->symbols);
	map_deinit(&names->type_by_address);
	vector_deinit(&names->types);
}
