/* Adds a harvest's modules and locations to the profile, with their names, lines and source. */
#pragma once

#include "agent/binary/data_names.h"
#include "agent/binary/debug_search.h"
#include "agent/recorder/harvest.h"
#include "core/profile/batch.h"
#include "core/profile/task_spec.h"

struct naming_sources {
	const struct debug_search *debug_search;
	const char *source_dir;	      /* or NULL */
	int kernel_symbols_fd;	      /* /proc/kallsyms, or -1; the namer takes it over */
	const struct task_spec *task; /* NULL in an import */
};

struct namer;

/* Borrows `profile`, and what `sources` points to. */
struct namer *namer_create(struct profile *profile, const struct naming_sources *sources);
void namer_destroy(struct namer *namer);

/* The harvest's stacks are in the profile already. */
void namer_add(struct namer *namer, const struct harvest *harvest);

/* The row of `label_sets` for a wait, once the harvest with its clue and stack has been added. */
uint32_t namer_label_wait(struct namer *namer, uint32_t clue, uint32_t stack);

/* As data_names_find(), but never NULL, for a module as the harvests count them. */
char *namer_name_data(struct namer *namer, uint32_t module, uint64_t elf_addr,
		      type_is_whole *is_whole);

/* For a sample that namer_add() did not see, so that the code in its stack is kept. */
void namer_count_sample(struct namer *namer, const struct sample *sample);

/* After the last harvest. It may wait some seconds for the perf map of a JVM. */
void namer_finish(struct namer *namer);

/* Before each batch: adds the code that is due, and rows that have got better names since. */
void namer_restate(struct namer *namer, struct batch_encoder *encoder);

/* The name of a sampled binary that was built with the markers of perfboard.h, or NULL. */
const char *namer_marked_binary(const struct namer *namer);

/* An array of what kept it from naming something. It stays the namer's. */
json_t *namer_warnings(const struct namer *namer);
