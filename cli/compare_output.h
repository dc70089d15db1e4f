/* A comparison's JSON, printed for people. `files` names the two runs. */
#pragma once

#include "core/base/json.h"

void compare_print_text(const json_t *comparison, const struct text_list *files);
void compare_print_markdown(const json_t *comparison, const struct text_list *files);
