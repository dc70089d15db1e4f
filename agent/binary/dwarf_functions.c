#include "agent/binary/dwarf_functions.h"

#include <dwarf.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/path.h"
#include "core/base/text.h"

enum {
	/* References and nesting are followed this far, as a damaged file may have them loop. */
	REFERENCE_LIMIT = 16,
	NESTING_LIMIT = 64,
};

uint32_t dwarf_attribute_number(Dwarf_Attribute *attribute)
{
	Dwarf_Word number = 0;

	return dwarf_formudata(attribute, &number) == 0 ? (uint32_t)number : 0;
}

static const char *text_attribute(Dwarf_Die *entry, unsigned name)
{
	Dwarf_Attribute attribute;

	return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static char *full_path(Dwarf_Die *unit, const char *name)
{
	const char *directory = text_attribute(unit, DW_AT_comp_dir);
	/* libdw has already put a relative compile directory before some names. */
	bool has_directory =
		directory && text_starts_with(name, directory) && name[strlen(directory)] == '/';
	AUTO_FREE char *joined = path_join(has_directory ? NULL : directory, name);
	/* ".." after a symbolic link means something else, as in clang's paths through /lib. */
	char *resolved = joined[0] == '/' && strstr(joined, "/../") ? realpath(joined, NULL) : NULL;

	return resolved ? resolved : path_normalize(joined);
}

uint32_t dwarf_functions_add_path(struct dwarf_functions *set, Dwarf_Die *unit, const char *name)
{
	/* libdw's name for file 0, which DWARF before version 5 does not have. */
	if (!name || text_equals(name, "???"))
		return NO_INDEX;

	uint32_t index = map_get(&set->path_by_name, (uintptr_t)name);

	if (index == NO_INDEX) {
		AUTO_FREE char *path = full_path(unit, name);

		index = string_pool_intern(&set->paths, path);
		map_put(&set->path_by_name, (uintptr_t)name, index);
	}
	return index;
}

uint32_t dwarf_functions_add_file(struct dwarf_functions *set, Dwarf_Attribute *attribute)
{
	Dwarf_Files *files = NULL;
	Dwarf_Die unit;

	/* The number counts in the unit that holds the attribute, which under LTO is another one.
	 */
	if (!attribute || !dwarf_cu_die(attribute->cu, &unit, NULL, NULL, NULL, NULL, NULL, NULL) ||
	    dwarf_getsrcfiles(&unit, &files, NULL) != 0)
		return NO_INDEX;
	return dwarf_functions_add_path(
		set, &unit, dwarf_filesrc(files, dwarf_attribute_number(attribute), NULL, NULL));
}

static bool follow(Dwarf_Die *entry, unsigned reference)
{
	Dwarf_Attribute attribute;
	Dwarf_Die target;

	if (!dwarf_formref_die(dwarf_attr(entry, reference, &attribute), &target))
		return false;
	*entry = target;
	return true;
}

static Dwarf_Die origin_of(Dwarf_Die entry)
{
	for (int i = 0; i < REFERENCE_LIMIT && follow(&entry, DW_AT_abstract_origin); i++)
		continue;
	return entry;
}

/* The entry that stands inside its namespace or class. */
static Dwarf_Die declaration_of(Dwarf_Die entry)
{
	entry = origin_of(entry);
	for (int i = 0; i < REFERENCE_LIMIT && follow(&entry, DW_AT_specification); i++)
		continue;
	return entry;
}

/* Entries do not link to their parents, so a parent is found from above, through these lists. */
static const struct entry_list *children_of(struct dwarf_functions *set, Dwarf_Die *parent)
{
	uint32_t index = map_get(&set->children_by_entry, (uintptr_t)parent->addr);

	if (index == NO_INDEX) {
		struct entry_list children = {0};
		Dwarf_Die child;

		for (int end = dwarf_child(parent, &child); !end;
		     end = dwarf_siblingof(&child, &child))
			VECTOR_PUSH(&children, child);
		index = (uint32_t)VECTOR_PUSH(&set->child_lists, children);
		map_put(&set->children_by_entry, (uintptr_t)parent->addr, index);
	}
	return &set->child_lists.items[index];
}

static bool is_class(Dwarf_Die *entry)
{
	int tag = dwarf_tag(entry);

	return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* A lambda's class has no name. It is numbered among its kind, as the demangler does. */
static void append_unnamed_class(const struct entry_list *siblings, size_t position,
				 struct buffer *out)
{
	unsigned ordinal = 1;

	for (size_t i = 0; i < position; i++)
		ordinal += is_class(&siblings->items[i]) && !dwarf_diename(&siblings->items[i]);
	buffer_format(out, "{lambda#%u}", ordinal);
}

static void append_qualified_name(struct dwarf_functions *set, Dwarf_Die *entry, int depth,
				  struct buffer *out);

/* Adds the name of a scope on the way down to an entry, if that kind of scope is part of names. */
static void append_scope(struct dwarf_functions *set, const struct entry_list *siblings,
			 size_t position, int depth, struct buffer *out)
{
	Dwarf_Die scope = siblings->items[position];
	const char *name = dwarf_diename(&scope);
	int tag = dwarf_tag(&scope);

	if (tag == DW_TAG_subprogram) {
		buffer_set_size(out, 0);
		append_qualified_name(set, &scope, depth + 1, out);
	} else if (tag == DW_TAG_namespace) {
		buffer_append_text(out, name ? name : "(anonymous namespace)");
	} else if (!is_class(&scope)) {
		return;
	} else if (name) {
		buffer_append_text(out, name);
	} else {
		append_unnamed_class(siblings, position, out);
	}
	buffer_append_text(out, "::");
}

static void append_qualified_name(struct dwarf_functions *set, Dwarf_Die *entry, int depth,
				  struct buffer *out)
{
	Dwarf_Die target = declaration_of(*entry);
	const char *name = dwarf_diename(entry);
	Dwarf_Die scope;
	bool has_scope = depth < REFERENCE_LIMIT && dwarf_diecu(&target, &scope, NULL, NULL);

	for (int level = 0; has_scope && level < NESTING_LIMIT; level++) {
		/* A copy, since naming a scope may move the lists. */
		struct entry_list children = *children_of(set, &scope);
		size_t before = VECTOR_UPPER_BOUND(&children, addr, target.addr);

		if (before == 0 || children.items[before - 1].addr == target.addr)
			break;
		append_scope(set, &children, before - 1, depth, out);
		scope = children.items[before - 1];
	}
	buffer_append_text(out, name ? name : "{unnamed}");
}

static bool has_namespaces(Dwarf_Die *entry)
{
	static const int languages[] = {DW_LANG_C89, DW_LANG_C, DW_LANG_C99, DW_LANG_C11,
					DW_LANG_Mips_Assembler};
	Dwarf_Die unit;
	int language = dwarf_diecu(entry, &unit, NULL, NULL) ? dwarf_srclang(&unit) : -1;

	for (size_t i = 0; i < ARRAY_LENGTH(languages); i++) {
		if (language == languages[i])
			return false;
	}
	return true;
}

static void name_function(struct dwarf_functions *set, Dwarf_Die *entry,
			  struct dwarf_function *function)
{
	const char *symbol = text_attribute(entry, DW_AT_linkage_name);
	struct buffer name = {0};

	if (!symbol)
		symbol = text_attribute(entry, DW_AT_MIPS_linkage_name);
	if (symbol && (text_starts_with(symbol, "_Z") || text_starts_with(symbol, "_R"))) {
		function->name = function_name_from_symbol(symbol);
		return;
	}
	/* GCC gives no linkage name to a C++ function that is static, or local to another. */
	function->is_plain_c = !has_namespaces(entry);
	append_qualified_name(set, entry, function->is_plain_c ? REFERENCE_LIMIT : 0, &name);
	function->name.name = buffer_take(&name);
}

uint32_t dwarf_functions_add(struct dwarf_functions *set, Dwarf_Die *entry)
{
	Dwarf_Die origin = origin_of(*entry);
	uint32_t index = map_get(&set->function_by_entry, (uintptr_t)origin.addr);
	struct dwarf_function function = {0};
	Dwarf_Attribute attribute;

	if (index != NO_INDEX)
		return index;
	name_function(set, &origin, &function);
	function.file = dwarf_functions_add_file(
		set, dwarf_attr_integrate(&origin, DW_AT_decl_file, &attribute));
	function.line =
		dwarf_attribute_number(dwarf_attr_integrate(&origin, DW_AT_decl_line, &attribute));
	index = (uint32_t)VECTOR_PUSH(&set->functions, function);
	map_put(&set->function_by_entry, (uintptr_t)origin.addr, index);
	return index;
}

void dwarf_functions_deinit(struct dwarf_functions *set)
{
	VECTOR_EACH(function, &set->functions)
		function_name_deinit(&function->name);
	VECTOR_EACH(children, &set->child_lists)
		vector_deinit(children);
	vector_deinit(&set->functions);
	vector_deinit(&set->child_lists);
	string_pool_deinit(&set->paths);
	map_deinit(&set->function_by_entry);
	map_deinit(&set->path_by_name);
	map_deinit(&set->children_by_entry);
}
