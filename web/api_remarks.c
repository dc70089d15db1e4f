/* Changing what users add to a run: a note, tags, labels and a work count. */
#include <string.h>

#include "core/profile/run_labels.h"
#include "core/profile/task_options.h"
#include "web/handlers.h"
#include "web/task_json.h"

enum {
	NOTE_LIMIT_CHARACTERS = 4000,
	TAG_LIMIT_CHARACTERS = 64
};

static void drop_carriage_returns(char *text)
{
	for (const char *next = text; (*text = *next); next++)
		text += *next != '\r' || next[1] != '\n';
}

static struct error *set_note(struct run_remarks *remarks, const json_t *value)
{
	if (!json_is_string(value) && !json_is_null(value))
		return error_create(ERROR_INVALID, "Send a string, or null for none.",
				    "The note has the wrong JSON type");

	AUTO_FREE char *note = text_trim(json_is_null(value) ? "" : json_string_value(value));

	drop_carriage_returns(note);
	if (text_count_characters(note) > NOTE_LIMIT_CHARACTERS)
		return error_create(ERROR_INVALID, "Shorten it.",
				    "The note is longer than %d characters", NOTE_LIMIT_CHARACTERS);
	text_replace(&remarks->note, note[0] ? TAKE(note) : NULL);
	return NULL;
}

static struct error *add_tag(struct text_list *tags, const char *typed)
{
	AUTO_FREE char *tag = text_trim(typed);
	AUTO_FREE char *printable = text_printable(tag);

	if (!tag[0] || text_index(tag, (const char *const *)tags->items, tags->count) >= 0)
		return NULL;
	if (text_count_characters(tag) > TAG_LIMIT_CHARACTERS || !text_equals(tag, printable))
		return error_create(ERROR_INVALID, "Put longer text in the note.",
				    "A tag is one line of up to %d characters",
				    TAG_LIMIT_CHARACTERS);
	if (tags->count == TAG_LIMIT)
		return error_create(ERROR_INVALID, "Remove some.", "A run has at most %d tags",
				    TAG_LIMIT);
	text_list_adopt(tags, TAKE(tag));
	return NULL;
}

/* Commas part tags, in the forms that keyboards for other scripts give them too. */
static struct error *add_tags(struct text_list *tags, const char *typed)
{
	static const char *const commas[] = {",", "\uff0c", "\u3001", "\u060c", "\n"};
	AUTO_FREE char *text = text_copy(typed);
	char *start = text;

	for (char *next = text; *next; next++) {
		for (size_t i = 0; i < ARRAY_LENGTH(commas); i++) {
			if (!text_starts_with(next, commas[i]))
				continue;
			*next = '\0';
			TRY(add_tag(tags, start));
			start = next + strlen(commas[i]);
		}
	}
	return add_tag(tags, start);
}

static struct error *set_tags(struct run_remarks *remarks, const json_t *value)
{
	size_t count = json_is_array(value) ? json_array_size(value) : !json_is_null(value);

	text_list_deinit(&remarks->tags);
	for (size_t i = 0; i < count; i++) {
		const char *text =
			json_string_value(json_is_array(value) ? json_array_get(value, i) : value);

		if (!text)
			return error_create(ERROR_INVALID,
					    "Send an array of strings, or one string with commas.",
					    "The tags have the wrong JSON type");
		TRY(add_tags(&remarks->tags, text));
	}
	return NULL;
}

static struct error *set_labels(struct run_remarks *remarks, const json_t *value)
{
	text_list_deinit(&remarks->labels);
	return run_labels_add_json(&remarks->labels, value);
}

/* These two are read as the task's options of the same names are. */
static struct error *set_work_count(struct run_remarks *remarks, const json_t *value)
{
	AUTO(task_spec) struct task_spec spec = {0};

	TRY(task_option_set_json(task_option_by_field("work_count"), value, &spec));
	remarks->work_count = spec.work_count;
	return NULL;
}

static struct error *set_work_unit(struct run_remarks *remarks, const json_t *value)
{
	AUTO(task_spec) struct task_spec spec = {0};

	TRY(task_option_set_json(task_option_by_field("work_unit"), value, &spec));
	text_replace(&remarks->work_unit, TAKE(spec.work_unit));
	return NULL;
}

static const struct remark_field {
	const char *name;
	enum remark_part part;
	struct error *(*set)(struct run_remarks *remarks, const json_t *value);
} fields[] = {
	{"note", REMARK_NOTE, set_note},
	{"tags", REMARK_TAGS, set_tags},
	{"labels", REMARK_LABELS, set_labels},
	{"work_count", REMARK_WORK_COUNT, set_work_count},
	{"work_unit", REMARK_WORK_UNIT, set_work_unit},
};

static struct error *set_field(struct run_remarks *remarks, const char *name, const json_t *value,
			       unsigned *parts)
{
	for (size_t i = 0; i < ARRAY_LENGTH(fields); i++) {
		if (!text_equals(name, fields[i].name))
			continue;
		*parts |= fields[i].part;
		return fields[i].set(remarks, value);
	}
	return error_create(ERROR_INVALID,
			    "Send any of: note, tags, labels, work_count, work_unit.",
			    "A run has no field \"%s\" that can be changed", name);
}

struct error *api_change_run(struct request *request, json_t **out)
{
	AUTO_JSON json_t *body = NULL;
	unsigned parts = 0;
	const char *name;
	json_t *value;

	TRY(request_json(request, &body));
	json_object_foreach(body, name, value)
		TRY(error_with_field(set_field(&request->run->remarks, name, value, &parts), name));
	TRY(catalog_set_run_remarks(request->server->catalog, request->run, parts));
	*out = run_to_json(request, &request->task, request->run);
	return NULL;
}
