#include "core/disasm/architecture.h"

#include "core/base/text.h"

const char *const syntax_names[SYNTAX_COUNT] = {[SYNTAX_INTEL] = "intel", [SYNTAX_ATT] = "att"};

const struct architecture *architecture_find(const char *name)
{
	static const struct architecture *const known[] = {&architecture_x86_64,
							   &architecture_aarch64};

	for (size_t i = 0; i < ARRAY_LENGTH(known); i++) {
		if (text_equals(name, known[i]->name))
			return known[i];
	}
	return NULL;
}
