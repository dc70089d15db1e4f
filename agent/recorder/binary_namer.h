/* Gives the addresses of one ELF binary their frames, and keeps their source text and code. */
#pragma once

#include "agent/binary/symbolizer.h"
#include "agent/recorder/code_notes.h"
#include "agent/recorder/harvest.h"
#include "agent/recorder/naming_context.h"

struct binary_namer;

/* A module of the harvests: a binary as the processes of one owner have it. It is borrowed. */
struct module_use {
	uint32_t index;
	struct binary_place place;
};

/* For row `module` of the profile. Takes over `file`. */
struct binary_namer *binary_namer_create(struct naming_context *context, uint32_t module,
					 struct elf_file *file, const struct module_use *use);
void binary_namer_destroy(struct binary_namer *namer);

/* Whether another use would get the very same names from its own `file`, and so can share these. */
bool binary_namer_serves(const struct binary_namer *namer, const struct elf_file *file,
			 const struct module_use *use);

/* Sources are read with the rights of that use. */
struct location binary_namer_locate(struct binary_namer *namer, const struct module_use *use,
				    const struct new_location *location);

/* As data_names_find(). */
char *binary_namer_name_data(struct binary_namer *namer, uint64_t elf_addr,
			     type_is_whole *is_whole);

/* For each sample, numbered from 1. `by_module` has NULL for a module without a namer. */
void binary_namers_count_sample(struct binary_namer *const *by_module,
				const struct profile *profile, uint32_t stack, uint64_t number);

/* Adds the code, lines and labels that the samples so far have earned. */
void binary_namer_describe_code(struct binary_namer *namer, struct run_progress progress);
