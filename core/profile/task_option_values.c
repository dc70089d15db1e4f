/* Reading and writing the value of one task option, by its kind. */
#include <math.h>
#include <string.h>
#include <strings.h>

#include "core/base/buffer.h"
#include "core/base/name_list.h"
#include "core/base/path.h"
#include "core/base/quantity.h"
#include "core/base/words.h"
#include "core/profile/environment.h"
#include "core/profile/task_options.h"

static const struct quantity_unit time_units[] = {
	{"", 1},   {"s", 1},	{"sec", 1},	{"second", 1},	 {"seconds", 1}, {"ms", 0.001},
	{"m", 60}, {"min", 60}, {"minute", 60}, {"minutes", 60}, {"h", 3600},	 {NULL, 0},
};

static const struct quantity_unit rate_units[] = {
	{"", 1}, {"Hz", 1}, {"k", 1000}, {"kHz", 1000}, {NULL, 0},
};

static const struct quantity_unit times_units[] = {{"", 1}, {"x", 1}, {"times", 1}, {NULL, 0}};

static const struct quantity_unit *const units_by_kind[OPTION_KIND_COUNT] = {
	[OPTION_SECONDS] = time_units,
	[OPTION_HERTZ] = rate_units,
	[OPTION_MEGABYTES] = quantity_megabyte_units,
	[OPTION_TIMES] = times_units,
	[OPTION_AMOUNT] = quantity_amount_units,
};

static void *member(const struct task_option *option, const struct task_spec *spec)
{
	return (char *)spec + option->offset;
}

static bool is_number(const struct task_option *option)
{
	return units_by_kind[option->kind];
}

static bool is_list(const struct task_option *option)
{
	return option->kind == OPTION_COMMAND || option->kind == OPTION_ENVIRONMENT ||
	       option->kind == OPTION_NAMES;
}

static bool grows(const struct task_option *option)
{
	return option->kind == OPTION_ENVIRONMENT || option->kind == OPTION_NUMBERS ||
	       option->kind == OPTION_NAMES;
}

void task_option_reset(const struct task_option *option, struct task_spec *spec)
{
	void *value = member(option, spec);

	if (is_number(option))
		*(double *)value = option->fallback;
	else if (is_list(option))
		text_list_deinit(value);
	else if (option->kind == OPTION_CHOICE)
		*(int *)value = 0;
	else if (option->kind == OPTION_NUMBERS)
		vector_deinit(value);
	else if (option->kind == OPTION_SWITCH)
		*(bool *)value = false;
	else
		text_replace(value, NULL);
}

static struct error *with_number_remedy(const struct task_option *option, struct error *error)
{
	if (option->kind == OPTION_HERTZ)
		return error_with_remedy(error, "Give a whole number from %g to %g, such as %g.",
					 option->minimum, option->maximum, option->fallback);
	if (option->kind == OPTION_TIMES)
		return error_with_remedy(error, "Give a whole number from %g to %g, such as 5.",
					 option->minimum, option->maximum);
	if (option->kind == OPTION_AMOUNT)
		return error_with_remedy(error, "Give a number above zero, such as 25000 or 25k.");
	if (option->kind == OPTION_MEGABYTES)
		return error_with_remedy(error, "Give megabytes from %g to %g, such as 200 or 2G.",
					 option->minimum, option->maximum);
	return error_with_remedy(error, "Give seconds from %g to %g, such as 30, 1.5 or 2m.",
				 option->minimum, option->maximum);
}

static struct error *set_number(const struct task_option *option, double number,
				struct task_spec *spec)
{
	bool must_be_whole = option->kind == OPTION_HERTZ || option->kind == OPTION_TIMES;
	bool is_whole = fabs(number - round(number)) < 1e-6;

	if (number < option->minimum || number > option->maximum || (must_be_whole && !is_whole))
		return with_number_remedy(option,
					  error_create(ERROR_INVALID, NULL, "%s cannot be %g",
						       option->label, number));
	*(double *)member(option, spec) = must_be_whole ? round(number) : number;
	return NULL;
}

static struct error *parse_number(const struct task_option *option, const char *text,
				  struct task_spec *spec)
{
	double number = 0;

	if (quantity_parse(text, units_by_kind[option->kind], &number))
		return set_number(option, number, spec);
	return with_number_remedy(
		option,
		error_create(ERROR_INVALID, NULL, "%s cannot be \"%.80s\"", option->label, text));
}

static struct error *parse_choice(const struct task_option *option, const char *text,
				  struct task_spec *spec)
{
	AUTO(buffer) struct buffer known = {0};

	for (int i = 0; option->choices[i].value; i++) {
		if (strcasecmp(text, option->choices[i].value) == 0) {
			*(int *)member(option, spec) = i;
			return NULL;
		}
		buffer_format(&known, "%s%s", i ? ", " : "", option->choices[i].value);
	}
	return error_with_remedy(
		error_create(ERROR_INVALID, NULL, "%s cannot be \"%.80s\"", option->label, text),
		"Choose one of: %s.", buffer_text(&known));
}

static struct error *parse_numbers(const struct task_option *option, const char *text,
				   struct task_spec *spec)
{
	if (number_list_parse(text, member(option, spec)))
		return NULL;
	return error_with_remedy(
		error_create(ERROR_INVALID, NULL, "%s cannot be \"%.80s\"", option->label, text),
		"Give up to %d whole numbers, such as 12,40 or 0-3.", NUMBER_LIST_LIMIT);
}

static struct error *parse_switch(const struct task_option *option, const char *text,
				  struct task_spec *spec)
{
	bool *is_on = member(option, spec);

	*is_on = text_equals(text, "true");
	if (*is_on || text_equals(text, "false"))
		return NULL;
	return error_create(ERROR_INVALID, "Send true or false.", "%s cannot be \"%.80s\"",
			    option->label, text);
}

static struct error *check_size(const struct task_option *option, size_t size)
{
	if ((double)size <= option->maximum)
		return NULL;
	return error_create(ERROR_INVALID, "Shorten it.", "%s is longer than %.0f bytes",
			    option->label, option->maximum);
}

static struct error *parse_text(const struct task_option *option, const char *text,
				struct task_spec *spec)
{
	AUTO(text_list) struct text_list words = {0};
	void *value = member(option, spec);

	TRY(check_size(option, strlen(text)));
	switch (option->kind) {
	case OPTION_ENVIRONMENT:
		return environment_add_lines(value, text);
	case OPTION_COMMAND:
		text_list_adopt(value, path_from_input(text));
		return NULL;
	case OPTION_NAMES:
		name_list_parse(text, value);
		return NULL;
	case OPTION_DIRECTORY:
		text_replace(value, path_from_input(text));
		return NULL;
	case OPTION_WORDS:
		TRY(words_split(text, NULL, &words));
		break;
	default:
		break;
	}
	text_replace(value, text_copy(text));
	return NULL;
}

static struct error *set_text(const struct task_option *option, const char *typed,
			      struct task_spec *spec)
{
	bool is_title = text_equals(option->field, "name");
	AUTO_FREE char *text = is_title ? text_as_seen(typed) : text_trim(typed);

	if (!grows(option))
		task_option_reset(option, spec);
	if (!text[0])
		return NULL;
	if (is_number(option))
		return parse_number(option, text, spec);
	if (option->kind == OPTION_CHOICE)
		return parse_choice(option, text, spec);
	if (option->kind == OPTION_NUMBERS)
		return parse_numbers(option, text, spec);
	if (option->kind == OPTION_SWITCH)
		return parse_switch(option, text, spec);
	/* Errors in the environment give a line's number, so its blank lines must stay. */
	return parse_text(option, option->kind == OPTION_ENVIRONMENT ? typed : text, spec);
}

struct error *task_option_set_text(const struct task_option *option, const char *text,
				   struct task_spec *spec)
{
	return error_with_field(set_text(option, text, spec), option->field);
}

static struct error *set_words(const json_t *array, struct text_list *words)
{
	size_t index;
	json_t *word;

	json_array_foreach(array, index, word) {
		if (!json_is_string(word))
			return error_create(ERROR_INVALID, "Put each word in quotes.",
					    "Word %zu of the command is not a string", index + 1);
		text_list_add(words, json_string_value(word));
	}
	return NULL;
}

/* A number, or an array of them, has the same text as a list but for the brackets. */
static struct error *set_numbers(const struct task_option *option, const json_t *value,
				 struct task_spec *spec)
{
	AUTO_FREE char *text = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);

	if (json_is_array(value))
		text[strlen(text) - 1] = '\0';
	return parse_numbers(option, text + json_is_array(value), spec);
}

static struct error *set_quoted_words(const struct task_option *option, const json_t *array,
				      struct task_spec *spec)
{
	AUTO(text_list) struct text_list words = {0};

	TRY(set_words(array, &words));

	AUTO_FREE char *line = words_join(&words);

	return set_text(option, line, spec);
}

static struct error *set_names(const struct task_option *option, const json_t *array,
			       struct task_spec *spec)
{
	size_t index;
	json_t *name;

	json_array_foreach(array, index, name) {
		if (!json_is_string(name))
			return error_create(ERROR_INVALID, "Put each name in quotes.",
					    "%s: item %zu is not a string", option->label,
					    index + 1);
		TRY(set_text(option, json_string_value(name), spec));
	}
	return NULL;
}

static struct error *set_json(const struct task_option *option, const json_t *value,
			      struct task_spec *spec)
{
	if (json_is_null(value))
		return set_text(option, "", spec);
	if (json_is_string(value))
		return set_text(option, json_string_value(value), spec);
	if (is_number(option) && json_is_number(value))
		return set_number(option, json_number_value(value), spec);
	if (option->kind == OPTION_SWITCH && json_is_boolean(value))
		return set_text(option, json_is_true(value) ? "true" : "false", spec);
	if (option->kind == OPTION_NUMBERS)
		return set_numbers(option, value, spec);
	if (option->kind == OPTION_WORDS && json_is_array(value))
		return set_quoted_words(option, value, spec);
	if (is_list(option))
		TRY(check_size(option, json_dumpb(value, NULL, 0, JSON_COMPACT)));
	if (option->kind == OPTION_ENVIRONMENT)
		return environment_add_json(member(option, spec), value);
	if (option->kind == OPTION_NAMES && json_is_array(value))
		return set_names(option, value, spec);
	if (option->kind == OPTION_COMMAND && json_is_array(value))
		return set_words(value, member(option, spec));
	return error_create(ERROR_INVALID, is_number(option) ? "Send a number." : "Send a string.",
			    "%s has the wrong JSON type", option->label);
}

struct error *task_option_set_json(const struct task_option *option, const json_t *value,
				   struct task_spec *spec)
{
	return error_with_field(set_json(option, value, spec), option->field);
}

static json_t *numbers_to_json(const struct number_list *numbers)
{
	json_t *json = json_array();

	VECTOR_EACH(number, numbers)
		json_array_append_new(json, json_integer(*number));
	return json;
}

json_t *task_option_get_json(const struct task_option *option, const struct task_spec *spec)
{
	const void *value = member(option, spec);

	if (is_number(option))
		return *(const double *)value > 0 ? json_quantity(*(const double *)value)
						  : json_null();
	if (option->kind == OPTION_CHOICE)
		return json_string(option->choices[*(const int *)value].value);
	if (option->kind == OPTION_COMMAND || option->kind == OPTION_NAMES)
		return json_text_list(value);
	if (option->kind == OPTION_ENVIRONMENT)
		return environment_to_json(value);
	if (option->kind == OPTION_NUMBERS)
		return numbers_to_json(value);
	if (option->kind == OPTION_SWITCH)
		return json_boolean(*(const bool *)value);
	return json_text(*(char *const *)value);
}
