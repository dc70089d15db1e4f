/* What the header of a report says of repeats and work. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

/* Prints nothing for a run of one execution without a work count. */
void repeats_print_header(const json_t *summary, bool is_selection);
