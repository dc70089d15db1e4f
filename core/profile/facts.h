/* The facts of a run from elsewhere, made fit for those who read them. See docs/run-file.md. */
#pragma once

#include "core/base/json.h"

/* Any member may be absent, so one of the wrong type is dropped. Unknown facts are left alone. */
void facts_drop_malformed(json_t *facts);

/* The format that a run was imported from, or NULL. */
static inline const char *facts_imported_format(const json_t *facts)
{
	return json_get_text(json_object_get(facts, "recording"), "imported");
}

/* Whether each of its samples is a sum of many, as in folded stacks. */
static inline bool facts_are_summed(const json_t *facts)
{
	return json_get_bool(json_object_get(facts, "recording"), "summed");
}
