/* A selection of a run as ordinary SQLite tables, for a user's own queries. See docs/exporting.md.
 */
#pragma once

#include <stdio.h>

#include "core/query/weighing.h"

struct error *plain_tables_write(const struct weighing *weighing, bool has_source, FILE *stream);
