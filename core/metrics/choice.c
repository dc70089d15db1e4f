#include "core/metrics/choice.h"

#include <ctype.h>

#include "core/base/buffer.h"
#include "core/base/near_names.h"

/* Other words that people try for a category. */
static const char *const aliases[][2] = {
	{"caches", "cache"},	{"memory", "cache"},	 {"memorycache", "cache"},
	{"branch", "branches"}, {"topdown", "pipeline"}, {"operatingsystem", "os"},
};

/* Other case, and dashes or underscores, make no other name. The caller frees it. */
static char *folded(const char *word)
{
	char *plain = text_copy(word);
	size_t length = 0;

	for (const char *letter = word; *letter; letter++) {
		if (*letter != '-' && *letter != '_')
			plain[length++] = (char)tolower((unsigned char)*letter);
	}
	plain[length] = '\0';
	return plain;
}

/* The name of the section that a word means, or NULL. */
static const char *find_section(json_t *sections, const char *word)
{
	AUTO_FREE char *wanted = folded(word);
	const char *name;
	json_t *section;

	if (json_object_get(sections, word))
		return word;
	json_object_foreach(sections, name, section) {
		AUTO_FREE char *known = folded(name);

		if (text_equals(known, wanted))
			return name;
	}
	return NULL;
}

static const char *find_category(const json_t *library, const char *word)
{
	const char *category = find_section(json_object_get(library, "category"), word);
	AUTO_FREE char *wanted = folded(word);

	for (size_t i = 0; !category && i < ARRAY_LENGTH(aliases); i++) {
		if (text_equals(wanted, aliases[i][0]))
			category = aliases[i][1];
	}
	return category;
}

/* NULL chooses those of every category. Returns whether there was any. */
static bool choose_category(const json_t *library, const char *category, json_t *chosen)
{
	bool has_any = false;
	const char *name;
	json_t *metric;

	json_object_foreach(json_object_get(library, "metric"), name, metric) {
		if (category && !text_equals(json_get_text(metric, "category"), category))
			continue;
		json_object_set_new(chosen, name, json_true());
		has_any = true;
	}
	return has_any;
}

static struct error *unknown_word(const json_t *library, const char *word)
{
	AUTO(text_list) struct text_list known = {0};
	AUTO(buffer) struct buffer categories = {0};
	AUTO_JSON json_t *unused = json_object();
	const char *event = find_section(json_object_get(library, "event"), word);
	struct error *error = error_create(ERROR_INVALID, NULL,
					   "There is no metric or category \"%.100s\"", word);
	const char *name;
	json_t *section;

	if (event)
		return error_with_remedy(error, "It is an event: count it with --event %s.", event);
	json_object_foreach(json_object_get(library, "category"), name, section) {
		if (!choose_category(library, name, unused))
			continue;
		buffer_format(&categories, "%s%s", categories.size ? ", " : "", name);
		text_list_add(&known, name);
	}
	json_object_foreach(json_object_get(library, "metric"), name, section)
		text_list_add(&known, name);

	AUTO_FREE char *near = near_names_suggest(word, &known);
	AUTO_FREE char *question = near ? text_format("Did you mean %s? ", near) : text_copy("");

	return error_with_remedy(error,
				 "%sThe categories are %s; `perfboard events` lists their metrics.",
				 question, buffer_text(&categories));
}

static struct error *choose_word(const json_t *library, const char *word, json_t *chosen)
{
	const char *metric = find_section(json_object_get(library, "metric"), word);
	const char *category = find_category(library, word);
	AUTO_FREE char *plain = folded(word);

	if (metric)
		json_object_set_new(chosen, metric, json_true());
	if ((category || text_equals(plain, "all")) && choose_category(library, category, chosen))
		return NULL;
	return metric ? NULL : unknown_word(library, word);
}

struct error *metrics_choose(const json_t *library, const struct text_list *words, json_t *chosen)
{
	for (size_t i = 0; i < words->count; i++) {
		/* The label of a category, typed with its space, arrives as two words. */
		AUTO_FREE char *pair = text_format(
			"%s%s", words->items[i], i + 1 < words->count ? words->items[i + 1] : " ");

		if (find_category(library, pair)) {
			TRY(choose_word(library, pair, chosen));
			i++;
		} else {
			TRY(choose_word(library, words->items[i], chosen));
		}
	}
	return NULL;
}
