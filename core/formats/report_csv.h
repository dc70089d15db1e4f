/* A report's rows as CSV: their plain members, and then their columns. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/json.h"

/* `report` is from query_report(). Numbers are in the units of the JSON. */
void report_csv_write(const json_t *report, struct buffer *out);
