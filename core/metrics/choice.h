/* Categories and metrics by the names and labels that people type. */
#pragma once

#include "core/base/json.h"

/* Adds a member to `chosen` for each metric of the library (see set_file.h) that `words` name. */
struct error *metrics_choose(const json_t *library, const struct text_list *words, json_t *chosen);
