/* The problems that a module or a source file can have, with their remedies. */
#pragma once

#include "core/profile/problem.h"
#include "core/profile/profile.h"

/* Says why a module's code has no lines or no names, if so. `aside` tells its share. */
void problem_add_for_module(json_t *problems, const struct profile *profile,
			    const struct module *module, const char *aside);

/* Says what is wrong with a file's text, if anything. `aside` ends the message. */
void problem_add_for_source(json_t *problems, const char *path, enum source_status status,
			    bool is_system, const char *aside);
