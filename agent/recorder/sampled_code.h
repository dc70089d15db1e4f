/*
 * The machine code of a module's sampled functions and their callers. It corrects skid, and is
 * kept in the run as far as it has earned that in samples.
 */
#pragma once

#include "agent/binary/symbol_table.h"
#include "core/profile/profile.h"

struct sampled_function {
	uint64_t start;
	uint32_t size;
	uint32_t samples;	/* in its own code */
	uint32_t samples_below; /* in what it calls; an estimate */
	uint64_t last_sample;	/* that counted as below it, so recursion counts once */
	bool is_kept;
	bool is_described;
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

/* Notes a credited address in `function`. Returns the function's index, or NO_INDEX. */
uint32_t sampled_code_add(struct sampled_code *code, const struct symbol *function,
			  uint64_t elf_addr);

/* For such an address where an interrupt landed: how far back its cost belongs. */
uint64_t sampled_code_skid(struct sampled_code *code, uint64_t elf_addr);

/* Counts a sample there. The function's code enters the profile once it has earned it. */
void sampled_code_count(struct sampled_code *code, uint64_t elf_addr);

/* Counts `weight` samples below a call. `sample` numbers the stack being walked, from 1. */
void sampled_code_count_call(struct sampled_code *code, uint64_t elf_addr, uint64_t sample,
			     uint32_t weight);

/* Puts a function's code in the profile, unless it is there. */
void sampled_code_keep(struct sampled_code *code, struct sampled_function *function);

void sampled_code_deinit(struct sampled_code *code);
