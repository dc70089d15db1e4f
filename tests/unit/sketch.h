/* Small profiles written as text, and assertions about the JSON that queries give for them. */
#pragma once

#include "core/query/query.h"
#include "tests/unit/unit.h"

/* The weight of each sample, so that a count of samples reads as milliseconds. */
#define SKETCH_PERIOD_NS 1000000

/* A profile with the metric cpu-time, and one execution that exited with status 0. */
struct profile *sketch_create(void);

/*
 * Adds `count` samples, one period apart, to the last execution. The stack is root first:
 * "main > work|work.c|12 + add|sum.h|3", where " > " calls and " + " inlines. A frame is
 * "name|file|line|module", by default in app.c at line 1 in the module "app". The file "-" is
 * none. A name with parameters is a signature, and one with "+0x" is unnamed.
 */
void sketch_add(struct profile *profile, const char *stack, unsigned count);

void sketch_add_metric(struct profile *profile, const char *name, const char *unit, uint32_t base,
		       double scale);

/* Sets a fact from JSON, in which ' stands for ". */
void sketch_set_fact(struct profile *profile, const char *name, const char *json);

/* Sets the text of a file that a stack has named. */
void sketch_set_source(struct profile *profile, const char *path, enum source_status status,
		       const char *text);

/* The first function of that name. */
uint32_t sketch_function(const struct profile *profile, const char *name);

/* Random stacks of a few functions, with recursion and inlining, on a few threads. */
struct profile *sketch_random(uint64_t *seed);

/* The value at a path such as "rows.0.self", which must exist. */
json_t *json_at(const json_t *json, const char *path);

/* `expected` is JSON in which ' stands for ". Members that it leaves out may be anything. */
void assert_json(const json_t *json, const char *path, const char *expected);
void assert_json_contains(const json_t *json, const char *path, const char *part);
