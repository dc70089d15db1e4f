/*
 * Compilers number lambdas in the order of the source, so adding one renames those after it. The
 * source text that both runs kept tells which is which.
 */
#pragma once

#include "core/query/compare/binaries.h"

/* The baseline's names for the candidate's lambdas, where they differ. All zeros has none. */
struct lambda_renames {
	struct string_pool names; /* each with its scope, as in "main::{lambda#2}" */
	struct map renamed;	  /* from one of those to another */
};

struct lambda_renames lambda_renames_find(const struct profile *const profiles[SIDE_COUNT]);
void lambda_renames_deinit(struct lambda_renames *renames);

/*
 * A name or a signature of the candidate's, with its lambdas numbered as in the baseline. NULL if
 * that changes nothing. The caller frees it.
 */
char *lambda_renames_apply(struct lambda_renames *renames, const char *name);

/* The name without the numbers of its lambdas, or NULL if it has none. The caller frees it. */
char *lambda_numbers_erase(const char *name);
