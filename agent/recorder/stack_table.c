#include "agent/recorder/stack_table.h"

#include <fcntl.h>

#include "agent/runtime/trampoline.h"

static void announce_module(struct stack_table *table, struct binary *binary)
{
	binary->module = table->module_count++;
	VECTOR_PUSH(&table->harvest->modules,
		    (struct new_module){
			    .kind = binary->kind,
			    .path = text_copy(binary->path),
			    .build_id = text_copy(binary->build_id),
			    .root = text_copy(binary->root),
			    .owner = binary->owner,
			    .fd = binary->file ? fcntl(binary->file->fd, F_DUPFD_CLOEXEC, 0) : -1,
		    });
}

uint32_t stack_table_module(struct stack_table *table, struct binary *binary)
{
	if (binary->module == NO_INDEX)
		announce_module(table, binary);
	return binary->module;
}

struct site stack_table_site(const struct stack_table *table, const struct unwind_rule *rule)
{
	return (struct site){
		.rule = rule,
		.quick = quick_rule_from(table->arch, rule),
		.is_guess = rule == &table->frame_pointer_rule,
		.keeps_frame_pointer = unwind_rule_keeps_frame_pointer(table->arch, rule),
	};
}

static struct site find_site(const struct stack_table *table, const struct binary *binary,
			     uint64_t address, enum address_kind kind)
{
	if (!table->needs_rules || binary->kind == MODULE_KERNEL ||
	    binary->kind == MODULE_SYNTHETIC)
		return (struct site){0};
	if (binary->jit && binary->jit->now.runtime == RUNTIME_PYTHON &&
	    (kind == ADDRESS_RETURN || !table->arch->has_link_register))
		return stack_table_site(table, &table->python_rule);

	const struct unwind_rule *rule =
		binary->frame_info && binary->file->arch == table->arch
			? frame_info_find(binary->frame_info, address, kind == ADDRESS_RETURN)
			: NULL;

	return stack_table_site(table, rule ? rule : &table->frame_pointer_rule);
}

void stack_table_init(struct stack_table *table, const struct arch *arch, struct harvest *harvest,
		      bool needs_rules)
{
	*table = (struct stack_table){
		.harvest = harvest,
		.arch = arch,
		.needs_rules = needs_rules,
		.frame_pointer_rule = unwind_rule_frame_pointer(arch),
		.frameless_rule = unwind_rule_plain(&arch_x86_64, arch_x86_64.stack_pointer,
						    sizeof(uint64_t)),
		.python_rule = python_trampoline_rule(arch),
	};
}

uint32_t stack_table_add_location(struct stack_table *table, struct binary *binary,
				  uint64_t address, enum address_kind kind)
{
	struct site site = find_site(table, binary, address, kind);
	uint32_t location = (uint32_t)VECTOR_PUSH(&table->sites, site);
	/* A signal handler returns to the start of a trampoline that never called it. */
	bool was_not_called = kind == ADDRESS_RETURN && site.rule && site.rule->is_signal;
	uint32_t module = stack_table_module(table, binary->shown_as ? binary->shown_as : binary);

	VECTOR_PUSH(&table->harvest->locations,
		    (struct new_location){module, was_not_called ? ADDRESS_EXACT : kind, address,
					  binary->jit});
	map_put(&binary->locations, stack_table_location_key(address, kind), location);
	return location;
}

static uint32_t add_stack(struct stack_table *table, uint32_t parent, uint32_t location)
{
	uint32_t stack = (uint32_t)VECTOR_PUSH(&table->first_children,
					       (struct stack_link){NO_INDEX, NO_INDEX});

	VECTOR_PUSH(&table->harvest->stacks, (struct stack){location, parent});
	if (parent != NO_INDEX && table->first_children.items[parent].stack == NO_INDEX)
		table->first_children.items[parent] = (struct stack_link){location, stack};
	else
		map_put(&table->other_children, map_pair_key(parent, location), stack);
	return stack;
}

static uint32_t intern_stack(struct stack_table *table, uint32_t parent, uint32_t location)
{
	if (parent != NO_INDEX && table->first_children.items[parent].location == location)
		return table->first_children.items[parent].stack;

	uint32_t stack = map_get(&table->other_children, map_pair_key(parent, location));

	return stack != NO_INDEX ? stack : add_stack(table, parent, location);
}

uint32_t stack_table_stack(struct stack_table *table, const struct location_list *locations)
{
	const uint32_t *root = &VECTOR_LAST(locations);
	size_t shared = 0;

	while (shared < table->recent.count && shared < locations->count &&
	       table->recent.items[shared].location == *(root - shared))
		shared++;
	table->recent.count = shared;

	uint32_t stack = shared ? VECTOR_LAST(&table->recent).stack : NO_INDEX;

	for (size_t depth = shared; depth < locations->count; depth++) {
		stack = intern_stack(table, stack, *(root - depth));
		VECTOR_PUSH(&table->recent, (struct stack_link){*(root - depth), stack});
	}
	return stack;
}

void stack_table_deinit(struct stack_table *table)
{
	vector_deinit(&table->sites);
	vector_deinit(&table->recent);
	vector_deinit(&table->first_children);
	map_deinit(&table->other_children);
}
