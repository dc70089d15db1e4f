/* The file format of speedscope. */
#pragma once

#include <stdio.h>

#include "core/query/weighing.h"

/*
 * One profile has all stacks, added up. Unless they would be too large, the busiest threads follow,
 * each with its samples in the order of time. speedscope refuses negative weights, so those are
 * left out.
 */
void speedscope_write(const struct weighing *weighing, const char *name, FILE *stream);
