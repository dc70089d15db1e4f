/* Whose code a function is. A cost is shown at the innermost frame of the highest ownership. */
#pragma once

#include "core/profile/profile.h"

enum ownership {
	OWNED_BY_NONE,	  /* a marker */
	OWNED_BY_RUNTIME, /* the kernel, and a language's own library, inlined or not */
	OWNED_BY_OTHERS,  /* any other library or program that the user did not write */
	OWNED_BY_USER,
};

enum ownership function_ownership(const struct profile *profile, uint32_t function);

/* Headers and libraries that come with a compiler, and are built into users' programs. */
bool source_is_toolchain(const char *path);

/* Whether it is glibc or musl, wherever it lies. */
bool module_is_c_library(const struct profile *profile, const struct module *module);
