/* The labels by which a task's runs can be narrowed. */
#pragma once

#include "core/base/json.h"

/* [{"key", "values": [{"value", "runs"}]}], from catalog_list_labels() and in its order. */
json_t *label_choices_to_json(const struct text_list *labels);
