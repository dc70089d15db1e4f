#include "agent/binary/optimisation.h"

#include <dwarf.h>
#include <string.h>

#include "core/base/text.h"

enum {
	ENTRY_LIMIT = 20000,
	NESTING_LIMIT = 32,
	ENOUGH_VARIABLES = 200,
};

/* Even without optimisation, a few arguments are passed by reference and move about. */
#define HOMEBOUND_SHARE 0.85

enum stated_level {
	LEVEL_UNSTATED,
	LEVEL_NONE,
	LEVEL_SOME
};

/* GCC records its flags unless told not to, and clang if told to. The last -O counts. */
static enum stated_level level_of_producer(const char *producer)
{
	const char *last = NULL;

	if (text_starts_with(producer, "Go "))
		return strstr(producer, " -N") ? LEVEL_NONE : LEVEL_SOME;
	for (const char *flag = producer; (flag = strstr(flag, " -O")); flag++)
		last = flag;
	if (last)
		return text_starts_with(last, " -O0") ? LEVEL_NONE : LEVEL_SOME;
	/* What GCC compiles at link time has a level for each function. */
	if (text_starts_with(producer, "GNU GIMPLE") || text_starts_with(producer, "GNU AS"))
		return LEVEL_UNSTATED;
	return text_starts_with(producer, "GNU ") && strstr(producer, " -") ? LEVEL_NONE
									    : LEVEL_UNSTATED;
}

/* Without optimisation, each variable has one place in its function's frame, and never leaves. */
struct census {
	unsigned entries;
	unsigned variables;
	unsigned homebound;
	bool has_call_sites; /* LLVM describes them only when it optimises */
};

static void count_variable(struct census *census, Dwarf_Die *variable)
{
	Dwarf_Attribute attribute;
	Dwarf_Block place;
	bool is_fixed = dwarf_attr(variable, DW_AT_location, &attribute) &&
			dwarf_whatform(&attribute) != DW_FORM_sec_offset &&
			dwarf_formblock(&attribute, &place) == 0 && place.length > 0;
	unsigned operation = is_fixed ? place.data[0] : 0;

	/* Static variables and constants say nothing. */
	if (operation == DW_OP_addr || operation == DW_OP_addrx ||
	    operation == DW_OP_GNU_addr_index || dwarf_hasattr(variable, DW_AT_const_value))
		return;
	census->variables++;
	census->homebound +=
		operation == DW_OP_fbreg || (operation >= DW_OP_breg0 && operation <= DW_OP_breg31);
}

static bool is_settled(const struct census *census)
{
	return census->has_call_sites || census->variables >= ENOUGH_VARIABLES ||
	       census->entries >= ENTRY_LIMIT;
}

static bool has_code(Dwarf_Die *entry)
{
	return dwarf_hasattr(entry, DW_AT_low_pc) || dwarf_hasattr(entry, DW_AT_ranges);
}

static void take_census(struct census *census, Dwarf_Die *parent, bool is_in_function, int nesting)
{
	Dwarf_Die child;

	for (int end = dwarf_child(parent, &child); !end && !is_settled(census);
	     end = dwarf_siblingof(&child, &child)) {
		int tag = dwarf_tag(&child);
		bool is_code = (tag == DW_TAG_subprogram || tag == DW_TAG_lexical_block ||
				tag == DW_TAG_inlined_subroutine) &&
			       has_code(&child);

		census->entries++;
		if (is_in_function && (tag == DW_TAG_variable || tag == DW_TAG_formal_parameter))
			count_variable(census, &child);
		if (is_code && (dwarf_hasattr(&child, DW_AT_call_all_calls) ||
				dwarf_hasattr(&child, DW_AT_GNU_all_call_sites)))
			census->has_call_sites = true;
		if ((is_code || tag == DW_TAG_namespace) && nesting < NESTING_LIMIT)
			take_census(census, &child, is_code, nesting + 1);
	}
}

bool unit_is_unoptimised(Dwarf_Die *unit)
{
	Dwarf_Attribute attribute;
	const char *producer = dwarf_formstring(dwarf_attr(unit, DW_AT_producer, &attribute));
	enum stated_level level = producer ? level_of_producer(producer) : LEVEL_UNSTATED;
	struct census census = {0};

	if (level != LEVEL_UNSTATED)
		return level == LEVEL_NONE;
	if (!producer || !strstr(producer, "clang"))
		return false;
	take_census(&census, unit, false, 0);
	return !census.has_call_sites && census.variables > 0 &&
	       census.homebound >= HOMEBOUND_SHARE * census.variables;
}
