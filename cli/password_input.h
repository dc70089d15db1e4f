/* Reading a new password. The caller frees *out. */
#pragma once

#include "core/base/error.h"

/* The first line of standard input, without its line ending or a byte order mark. */
struct error *password_read_stdin(char **out);

/* Asks twice on the terminal, without echo. */
struct error *password_prompt(char **out);
