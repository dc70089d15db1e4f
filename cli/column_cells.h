/* The columns of a run with several events, as text. */
#pragma once

#include "cli/flags.h"
#include "core/base/json.h"

struct flag column_cells_flag(const char **value);

/* A result's shown columns, without the one that its self costs are. The caller owns the array. */
json_t *column_cells_beside(const json_t *result);

/* Of a row, a line or an instruction, which may be NULL. The caller frees it. */
char *column_cell_text(const json_t *column, const json_t *holder);

/* Says what the ratios are, what their marks mean, and which columns were left out. */
void column_cells_print_legend(const json_t *result);
