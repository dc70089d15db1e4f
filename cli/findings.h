/* A report's "findings" as text. The verdict is left to triage.h. */
#pragma once

#include <stdio.h>

#include "core/base/json.h"

/* A line for each; unless brief, also its evidence and what to try. */
void findings_print(FILE *stream, const json_t *findings, bool is_brief);
