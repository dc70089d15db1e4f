/* The example programs, which are built into Perfboard so that they run wherever it does. */
#pragma once

#include "agent/process/account.h"
#include "core/base/json.h"

/* Writes them and their sources to the account's cache, and fills `result` as NODE_EXAMPLES says.
 */
struct error *examples_unpack(const struct account *account, json_t *result);
