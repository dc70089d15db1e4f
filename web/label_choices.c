#include "web/label_choices.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/profile/run_labels.h"

enum {
	VALUE_LIMIT = 50
};

/* `counts` has an object for each key, and in it how many runs have each value. */
static void count_label(json_t *counts, const char *label)
{
	AUTO_FREE char *key = memory_copy(label, strcspn(label, "="));
	const char *value = label + strlen(key) + 1;

	if (!json_object_get(counts, key) && json_object_size(counts) < RUN_LABEL_LIMIT)
		json_object_set_new(counts, key, json_object());

	json_t *values = json_object_get(counts, key);
	int64_t count = json_get_integer(values, value);

	if (values && (count || json_object_size(values) < VALUE_LIMIT))
		json_set_integer(values, value, count + 1);
}

static json_t *values_to_json(json_t *values)
{
	json_t *array = json_array();
	const char *value;
	json_t *count;

	json_object_foreach(values, value, count)
		json_array_append_new(array,
				      json_pack("{s:s, s:O}", "value", value, "runs", count));
	return array;
}

json_t *label_choices_to_json(const struct text_list *labels)
{
	AUTO_JSON json_t *counts = json_object();
	json_t *choices = json_array();
	const char *key;
	json_t *values;

	VECTOR_EACH(label, labels)
		count_label(counts, *label);
	json_object_foreach(counts, key, values)
		json_array_append_new(choices, json_pack("{s:s, s:o}", "key", key, "values",
							 values_to_json(values)));
	return choices;
}
