#include "core/base/number_list.h"

#include <ctype.h>
#include <string.h>

#include "core/base/buffer.h"

#define SEPARATORS ", \t\r\n"

static bool read_number(const char **text, uint32_t *out)
{
	char *end = NULL;

	if (!isdigit((unsigned char)**text))
		return false;

	unsigned long long number = strtoull(*text, &end, 10);

	*text = end;
	*out = (uint32_t)number;
	return number <= INT32_MAX;
}

bool number_list_parse(const char *text, struct number_list *list)
{
	size_t seen = list->count;

	for (text += strspn(text, SEPARATORS); *text; text += strspn(text, SEPARATORS)) {
		uint32_t first = 0;

		if (!read_number(&text, &first))
			return false;

		uint32_t last = first;

		if (*text == '-') {
			text++;
			if (!read_number(&text, &last) || last < first)
				return false;
		}
		seen += last - first + 1;
		if (seen > NUMBER_LIST_LIMIT)
			return false;
		for (uint32_t number = first; number <= last; number++) {
			if (!number_list_has(list, number))
				VECTOR_PUSH(list, number);
		}
	}
	return true;
}

char *number_list_format(const struct number_list *list)
{
	struct buffer text = {0};

	for (size_t first = 0, last = 0; first < list->count; first = ++last) {
		while (last + 1 < list->count && list->items[last + 1] == list->items[last] + 1)
			last++;
		buffer_format(&text, "%s%u", first ? "," : "", list->items[first]);
		if (last > first)
			buffer_format(&text, "-%u", list->items[last]);
	}
	return buffer_take(&text);
}

bool number_list_has(const struct number_list *list, uint32_t number)
{
	VECTOR_EACH(item, list) {
		if (*item == number)
			return true;
	}
	return false;
}

void number_list_append_ids(const char *text, struct number_list *list)
{
	for (char *end = NULL; text; text = end) {
		uint32_t id = (uint32_t)strtoul(text, &end, 10);

		if (end == text)
			return;
		/* A process outside the reader's namespace reads as 0. */
		if (id)
			VECTOR_PUSH(list, id);
	}
}
