/* Gives the mappings of a perf.data file their binaries, where those are proven to be the same. */
#pragma once

#include "agent/import/binary_finder.h"
#include "agent/import/perf_file.h"
#include "agent/recorder/address_space.h"

/* Set the first four members, which are borrowed but for the time, and leave the rest zero. */
struct recorded_code {
	const struct perf_file *file;
	const struct binary_finder *finder;
	struct binary_set *binaries;
	int64_t written_at; /* the file's time, in Unix seconds */

	int64_t now_ns;			   /* of the latest record that had a time */
	struct address_space kernel_parts; /* modules and generated code */
	struct mapping kernel;
	bool names_kernel;	   /* it is this machine's, and its symbols can be read */
	struct text_list unproven; /* paths whose files were taken by name alone */
};

/* For a process's mapping. */
struct binary *recorded_code_open(struct recorded_code *code, const struct mapping_record *mapping);

void recorded_code_map_kernel(struct recorded_code *code, const struct mapping_record *mapping);

/* NULL outside the kernel. Where it has no names, an address less the bias is an offset. */
const struct mapping *recorded_code_in_kernel(const struct recorded_code *code, uint64_t address);

/* Whether such a mapping's binary gets names. */
bool recorded_code_is_named(const struct recorded_code *code, const char *kernel_part);

/* A descriptor of this machine's kernel symbols if the file is of that very kernel, or -1. */
int recorded_code_open_kernel_symbols(struct recorded_code *code);

void recorded_code_deinit(struct recorded_code *code);
