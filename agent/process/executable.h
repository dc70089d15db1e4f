/* Why a file cannot be run, in words that say what to do. Errors are ERROR_INVALID. */
#pragma once

#include <stdbool.h>

#include "core/base/error.h"

/* Checks with this process's rights; `account_name` is only for the message. */
struct error *executable_check(const char *path, const char *account_name);

/* The program on a script's #! line, or NULL for any other file. The caller frees it. */
char *executable_interpreter(const char *path);

/* Explains an errno of execve(). */
struct error *executable_error(const char *path, int code);

/* Whether running it changes who we are, which makes the kernel end the sampling. */
bool executable_changes_identity(const char *path);
