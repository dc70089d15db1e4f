/* Which of two runs is faster, in a word and in a sentence, and whether that fails a build. */
#pragma once

#include "core/query/compare/fairness.h"

/* Sets a comparison's members from "verdict" to "measure". */
void verdict_set(json_t *json, const struct trial *trial);

/* A comparison's "gate". */
json_t *verdict_gate_to_json(const struct trial *trial, double allowed_percent);
