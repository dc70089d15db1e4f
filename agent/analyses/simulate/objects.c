#include "agent/analyses/simulate/objects.h"

#include <fcntl.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/disasm/memory_step.h"

enum {
	LONGEST_INSTRUCTION_BYTES = 15
};

/* A file that was deleted since is still the one that ran. */
static bool is_current(const struct object *object, int fd)
{
	return fd < 0 || !object->file || file_is_same(object->file->fd, fd);
}

struct object *object_set_open(struct object_set *set, const char *path)
{
	uint32_t key = string_pool_intern(&set->paths, path);
	uint32_t latest = map_get(&set->latest_by_path, key);
	AUTO_FD int fd = path[0] == '/' ? file_open_regular(path) : -1;

	if (latest != NO_INDEX && is_current(set->objects.items[latest], fd))
		return set->objects.items[latest];

	struct object *object = NEW(struct object);

	*object = (struct object){text_copy(path), elf_file_open(fd), NO_INDEX};
	map_put(&set->latest_by_path, key, (uint32_t)VECTOR_PUSH(&set->objects, object));
	return object;
}

bool object_has_code_at(const struct object *object, uint64_t elf_addr)
{
	return object->file && elf_file_code(object->file, elf_addr, 1).size;
}

static void add_module(struct object_set *set, struct object *object)
{
	const struct elf_file *file = object->file;

	object->module = set->module_count++;
	VECTOR_PUSH(&set->harvest.modules,
		    (struct new_module){
			    .kind = object->path[0] == '/' ? MODULE_FILE : MODULE_SYNTHETIC,
			    .path = text_copy(object->path),
			    .build_id = file ? text_copy(file->build_id) : NULL,
			    .fd = file ? fcntl(file->fd, F_DUPFD_CLOEXEC, 0) : -1,
		    });
}

static bool modifies_memory(const struct object *object, uint64_t elf_addr)
{
	if (!object->file || object->file->header.e_machine != EM_X86_64)
		return false;

	const struct code_view code =
		elf_file_code(object->file, elf_addr, LONGEST_INSTRUCTION_BYTES);

	struct memory_step step = x86_64_memory_step(&code, elf_addr);

	return step.reads && step.writes;
}

uint32_t object_set_locate(struct object_set *set, struct object *object, uint64_t elf_addr)
{
	if (!object) {
		uint32_t key = string_pool_intern(&set->paths, UNKNOWN_NAME);
		uint32_t known = map_get(&set->latest_by_path, key);

		object = known == NO_INDEX ? object_set_open(set, UNKNOWN_NAME)
					   : set->objects.items[known];
		elf_addr = 0;
	}

	uint32_t row = map_get(&object->locations, elf_addr);

	if (row != NO_INDEX)
		return row;
	if (object->module == NO_INDEX)
		add_module(set, object);
	row = (uint32_t)VECTOR_PUSH(&set->modifies, modifies_memory(object, elf_addr));
	map_put(&object->locations, elf_addr, row);
	VECTOR_PUSH(&set->harvest.locations,
		    (struct new_location){object->module, ADDRESS_EXACT, elf_addr});
	VECTOR_PUSH(&set->harvest.stacks, (struct stack){row, NO_INDEX});
	return row;
}

void object_set_deinit(struct object_set *set)
{
	VECTOR_EACH(object, &set->objects) {
		free((*object)->path);
		elf_file_destroy((*object)->file);
		map_deinit(&(*object)->locations);
		free(*object);
	}
	vector_deinit(&set->objects);
	string_pool_deinit(&set->paths);
	map_deinit(&set->latest_by_path);
	vector_deinit(&set->modifies);
	harvest_deinit(&set->harvest);
}
