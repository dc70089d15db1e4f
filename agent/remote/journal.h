/* What an agent tells its operator: one line on standard error for each thing that happens. */
#pragma once

#include "core/base/error.h"

void journal_say(const char *format, ...) PRINTF_LIKE(1, 2);

/* "Lead: message. Remedy." */
void journal_say_error(const struct error *error, const char *lead_format, ...) PRINTF_LIKE(2, 3);
