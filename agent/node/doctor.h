/* What this machine and process can measure, and what would mend the rest. */
#pragma once

#include "agent/process/account.h"
#include "core/base/json.h"

/* Fills `result` as NODE_DOCTOR describes. */
void doctor_examine(const struct account *account, json_t *result);
