#include "core/base/near_names.h"

#include <ctype.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

enum {
	SUGGESTION_LIMIT = 3,
	LONGEST_TYPED = 128,
	SHORTEST_PART = 4
};

struct candidate {
	uint64_t distance;
	const char *name;
};

static int folded(char letter)
{
	return letter == '_' ? '-' : tolower((unsigned char)letter);
}

static size_t least(size_t left, size_t right)
{
	return left < right ? left : right;
}

static size_t edit_distance(const char *typed, const char *name)
{
	size_t length = strlen(typed);
	AUTO_FREE size_t *row = NEW_ARRAY(size_t, length + 1);

	for (size_t i = 0; i <= length; i++)
		row[i] = i;
	for (; *name; name++) {
		size_t diagonal = row[0]++;

		for (size_t i = 1; i <= length; i++) {
			size_t replaced = diagonal + (folded(typed[i - 1]) != folded(*name));

			diagonal = row[i];
			row[i] = least(replaced, least(row[i], row[i - 1]) + 1);
		}
	}
	return row[length];
}

char *near_names_suggest(const char *typed, const struct text_list *known)
{
	AUTO_VECTOR VECTOR(struct candidate) near = {0};
	AUTO(buffer) struct buffer text = {0};
	size_t length = strlen(typed);

	if (length > LONGEST_TYPED)
		return NULL;
	VECTOR_EACH(name, known) {
		size_t distance = edit_distance(typed, *name);

		if (distance <= 1 + length / 4 ||
		    (length >= SHORTEST_PART && strcasestr(*name, typed)))
			VECTOR_PUSH(&near, (struct candidate){distance, *name});
	}
	VECTOR_SORT_BY(&near, distance);
	near.count = least(near.count, SUGGESTION_LIMIT);
	for (size_t i = 0; i < near.count; i++) {
		if (i)
			buffer_append_text(&text, i + 1 < near.count ? ", " : " or ");
		buffer_append_text(&text, near.items[i].name);
	}
	return near.count ? buffer_take(&text) : NULL;
}
