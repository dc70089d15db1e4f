#include "core/metrics/set_file.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "core/metrics/formula.h"

#define SECTION_REMEDY "Begin a section with [metric NAME], [event NAME] or [category NAME]."
#define NAME_BYTES "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_0123456789-.:"

struct section_kind {
	const char *name;
	size_t limit;
	const char *keys; /* as the error lists them */
};

static const struct section_kind section_kinds[] = {
	{"metric", METRIC_LIMIT, "formula, category, label, unit, meaning, better, high"},
	{"event", METRIC_EVENT_LIMIT, "encoding, meaning, leads"},
	{"category", METRIC_LIMIT, "label, meaning"},
	{"set", METRIC_LIMIT, "label, cpus, extends"},
};

struct reader {
	json_t *library;
	size_t line;	   /* the one that an error is about */
	json_t *key_lines; /* where this section's keys stand */

	const struct section_kind *kind;
	json_t *section;
	size_t section_line;
	char *name;
	char *key; /* the last one, which an indented line continues */
	size_t key_indent;
};

static void reader_deinit(struct reader *reader)
{
	json_decref(reader->key_lines);
	free(reader->name);
	free(reader->key);
}
DEFINE_AUTO_DEINIT(reader)

static json_t *member_object(json_t *object, const char *key)
{
	if (!json_object_get(object, key))
		json_object_set_new(object, key, json_object());
	return json_object_get(object, key);
}

static bool is_listed(const char *word, const char *list)
{
	AUTO_FREE char *padded_list = text_format(" %s,", list);
	AUTO_FREE char *padded_word = text_format(" %s,", word);

	return !strchr(word, ',') && strstr(padded_list, padded_word);
}

static struct error *check_name(const char *name)
{
	size_t length = strlen(name);

	if (length && length <= METRIC_NAME_LIMIT_BYTES && strspn(name, NAME_BYTES) == length &&
	    !strchr("0123456789-.:", name[0]) && !strchr("-.:", name[length - 1]))
		return NULL;
	return error_with_remedy(
		error_create(ERROR_INVALID, NULL, "\"%.100s\" is not a name", name),
		"A name begins with a letter, and has up to %d ASCII letters, digits, dashes, dots "
		"and underscores. Put other text in a label.",
		METRIC_NAME_LIMIT_BYTES);
}

static struct error *check_formula(const json_t *library, const char *text)
{
	AUTO(formula) struct formula formula = {0};

	TRY(formula_parse(text, &formula));
	VECTOR_EACH(event, &formula.events) {
		const char *other = json_get_text(
			json_object_get(json_object_get(library, "metric"), *event), "formula");

		TRY(check_name(*event));
		if (other && !text_equals(other, *event))
			return error_with_remedy(error_create(ERROR_INVALID, NULL,
							      "%s is a metric, not an event",
							      *event),
						 "Write (%s) in its place.", other);
	}
	return NULL;
}

static struct error *check_choice(const char *key, const char *value, const char *choices)
{
	if (is_listed(value, choices))
		return NULL;
	return error_with_remedy(
		error_create(ERROR_INVALID, NULL, "%s cannot be \"%.100s\"", key, value),
		"Write one of: %s.", choices);
}

static struct error *check_value(const struct reader *reader, const char *key, const char *value)
{
	char *end = NULL;

	if (text_equals(key, "formula"))
		return check_formula(reader->library, value);
	if (text_equals(key, "category"))
		return check_name(value);
	if (text_equals(key, "better"))
		return check_choice(key, value, "lower, higher, neither");
	if (text_equals(key, "leads"))
		return check_choice(key, value, "yes, no");
	if (text_equals(key, "high") && (!isfinite(strtod(value, &end)) || *end))
		return error_create(ERROR_INVALID, "Write a plain number, such as 0.05 for 5%.",
				    "high cannot be \"%.100s\"", value);
	return NULL;
}

static struct error *end_section(struct reader *reader)
{
	size_t line = reader->line;
	const char *key;
	json_t *key_line;

	json_object_foreach(reader->key_lines, key, key_line) {
		const char *value = json_get_text(reader->section, key);

		reader->line = (size_t)json_integer_value(key_line);
		if (value[0])
			TRY(check_value(reader, key, value));
		else
			json_object_del(reader->section, key);
	}
	reader->line = reader->section_line;
	if (reader->kind == &section_kinds[0] && !json_object_get(reader->section, "formula"))
		return error_create(ERROR_INVALID,
				    "Add a line such as: formula = branch-misses / branches",
				    "The metric %s has no formula", reader->name);
	reader->line = line;
	json_object_clear(reader->key_lines);
	text_replace(&reader->key, NULL);
	return NULL;
}

static struct error *begin_section(struct reader *reader, const char *line)
{
	AUTO_FREE char *bracketed = text_format("%.*s", (int)strcspn(line + 1, "]"), line + 1);
	AUTO_FREE char *inside = text_trim(bracketed);
	const char *closing = line + 1 + strlen(bracketed);
	size_t word_length = strcspn(inside, " \t");

	TRY(end_section(reader));
	reader->kind = NULL;
	for (size_t i = 0; i < ARRAY_LENGTH(section_kinds); i++) {
		if (strlen(section_kinds[i].name) == word_length &&
		    strncasecmp(inside, section_kinds[i].name, word_length) == 0)
			reader->kind = &section_kinds[i];
	}
	if (!reader->kind || *closing != ']' ||
	    !strchr("#;", closing[1 + strspn(closing + 1, " \t")]))
		return error_create(ERROR_INVALID, SECTION_REMEDY, "This is not a known section");
	text_replace(&reader->name, text_trim(inside + word_length));
	TRY(check_name(reader->name));

	json_t *all = member_object(reader->library, reader->kind->name);

	reader->section = member_object(all, reader->name);
	reader->section_line = reader->line;
	if (json_object_size(all) > reader->kind->limit)
		return error_create(ERROR_TOO_LARGE, "Split the file, and give each task its part.",
				    "With the built-in ones, there are more than %zu [%s] sections",
				    reader->kind->limit, reader->kind->name);
	return NULL;
}

static struct error *set_value(struct reader *reader, const char *value)
{
	if (strlen(value) > METRIC_TEXT_LIMIT_BYTES)
		return error_create(ERROR_TOO_LARGE, "Shorten it.",
				    "The %s is longer than %d bytes", reader->key,
				    METRIC_TEXT_LIMIT_BYTES);
	json_set_text(reader->section, reader->key, value);
	return NULL;
}

static void make_lower_case(char *text)
{
	for (; *text; text++)
		*text = (char)tolower((unsigned char)*text);
}

/* Prose may have these signs, so a comment cannot follow it. */
static void cut_comment(const char *key, char *value)
{
	if (!text_equals(key, "label") && !text_equals(key, "meaning"))
		value[strcspn(value, "#;")] = '\0';
}

static char *unquoted(const char *text)
{
	char *value = text_trim(text);
	size_t length = strlen(value);

	if (length >= 2 && strchr("\"'", value[0]) &&
	    strchr(value + 1, value[0]) == value + length - 1)
		text_replace(&value, text_format("%.*s", (int)length - 2, value + 1));
	return value;
}

/* The error quotes nothing of a line that makes no sense: the file may be the wrong one. */
static struct error *read_key(struct reader *reader, const char *line)
{
	const char *equals = strchr(line, '=');

	if (!reader->kind)
		return error_create(ERROR_INVALID, SECTION_REMEDY, "This is outside any section");
	if (!equals)
		return error_create(ERROR_INVALID,
				    "Write KEY = VALUE. To go on with a value, indent the line.",
				    "This has no equals sign");

	AUTO_FREE char *before = text_format("%.*s", (int)(equals - line), line);
	AUTO_FREE char *after = text_copy(equals + 1);

	text_replace(&reader->key, text_trim(before));
	make_lower_case(reader->key);
	if (!is_listed(reader->key, reader->kind->keys))
		return error_with_remedy(error_create(ERROR_INVALID, NULL,
						      "[%s] has no key \"%.100s\"",
						      reader->kind->name, reader->key),
					 "Its keys are: %s.", reader->kind->keys);
	if (json_object_get(reader->key_lines, reader->key))
		return error_create(ERROR_INVALID, "Remove one, or begin a new section here.",
				    "This section has a %s already", reader->key);
	json_set_integer(reader->key_lines, reader->key, (int64_t)reader->line);
	cut_comment(reader->key, after);

	AUTO_FREE char *value = unquoted(after);

	if (text_equals(reader->key, "better") || text_equals(reader->key, "leads"))
		make_lower_case(value);
	return set_value(reader, value);
}

static struct error *read_line(struct reader *reader, const char *bytes, size_t size)
{
	AUTO_FREE char *raw = text_to_utf8(bytes, size);
	AUTO_FREE char *line = text_trim(raw);
	size_t indent = strspn(raw, " \t");

	if (!line[0] || line[0] == '#' || line[0] == ';')
		return NULL;
	if (line[0] == '[')
		return begin_section(reader, line);
	if (!reader->key || indent <= reader->key_indent) {
		reader->key_indent = indent;
		return read_key(reader, line);
	}

	cut_comment(reader->key, line);

	AUTO_FREE char *joined =
		text_format("%s %s", json_get_text(reader->section, reader->key), line);
	AUTO_FREE char *value = text_trim(joined);

	return set_value(reader, value);
}

static struct error *read_lines(struct reader *reader, const char *bytes, size_t size)
{
	if (memchr(bytes, 0, size))
		return error_create(ERROR_INVALID, "Save it as UTF-8.",
				    "This is not UTF-8 text, but UTF-16 or binary");
	for (size_t start = 0, end = 0; start < size; start = ++end, reader->line++) {
		while (end < size && bytes[end] != '\n' && bytes[end] != '\r')
			end++;
		TRY(read_line(reader, bytes + start, end - start));
		end += end + 1 < size && bytes[end] == '\r' && bytes[end + 1] == '\n';
	}
	TRY(end_section(reader));
	if (!reader->kind)
		return error_create(ERROR_INVALID, SECTION_REMEDY,
				    "The file ends, and defines nothing");
	return NULL;
}

struct error *set_file_apply(json_t *library, const char *file_name, const char *bytes, size_t size)
{
	AUTO(reader) struct reader reader = {library, 1, json_object()};
	struct error *error = read_lines(&reader, bytes, size);

	if (error)
		text_replace(&error->message, text_format("%s, line %zu: %s", file_name,
							  reader.line, error->message));
	return error;
}
