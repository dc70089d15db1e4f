#include "agent/analyses/simulate/process.h"

#include "core/base/memory.h"
#include "core/base/path.h"

/* Valgrind puts a backslash before each space in a word. */
static char *program_name(const char *command)
{
	AUTO(buffer) struct buffer word = {0};

	for (const char *next = command; *next && *next != ' '; next++) {
		next += next[0] == '\\' && next[1];
		buffer_append_byte(&word, *next);
	}
	return text_copy(path_base(buffer_text(&word)));
}

struct simulated_process *simulated_process_create(uint32_t pid, const char *command)
{
	struct simulated_process *process = NEW(struct simulated_process);

	process->pid = pid;
	process->name = command ? program_name(command) : NULL;
	process->dump_fd = -1;
	return process;
}

void simulated_process_destroy(struct simulated_process *process)
{
	free(process->name);
	vector_deinit(&process->mappings);
	map_deinit(&process->thread_rows);
	fd_close(&process->dump_fd);
	free(process);
}

void simulated_process_inherit(struct simulated_process *process,
			       const struct simulated_process *parent)
{
	process->name = text_copy(parent ? parent->name : UNKNOWN_NAME);
	if (!parent)
		return;

	AUTO_VECTOR __typeof__(process->mappings) own = process->mappings;

	process->mappings = (__typeof__(own)){0};
	VECTOR_EACH(mapping, &parent->mappings)
		VECTOR_PUSH(&process->mappings, *mapping);
	VECTOR_EACH(mapping, &own)
		VECTOR_PUSH(&process->mappings, *mapping);
}

/* Valgrind tells no thread's id. Its first has the process's, and the others go by its numbers. */
static uint32_t thread_row(struct simulated_process *process, uint32_t number,
			   struct profile *profile)
{
	uint32_t row = map_get(&process->thread_rows, number);

	if (row != NO_INDEX)
		return row;

	AUTO_FREE char *name = number == 1 ? text_copy(process->name)
					   : text_format("%s thread %u", process->name, number);

	row = (uint32_t)VECTOR_PUSH(&profile->threads,
				    (struct thread){
					    .execution = (uint32_t)profile->executions.count - 1,
					    .pid = process->pid,
					    .tid = number == 1 ? process->pid : 0,
					    .name = profile_intern(profile, name),
					    .process_name = profile_intern(profile, process->name),
				    });
	map_put(&process->thread_rows, number, row);
	return row;
}

static struct object *object_by_path(const struct simulated_process *process, const char *path,
				     struct object_set *objects)
{
	for (size_t i = process->mappings.count; i-- > 0;) {
		if (text_equals(process->mappings.items[i].object->path, path))
			return process->mappings.items[i].object;
	}
	return object_set_open(objects, path);
}

/* Callgrind knows of a file only its .text, which leaves out the PLT for one. */
static uint32_t locate_by_mapping(const struct simulated_process *process, uint64_t runtime_addr,
				  struct object_set *objects)
{
	for (size_t i = process->mappings.count; i-- > 0;) {
		const struct simulated_mapping *mapping = &process->mappings.items[i];

		if (object_has_code_at(mapping->object, runtime_addr - mapping->bias))
			return object_set_locate(objects, mapping->object,
						 runtime_addr - mapping->bias);
	}
	return object_set_locate(objects, NULL, 0);
}

void simulated_process_add_dump(struct simulated_process *process, const struct dump *dump,
				struct tally *tally)
{
	AUTO_VECTOR VECTOR(struct object *) objects = {0};

	VECTOR_EACH(path, &dump->objects.strings)
		VECTOR_PUSH(&objects, object_by_path(process, path->bytes, &tally->objects));
	VECTOR_EACH(row, &dump->rows) {
		uint32_t location =
			row->object < objects.count
				? object_set_locate(&tally->objects, objects.items[row->object],
						    row->address)
				: locate_by_mapping(process, row->address, &tally->objects);

		tally_add(tally, thread_row(process, dump->thread, tally->profile), location,
			  row->costs);
	}
	process->has_ended |= dump->cause == DUMP_AT_EXIT;
}
