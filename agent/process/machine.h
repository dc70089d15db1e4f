#pragma once

#include "core/base/json.h"

/* The `machine` fact of a run; see docs/run-file.md. What cannot be read is null. */
json_t *machine_describe(void);
