#include "agent/binary/dwarf_index.h"

#include <dwarf.h>

#include "agent/binary/optimisation.h"
#include "core/base/memory.h"

enum {
	/* Ranges can overlap, as where units share a function; the right one starts this near. */
	OVERLAP_LOOKBACK = 16,
	NESTING_LIMIT = 256,
};

/* A range of addresses, and the index of what it belongs to. */
struct span {
	uint64_t start;
	uint64_t end;
	uint32_t owner;
};

struct span_list {
	struct span *items;
	size_t count;
	size_t capacity;
};

/* A function or an inlined call. What is inlined into it is read when it is first needed. */
struct scope {
	Dwarf_Die entry;
	struct span_list inlined;
	bool is_read;
};

enum unit_depth {
	UNIT_UNREAD,
	UNIT_TOP_LEVEL_READ,
	UNIT_WHOLLY_READ
};

struct unit {
	Dwarf_Die entry; /* of the skeleton, if the rest is in a .dwo file */
	struct span_list functions;
	enum unit_depth depth;
	bool is_unoptimised; /* known once it is read */
};

struct dwarf_index {
	uint64_t lowest_address;
	struct split_gate gate;
	struct span_list unit_spans;
	VECTOR(struct unit) units;
	VECTOR(struct scope) scopes;
	struct dwarf_functions functions;
};

static int compare_spans(const void *left, const void *right)
{
	return COMPARE(((const struct span *)left)->start, ((const struct span *)right)->start);
}

static uint32_t find_owner(const struct span_list *spans, uint64_t address)
{
	size_t before = VECTOR_UPPER_BOUND(spans, start, address);

	for (size_t back = 1; back <= before && back <= OVERLAP_LOOKBACK; back++) {
		if (address < spans->items[before - back].end)
			return spans->items[before - back].owner;
	}
	return NO_INDEX;
}

/* Returns whether the entry has any code. */
static bool add_spans(const struct dwarf_index *index, Dwarf_Die *entry, size_t owner,
		      struct span_list *spans)
{
	size_t count_before = spans->count;
	Dwarf_Addr base = 0;
	Dwarf_Addr start = 0;
	Dwarf_Addr end = 0;

	for (ptrdiff_t next = 0; (next = dwarf_ranges(entry, next, &base, &start, &end)) > 0;) {
		if (start >= index->lowest_address && end > start)
			VECTOR_PUSH(spans, (struct span){start, end, (uint32_t)owner});
	}
	return spans->count > count_before;
}

static void add_scope(struct dwarf_index *index, Dwarf_Die *entry, struct span_list *spans)
{
	if (add_spans(index, entry, index->scopes.count, spans))
		VECTOR_PUSH(&index->scopes, (struct scope){.entry = *entry});
}

struct dwarf_index *dwarf_index_create(Dwarf *dwarf, uint64_t lowest_address,
				       struct split_gate gate)
{
	struct dwarf_index *index = NEW(struct dwarf_index);
	uint8_t type = 0;
	Dwarf_Die entry;

	index->lowest_address = lowest_address;
	index->gate = gate;
	for (Dwarf_CU *unit = NULL;
	     dwarf_get_units(dwarf, unit, &unit, NULL, &type, &entry, NULL) == 0;) {
		if ((type == DW_UT_compile || type == DW_UT_skeleton) &&
		    add_spans(index, &entry, index->units.count, &index->unit_spans))
			VECTOR_PUSH(&index->units, (struct unit){.entry = entry});
	}
	VECTOR_SORT(&index->unit_spans, compare_spans);
	return index;
}

void dwarf_index_destroy(struct dwarf_index *index)
{
	if (!index)
		return;
	VECTOR_EACH(unit, &index->units)
		vector_deinit(&unit->functions);
	VECTOR_EACH(scope, &index->scopes)
		vector_deinit(&scope->inlined);
	vector_deinit(&index->unit_spans);
	vector_deinit(&index->units);
	vector_deinit(&index->scopes);
	dwarf_functions_deinit(&index->functions);
	free(index);
}

const struct dwarf_functions *dwarf_index_functions(const struct dwarf_index *index)
{
	return &index->functions;
}

static bool may_hold_functions(int tag, enum unit_depth depth)
{
	if (tag == DW_TAG_namespace || tag == DW_TAG_module)
		return true;
	return depth == UNIT_WHOLLY_READ &&
	       (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
		tag == DW_TAG_structure_type || tag == DW_TAG_class_type ||
		tag == DW_TAG_union_type);
}

static void collect_functions(struct dwarf_index *index, struct unit *unit, Dwarf_Die *parent,
			      int nesting)
{
	Dwarf_Die child;

	for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_subprogram && !dwarf_hasattr(&child, DW_AT_declaration))
			add_scope(index, &child, &unit->functions);
		if (nesting < NESTING_LIMIT && may_hold_functions(tag, unit->depth))
			collect_functions(index, unit, &child, nesting + 1);
	}
}

/* Most functions stand at the top of a unit. Lambdas and nested functions need the whole walk. */
static uint32_t find_function(struct dwarf_index *index, struct unit *unit, uint64_t address)
{
	uint32_t scope = find_owner(&unit->functions, address);

	while (scope == NO_INDEX && unit->depth != UNIT_WHOLLY_READ) {
		Dwarf_Die split = {0};

		if (index->gate.may_open(index->gate.context, &unit->entry))
			dwarf_cu_info(unit->entry.cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
		if (unit->depth == UNIT_UNREAD)
			unit->is_unoptimised =
				unit_is_unoptimised(split.addr ? &split : &unit->entry);
		unit->depth++;
		unit->functions.count = 0;
		collect_functions(index, unit, split.addr ? &split : &unit->entry, 0);
		VECTOR_SORT(&unit->functions, compare_spans);
		scope = find_owner(&unit->functions, address);
	}
	return scope;
}

static void collect_inlined(struct dwarf_index *index, Dwarf_Die *parent, int nesting,
			    struct span_list *spans)
{
	Dwarf_Die child;

	for (int end = dwarf_child(parent, &child); !end; end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);

		if (tag == DW_TAG_inlined_subroutine)
			add_scope(index, &child, spans);
		else if (tag == DW_TAG_lexical_block && nesting < NESTING_LIMIT)
			collect_inlined(index, &child, nesting + 1, spans);
	}
}

static uint32_t find_inlined(struct dwarf_index *index, uint32_t outer, uint64_t address)
{
	/* A copy, since reading adds scopes and so moves them. */
	struct scope scope = index->scopes.items[outer];

	if (!scope.is_read) {
		collect_inlined(index, &scope.entry, 0, &scope.inlined);
		VECTOR_SORT(&scope.inlined, compare_spans);
		scope.is_read = true;
		index->scopes.items[outer] = scope;
	}
	return find_owner(&scope.inlined, address);
}

static void set_line(struct dwarf_index *index, struct unit *unit, uint64_t address,
		     struct dwarf_frame *frame)
{
	Dwarf_Line *row = dwarf_getsrc_die(&unit->entry, address);
	int line = 0;

	if (!row || dwarf_lineno(row, &line) != 0 || line <= 0)
		return;
	frame->line = (uint32_t)line;
	frame->file = dwarf_functions_add_path(&index->functions, &unit->entry,
					       dwarf_linesrc(row, NULL, NULL));
}

static void set_call_site(struct dwarf_index *index, Dwarf_Die *call, struct dwarf_frame *caller)
{
	Dwarf_Attribute attribute;

	caller->line = dwarf_attribute_number(dwarf_attr(call, DW_AT_call_line, &attribute));
	caller->file = dwarf_functions_add_file(&index->functions,
						dwarf_attr(call, DW_AT_call_file, &attribute));
}

void dwarf_index_lookup(struct dwarf_index *index, uint64_t elf_addr, struct dwarf_frames *frames)
{
	uint32_t unit_index = find_owner(&index->unit_spans, elf_addr);

	frames->count = 0;
	frames->is_unoptimised = false;
	if (unit_index == NO_INDEX)
		return;

	struct unit *unit = &index->units.items[unit_index];

	for (uint32_t scope = find_function(index, unit, elf_addr);
	     scope != NO_INDEX && frames->count < NESTING_LIMIT;
	     scope = find_inlined(index, scope, elf_addr)) {
		Dwarf_Die *entry = &index->scopes.items[scope].entry;

		if (frames->count)
			set_call_site(index, entry, &VECTOR_LAST(frames));
		VECTOR_PUSH(frames,
			    (struct dwarf_frame){
				    .function = dwarf_functions_add(&index->functions, entry),
				    .file = NO_INDEX,
			    });
	}
	frames->is_unoptimised = unit->is_unoptimised;
	if (frames->count == 0)
		VECTOR_PUSH(frames, (struct dwarf_frame){.function = NO_INDEX, .file = NO_INDEX});
	set_line(index, unit, elf_addr, &VECTOR_LAST(frames));
}
