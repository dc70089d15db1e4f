/* How results name functions and threads. */
#pragma once

#include "core/query/weighing.h"

/* Sets "function", "function_id", "signature", "module", "file", "line" and "kernel". */
void describe_function(json_t *json, const struct profile *profile, uint32_t function);

/* Sets "file" and "line". */
void describe_place(json_t *json, const struct profile *profile, uint32_t file, uint32_t line);

/* These take a member, as groupings.h has them. Sets "process", "pid" and "execution". */
void describe_process(json_t *json, const struct profile *profile, uint32_t thread);

/* The same with "thread_id", "thread" and "tid". */
void describe_thread(json_t *json, const struct profile *profile, uint32_t thread);

/* Whether the function's name or its module's holds `search`, in any case. */
bool function_fits(const struct profile *profile, uint32_t function, const char *search);

/* The error for an id that is not a function's. */
struct error *function_check(const struct profile *profile, uint32_t function);
