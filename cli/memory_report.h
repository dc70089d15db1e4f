/* Shared cache lines and access patterns, as text. */
#pragma once

#include "core/base/json.h"

/* Of a report's "memory", which may be NULL. */
void memory_report_print(const json_t *memory);
