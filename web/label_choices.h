/* The labels by which a task's runs can be narrowed. */
#pragma once

#include "store/catalog_tasks.h"

/* [{"key", "values": [{"value", "runs"}]}], with those of the latest runs first. */
json_t *label_choices_to_json(const struct task *task);
