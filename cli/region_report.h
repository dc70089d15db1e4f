/* Marked regions as text. */
#pragma once

#include "core/base/json.h"

/*
 * Prints a report's regions: at most `limit` of them unless that is zero, or all that is known of
 * the one that it is filtered to.
 */
void region_report_print(const json_t *report, size_t limit);
