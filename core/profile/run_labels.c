#include "core/profile/run_labels.h"

#include <string.h>

#include "core/profile/environment.h"

#define FORM_REMEDY "Write KEY=VALUE, as in branch=main."

static bool is_one_line(const char *text, size_t limit_characters)
{
	AUTO_FREE char *printable = text_printable(text);

	return text_equals(text, printable) && text_count_characters(text) <= limit_characters;
}

static struct error *add_pair(struct text_list *labels, const char *typed_key,
			      const char *typed_value)
{
	AUTO_FREE char *key = text_as_seen(typed_key);
	AUTO_FREE char *value = text_as_seen(typed_value);

	if (!key[0] || strpbrk(key, " ,=") || !is_one_line(key, RUN_LABEL_KEY_LIMIT_CHARACTERS))
		return error_create(
			ERROR_INVALID, FORM_REMEDY,
			"A label's key is one word of up to %d characters, not \"%.80s\"",
			RUN_LABEL_KEY_LIMIT_CHARACTERS, key);
	/* In a script, that is a variable that was not set. */
	if (!value[0])
		return error_create(ERROR_INVALID, "Give it one, or leave the label out.",
				    "The label %s has no value", key);
	if (!is_one_line(value, RUN_LABEL_VALUE_LIMIT_CHARACTERS))
		return error_create(ERROR_INVALID, "Put longer text in the run's note.",
				    "The label %s is not one line of up to %d characters", key,
				    RUN_LABEL_VALUE_LIMIT_CHARACTERS);
	if (labels->count == RUN_LABEL_LIMIT && !environment_get(labels, key))
		return error_create(ERROR_INVALID, "Leave some out.", "A run has at most %d labels",
				    RUN_LABEL_LIMIT);
	environment_set(labels, key, value);
	return NULL;
}

static struct error *add_lines(struct text_list *labels, const char *typed)
{
	AUTO_FREE char *lines = text_copy(typed);
	char *rest = lines;

	for (const char *next; (next = strsep(&rest, "\r\n"));) {
		AUTO_FREE char *line = text_trim(next);
		char *value = line;
		const char *key = strsep(&value, "=");

		if (value)
			TRY(add_pair(labels, key, value));
		else if (key[0])
			return error_create(ERROR_INVALID, FORM_REMEDY, "\"%.80s\" is not a label",
					    key);
	}
	return NULL;
}

struct error *run_labels_add(struct text_list *labels, const char *typed)
{
	return error_with_field(add_lines(labels, typed), "label");
}

void run_labels_split_at_commas(char *text)
{
	for (char *comma = text; (comma = strchr(comma, ',')); comma++) {
		const char *key = comma + 1 + strspn(comma + 1, " ");
		const char *end = key + strcspn(key, " ,=");

		if (*key != '-' && end > key && end[strspn(end, " ")] == '=')
			*comma = '\n';
	}
}

static struct error *wrong_type(void)
{
	return error_create(ERROR_INVALID, "Send an object such as {\"branch\": \"main\"}.",
			    "The labels have the wrong JSON type");
}

static struct error *add_members(struct text_list *labels, const json_t *object)
{
	const char *key;
	json_t *value;

	json_object_foreach((json_t *)object, key, value) {
		AUTO_FREE char *number =
			json_is_integer(value) ? json_dumps(value, JSON_ENCODE_ANY) : NULL;

		if (!number && !json_is_string(value))
			return wrong_type();
		TRY(add_pair(labels, key, number ? number : json_string_value(value)));
	}
	return NULL;
}

static struct error *add_json(struct text_list *labels, const json_t *value)
{
	if (json_is_object(value))
		return add_members(labels, value);
	if (json_is_string(value))
		return add_lines(labels, json_string_value(value));
	if (value && !json_is_null(value) && !json_is_array(value))
		return wrong_type();
	for (size_t i = 0; i < json_array_size(value); i++) {
		const char *text = json_string_value(json_array_get(value, i));

		TRY(text ? add_lines(labels, text) : wrong_type());
	}
	return NULL;
}

struct error *run_labels_add_json(struct text_list *labels, const json_t *value)
{
	return error_with_field(add_json(labels, value), "labels");
}

json_t *run_labels_to_json(const struct text_list *labels)
{
	return environment_to_json(labels);
}
