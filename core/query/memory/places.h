/* Where in the user's own code an access is, and how results name that. */
#pragma once

#include "core/query/weighing.h"

/*
 * The innermost frame of the highest ownership, so the user's line for an access in std::atomic.
 * `location` takes the place of the stack's own.
 */
uint32_t access_own_frame(const struct profile *profile, uint32_t location, uint32_t stack);

/* The function that the stack's thread was started on. */
uint32_t stack_entry_function(const struct profile *profile, uint32_t stack);

/* Sets "function", "function_id", "file" and "line" of that frame; "inner", "module" and
 * "code_address". */
void describe_instruction(json_t *json, const struct profile *profile, uint32_t location,
			  uint32_t stack);

/* [{"function", "function_id", "file", "line"}], innermost first. */
json_t *access_stack_to_json(const struct profile *profile, uint32_t location, uint32_t stack);
