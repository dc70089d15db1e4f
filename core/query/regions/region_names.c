#include "core/query/regions/region_names.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"

#define UNMARKED_REMEDY                                                                            \
	"It has no marked regions. Mark some with perfboard.h, and let Perfboard launch the "      \
	"program."

enum {
	LISTED_NAMES = 40
};

static void add_name(region_name_list *names, struct map *known, uint32_t name)
{
	if (name && map_get(known, name) == NO_INDEX)
		map_put(known, name, (uint32_t)VECTOR_PUSH(names, name));
}

region_name_list region_names_of(const struct profile *profile)
{
	AUTO(map) struct map known = {0};
	region_name_list names = {0};

	VECTOR_EACH(row, &profile->regions)
		add_name(&names, &known, row->region);
	/* While a run is recorded, a region's samples may come before its times. */
	VECTOR_EACH(set, &profile->label_sets) {
		if (text_equals(profile_string(profile, set->key), REGION_LABEL))
			add_name(&names, &known, set->value);
	}
	return names;
}

bool region_is_given(const char *text)
{
	return text && *text;
}

/* What is left of a name once it has been shown, copied and pasted. */
static char *plain_name(const char *name)
{
	AUTO_FREE char *valid = text_to_utf8(name, strlen(name));
	AUTO_FREE char *seen = text_as_seen(valid);
	size_t length = strlen(seen);

	if (length >= 2 && strchr("\"'", seen[0]) && seen[length - 1] == seen[0])
		return memory_copy(seen + 1, length - 2);
	return TAKE(seen);
}

/* Zero unless there is exactly one. */
static uint32_t only_like(const struct profile *profile, const region_name_list *names,
			  const char *text, int (*compare)(const char *, const char *))
{
	AUTO_FREE char *wanted = plain_name(text);
	uint32_t found = 0;
	size_t count = 0;

	VECTOR_EACH(name, names) {
		AUTO_FREE char *plain = plain_name(profile_string(profile, *name));

		if (compare(plain, wanted) == 0) {
			found = *name;
			count++;
		}
	}
	return count == 1 ? found : 0;
}

static struct error *unknown_region(const struct profile *profile, const region_name_list *names,
				    const char *text, const char *subject)
{
	struct error *error = error_create(ERROR_NOT_FOUND, UNMARKED_REMEDY,
					   "The %s has no region \"%.200s\"", subject, text);
	AUTO(buffer) struct buffer choices = {0};

	for (size_t i = 0; i < names->count && i < LISTED_NAMES; i++)
		buffer_format(&choices, "%s\"%.200s\"", i ? ", " : "",
			      profile_string(profile, names->items[i]));
	if (names->count > LISTED_NAMES)
		buffer_format(&choices, " and %zu more", names->count - LISTED_NAMES);
	if (names->count)
		error = error_with_remedy(error, "Its regions are %s.", choices.bytes);
	return error_with_field(error, "region");
}

struct error *region_find(const struct profile *profile, const char *text, const char *subject,
			  uint32_t *out)
{
	AUTO_VECTOR region_name_list names = region_names_of(profile);

	*out = 0;
	VECTOR_EACH(name, &names) {
		if (text_equals(profile_string(profile, *name), text))
			*out = *name;
	}
	if (!*out)
		*out = only_like(profile, &names, text, strcmp);
	if (!*out)
		*out = only_like(profile, &names, text, strcasecmp);
	return *out ? NULL : unknown_region(profile, &names, text, subject);
}
