/* The files whose code ran, and the rows of the profile for their instructions. */
#pragma once

#include "agent/binary/elf_file.h"
#include "agent/recorder/harvest.h"

struct object {
	char *path;
	struct elf_file *file; /* NULL if it could not be read */
	uint32_t module;       /* of the harvests; NO_INDEX until some of its code has run */
	struct map locations;  /* by address */
};

/* All zeros is an empty set. */
struct object_set {
	VECTOR(struct object *) objects;
	struct string_pool paths;
	struct map latest_by_path;
	uint32_t module_count;

	/* For each location so far, whether its instruction changes memory in place. */
	VECTOR(bool) modifies;

	/* New modules and locations, for the namer. Stack N is location N, without callers. */
	struct harvest harvest;
};

/* Opens a file with this process's rights, unless it is open and unchanged. The set owns it. */
struct object *object_set_open(struct object_set *set, const char *path);

bool object_has_code_at(const struct object *object, uint64_t elf_addr);

/* The row of an instruction. All code without an object, for which pass NULL, shares one. */
uint32_t object_set_locate(struct object_set *set, struct object *object, uint64_t elf_addr);

void object_set_deinit(struct object_set *set);
