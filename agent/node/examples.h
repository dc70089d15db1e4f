/* The example programs, which are built into Perfboard so that they run wherever it does. */
#pragma once

#include "agent/process/account.h"
#include "agent/process/program_dirs.h"
#include "core/base/json.h"

/*
 * Writes them and their sources to the account's cache, and fills `result` as NODE_EXAMPLES says.
 * It refuses if they could not be started from there. `allowed` may be NULL.
 */
struct error *examples_unpack(const struct account *account, const struct program_dirs *allowed,
			      json_t *result);
