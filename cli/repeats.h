/* What the header of a report says of repeats and work. */
#pragma once

#include <jansson.h>

/* Prints nothing for a run of one execution without a work count. */
void repeats_print_header(const json_t *summary);
