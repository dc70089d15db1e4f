#include "core/base/name_list.h"

#include <string.h>

#include "core/base/memory.h"

#define DIVIDERS ", \t\r\n\"'"

bool name_list_has(const struct text_list *names, const char *name)
{
	return text_index(name, (const char *const *)names->items, names->count) >= 0;
}

static size_t name_length(const char *text)
{
	size_t length = strcspn(text, DIVIDERS "/");

	while (text[length] == '/') {
		const char *closing = strchr(text + length + 1, '/');

		length = closing ? (size_t)(closing + 1 - text) : length + 1;
		length += strcspn(text + length, DIVIDERS "/");
	}
	return length;
}

void name_list_parse(const char *text, struct text_list *names)
{
	for (text += strspn(text, DIVIDERS); *text; text += strspn(text, DIVIDERS)) {
		size_t length = name_length(text);
		AUTO_FREE char *typed = text_format("%.*s", (int)length, text);
		AUTO_FREE char *name = text_as_seen(typed);

		if (name[0] && !name_list_has(names, name))
			text_list_add(names, name);
		text += length;
	}
}
