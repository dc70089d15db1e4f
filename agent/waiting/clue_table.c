#include "agent/waiting/clue_table.h"

#include <asm/unistd.h>
#include <sys/param.h>

#include "agent/waiting/data_region.h"
#include "core/base/memory.h"

enum {
	/* A program may have a lock in each of millions of objects. Later ones share one name. */
	PLACED_CLUE_LIMIT = 50000,
};

struct clue_table {
	struct stack_table *stacks;
	struct string_pool keys;
	struct buffer key;
	struct descriptor_cache descriptors;
	struct region_finder regions;
	struct map site_by_location;
	VECTOR(struct call_site) sites;
	uint32_t execution;
	size_t first_clue; /* of this execution */
};

struct clue_table *clue_table_create(struct stack_table *stacks)
{
	struct clue_table *table = NEW(struct clue_table);

	table->stacks = stacks;
	return table;
}

void clue_table_destroy(struct clue_table *table)
{
	if (!table)
		return;
	string_pool_deinit(&table->keys);
	buffer_deinit(&table->key);
	descriptor_cache_deinit(&table->descriptors);
	region_finder_deinit(&table->regions);
	map_deinit(&table->site_by_location);
	vector_deinit(&table->sites);
	free(table);
}

void clue_table_begin_execution(struct clue_table *table)
{
	table->execution++;
	table->first_clue = table->keys.strings.count;
}

static uint32_t find(struct clue_table *table, const struct clue *clue, const char *path)
{
	buffer_set_size(&table->key, 0);
	buffer_append(&table->key, clue, sizeof(*clue));
	buffer_append_text(&table->key, path ? path : "");
	return string_pool_find(&table->keys, table->key.bytes, table->key.size);
}

static uint32_t intern(struct clue_table *table, struct clue clue, const char *path)
{
	uint32_t index = find(table, &clue, path);

	if (index == NO_INDEX &&
	    table->keys.strings.count - table->first_clue >= PLACED_CLUE_LIMIT) {
		clue = (struct clue){
			.syscall = clue.syscall, .facts = clue.facts, .hint = clue.hint};
		path = NULL;
		index = find(table, &clue, path);
	}
	if (index == NO_INDEX) {
		index = string_pool_intern_bytes(&table->keys, table->key.bytes, table->key.size);
		VECTOR_PUSH(&table->stacks->harvest->clues,
			    (struct new_clue){clue, text_copy(path)});
	}
	return CLUE_FIXED_COUNT + index;
}

static void place_futex(struct clue_table *table, const struct live_process *process,
			const struct system_call *call, struct clue *clue)
{
	if (clue->facts.futex == FUTEX_USE_NONE)
		return;

	struct data_place place = region_finder_find(&table->regions, process, call->arguments[0]);

	clue->futex_addr = call->arguments[0];
	clue->pid = process->pid;
	clue->execution = table->execution;
	clue->futex_value = (uint8_t)MIN((uint32_t)call->arguments[2], CLUE_LARGE_VALUE);
	clue->region = place.region;
	if (place.region == REGION_STATIC) {
		clue->module = stack_table_module(table->stacks, place.binary);
		clue->elf_addr = place.elf_addr;
	}
}

static struct call_site site_of(struct clue_table *table, const struct live_process *process,
				uint64_t pc)
{
	const struct mapping *mapping = address_space_find(&process->space, pc);

	if (!mapping || !mapping->binary->file)
		return table->stacks->arch->call_site(&(struct code_view){0}, pc);

	uint64_t elf_addr = pc - mapping->bias;
	uint32_t location =
		stack_table_location(table->stacks, mapping->binary, elf_addr, ADDRESS_EXACT);
	uint32_t index = map_get(&table->site_by_location, location);

	if (index == NO_INDEX) {
		struct code_view code = elf_file_code_around(mapping->binary->file, elf_addr);

		index = (uint32_t)VECTOR_PUSH(&table->sites,
					      table->stacks->arch->call_site(&code, elf_addr));
		map_put(&table->site_by_location, location, index);
	}
	return table->sites.items[index];
}

uint32_t clue_table_from_switch(struct clue_table *table, const struct live_process *process,
				const struct perf_record *record)
{
	const struct sample_record *sample = &record->sample;
	struct blocked_call blocked = {.owner = {record->pid, record->tid, &table->descriptors}};
	const struct arch *arch = table->stacks->arch;
	struct registers registers = {0};
	struct clue clue = {.syscall = SYSCALL_NONE};

	if (sample->register_abi != PERF_SAMPLE_REGS_ABI_64)
		return intern(table, clue, NULL);
	arch->read_registers(sample->registers, &registers);
	blocked.stack_pointer = registers.values[arch->stack_pointer];
	blocked.stack =
		(struct stack_copy){blocked.stack_pointer, sample->stack.next, sample->stack.left};
	region_finder_add_stack(&table->regions, blocked.owner.pid, blocked.owner.tid,
				blocked.stack.address, blocked.stack.size);

	struct call_site site = site_of(table, process, registers.pc);

	if (!arch->is_in_system_call(&registers, site))
		return intern(table, clue, NULL);
	blocked.call = arch_read_system_call(arch, &registers, site);
	if (blocked.call.number == SYSCALL_UNKNOWN && call_looks_like_futex(&blocked.call))
		blocked.call.number = __NR_futex;
	clue.syscall = blocked.call.number;
	clue.facts = call_facts_gather(&blocked);
	place_futex(table, process, &blocked.call, &clue);

	AUTO_FREE char *path = clue.facts.locks_file
				       ? descriptor_path(record->tid, blocked.call.arguments[0])
				       : NULL;

	return intern(table, clue, path);
}

uint32_t clue_table_from_sighting(struct clue_table *table, const struct live_process *process,
				  const struct sighting *sighting)
{
	const struct blocked_thread *thread = &sighting->thread;
	const struct blocked_call blocked = {
		.owner = {sighting->pid, sighting->tid},
		.stack = {thread->stack_pointer, sighting->stack, sighting->stack_size},
	};
	struct clue clue = {
		.syscall = thread->call.number, .facts = thread->facts, .hint = thread->hint};

	region_finder_add_stack(&table->regions, blocked.owner.pid, blocked.owner.tid,
				blocked.stack.address, blocked.stack.size);
	place_futex(table, process, &thread->call, &clue);
	return intern(table, clue, sighting->locked_path);
}
