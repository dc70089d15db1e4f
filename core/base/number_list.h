/* Lists of CPUs or process ids, written as "0-3,8". */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/vector.h"

#define NUMBER_LIST_LIMIT 8192

struct number_list {
	uint32_t *items;
	size_t count;
	size_t capacity;
};

/*
 * Adds the numbers that the list lacks. Commas or white space part them. Returns false for any
 * other text, or for more than NUMBER_LIST_LIMIT numbers.
 */
bool number_list_parse(const char *text, struct number_list *list);

/* Appends ids as the kernel lists them: any number, parted by white space. `text` may be NULL. */
void number_list_append_ids(const char *text, struct number_list *list);

/* As "0-3,8", in the list's order. The caller frees it. */
char *number_list_format(const struct number_list *list);

bool number_list_has(const struct number_list *list, uint32_t number);
