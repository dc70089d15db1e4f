/* From the text of a perf map's entry to the function that people wrote. */
#pragma once

#include "agent/binary/demangle.h"
#include "agent/runtime/runtime.h"

struct jit_name {
	struct function_name function; /* the same for each tier that it was compiled in */
	char *path;		       /* of its source, or NULL */
	unsigned line;		       /* where it is declared, or 0 */
};

struct jit_name jit_name_parse(const char *text, enum runtime runtime);
void jit_name_deinit(struct jit_name *name);
DEFINE_AUTO_DEINIT(jit_name)
