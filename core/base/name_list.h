/* Lists of names as people type them: "cycles, page-faults". */
#pragma once

#include "core/base/text.h"

/*
 * Appends the names that the list lacks. Commas and white space divide them, except between a pair
 * of slashes, as in "cpu/event=0x24,umask=0xe1/". Quotes around a name are dropped.
 */
void name_list_parse(const char *text, struct text_list *names);

bool name_list_has(const struct text_list *names, const char *name);
