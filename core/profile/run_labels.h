/* A run's labels, such as its commit and branch: a list of KEY=VALUE in which each key is once. */
#pragma once

#include "core/base/json.h"

#define RUN_LABEL_LIMIT 20
#define RUN_LABEL_KEY_LIMIT_CHARACTERS 64
#define RUN_LABEL_VALUE_LIMIT_CHARACTERS 256

/* Adds labels as typed, one a line. A key that is there gets the new value. The field is "label".
 */
struct error *run_labels_add(struct text_list *labels, const char *typed);

/*
 * Makes lines of "a=1,b=2", in place. A comma counts only if KEY= follows it and KEY is no option,
 * so values such as "a, b" and "-O2,-march=native" stay whole.
 */
void run_labels_split_at_commas(char *text);

/* Adds labels from an object, an array of KEY=VALUE, such lines, or null. The field is "labels". */
struct error *run_labels_add_json(struct text_list *labels, const json_t *value);

json_t *run_labels_to_json(const struct text_list *labels);
