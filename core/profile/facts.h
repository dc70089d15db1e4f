/* The facts of a run from elsewhere, made fit for those who read them. See docs/run-file.md. */
#pragma once

#include "core/base/json.h"

/* Any member may be absent, so one of the wrong type is dropped. Unknown facts are left alone. */
void facts_drop_malformed(json_t *facts);
