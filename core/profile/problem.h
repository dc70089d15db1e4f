/* What keeps a result from being whole, each as {"kind", "message", "remedy"} in a JSON array. */
#pragma once

#include "core/base/json.h"

/* As in an error, the message is a sentence without its full stop, and the remedy may be NULL. */
void problem_add(json_t *problems, const char *kind, const char *remedy, const char *format, ...)
	PRINTF_LIKE(4, 5);
