/* Finding a source file of one run in the other, though its folder moved or it was renamed. */
#pragma once

#include "core/query/compare/pairing.h"

struct paired_file {
	const struct source_text *source; /* or NULL */
	uint32_t twin;			  /* the other run's file of the same path, or NO_INDEX */
	bool is_taken;
};

struct file_pairs {
	const struct pairing *pairing;
	struct paired_file *files[SIDE_COUNT];
};

struct file_pairs file_pairs_init(const struct pairing *pairing);
void file_pairs_deinit(struct file_pairs *pairs);
DEFINE_AUTO_DEINIT(file_pairs)

/* The other run's version of a file, if there is one that is not taken; else NO_INDEX. */
uint32_t file_pairs_find(const struct file_pairs *pairs, enum side side, uint32_t file);

/* The same by its text alone. */
uint32_t file_pairs_find_by_text(const struct file_pairs *pairs, enum side side, uint32_t file);

/* A file's text as source_text_decode() gives it. NULL for NO_INDEX, or if it was not kept. */
char *file_pairs_text(const struct file_pairs *pairs, enum side side, uint32_t file);
