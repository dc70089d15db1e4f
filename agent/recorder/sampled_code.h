/* The machine code of a module's sampled functions: it corrects skid, and is kept in the run. */
#pragma once

#include "agent/binary/symbol_table.h"
#include "core/profile/profile.h"

struct sampled_function {
	uint64_t start;
	uint32_t size;
	uint32_t samples;
	bool is_kept;
	uint8_t *skid_table;
};

/* Set the first three members, which are borrowed, and leave the rest zero. */
struct sampled_code {
	const struct elf_file *file;
	struct profile *profile;
	uint32_t module;

	VECTOR(struct sampled_function) functions;
	struct map function_by_start;
	struct map function_by_address;
	size_t kept_bytes;
};

/* Notes an address in `function` where an interrupt landed. */
void sampled_code_add(struct sampled_code *code, const struct symbol *function, uint64_t elf_addr);

/* For such an address: how far back its cost belongs. */
uint64_t sampled_code_skid(struct sampled_code *code, uint64_t elf_addr);

/* Counts a sample there. The function's code enters the profile once it has earned it. */
void sampled_code_count(struct sampled_code *code, uint64_t elf_addr);

void sampled_code_deinit(struct sampled_code *code);
