#pragma once

#include "core/base/error.h"

/* Tells the operator, on standard error, of a fault of the server's. NULL prints nothing. */
void log_error(const struct error *error);

/* The same for an error that has no caller to go to. It consumes the error. */
void log_and_destroy(struct error *error);
