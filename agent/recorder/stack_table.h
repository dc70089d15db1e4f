/* Interning of locations and stacks. Each location keeps the rule that unwinds from it. */
#pragma once

#include "agent/recorder/binary_set.h"
#include "agent/recorder/harvest.h"
#include "agent/unwind/step.h"

struct site {
	const struct unwind_rule *rule; /* NULL where nothing is unwound */
	struct quick_rule quick;
	bool is_guess; /* there was no call frame information, so a frame pointer is assumed */
	bool keeps_frame_pointer;
};

struct location_list {
	uint32_t *items;
	size_t count;
	size_t capacity;
};

/* A stack, and the location that it adds to its parent. */
struct stack_link {
	uint32_t location;
	uint32_t stack;
};

struct stack_table {
	struct harvest *harvest; /* borrowed; gets each new row */
	const struct arch *arch; /* of the samples */
	bool needs_rules;
	uint32_t module_count;
	VECTOR(struct site) sites; /* by location */
	struct unwind_rule frame_pointer_rule;
	struct unwind_rule frameless_rule; /* for x86-64 */
	struct unwind_rule python_rule;

	/* Most stacks have one child, made right after them, so it is found without a hash lookup.
	 */
	VECTOR(struct stack_link) first_children; /* by stack */
	struct map other_children;		  /* by parent and location */

	/* The stack before, root first. The next one mostly starts the same. */
	VECTOR(struct stack_link) recent;
};

/* The table must not move afterwards. */
void stack_table_init(struct stack_table *table, const struct arch *arch, struct harvest *harvest,
		      bool needs_rules);

/* Borrows the rule. */
struct site stack_table_site(const struct stack_table *table, const struct unwind_rule *rule);

/* The binary's module, as the harvests count them. */
uint32_t stack_table_module(struct stack_table *table, struct binary *binary);

uint32_t stack_table_add_location(struct stack_table *table, struct binary *binary,
				  uint64_t address, enum address_kind kind);

/* Addresses lose their top two bits here, which are equal to the next on any real machine. */
static inline uint64_t stack_table_location_key(uint64_t address, enum address_kind kind)
{
	return address << 2 | kind;
}

static inline uint32_t stack_table_location(struct stack_table *table, struct binary *binary,
					    uint64_t address, enum address_kind kind)
{
	uint32_t location = map_get(&binary->locations, stack_table_location_key(address, kind));

	return location != NO_INDEX ? location
				    : stack_table_add_location(table, binary, address, kind);
}

/* For locations that are listed leaf first. There is at least one. */
uint32_t stack_table_stack(struct stack_table *table, const struct location_list *locations);

void stack_table_deinit(struct stack_table *table);
