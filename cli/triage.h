/* A report's "triage" as text. */
#pragma once

#include <stdio.h>

#include "core/base/json.h"

/* The verdict, where the time went, and the next command; unless brief, also evidence and advice.
 */
void triage_print(FILE *stream, const json_t *triage, bool is_brief);
