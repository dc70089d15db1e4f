#include "core/profile/facts.h"

enum {
	WARNING_LIMIT = 200
};

/* These facts reach pages and scripts as they are. */
static const char *const passed_on[] = {"run", "task", "machine", "recording"};

static const char *const texts[] = {
	"name",	     "target",	 "perfboard_version", "hostname",  "os",    "kernel",
	"arch",	     "event",	 "call_stack",	      "cpu_model", "range", "account",
	"simulator", "imported", "default_metric"};

static const char *const numbers[] = {"started_at",	"memory_bytes", "page_bytes",
				      "frequency_hz",	"stack_bytes",	"repeat",
				      "skipped_records"};

static bool is_plain(const json_t *value)
{
	return !json_is_object(value) && !json_is_array(value);
}

static bool is_well_formed(const char *fact, const char *member, const json_t *value)
{
	if (json_is_null(value))
		return true;
	if (text_index(member, texts, ARRAY_LENGTH(texts)) >= 0)
		return json_is_string(value);
	if (text_index(member, numbers, ARRAY_LENGTH(numbers)) >= 0)
		return json_is_number(value);
	if (!text_equals(fact, "task") || !json_is_array(value))
		return is_plain(value);
	for (size_t i = 0; i < json_array_size(value); i++) {
		if (!is_plain(json_array_get(value, i)))
			return false;
	}
	return true;
}

void facts_drop_malformed(json_t *facts)
{
	json_t *warnings = json_object_get(facts, "warnings");

	for (size_t i = 0; i < ARRAY_LENGTH(passed_on); i++) {
		json_t *fact = json_object_get(facts, passed_on[i]);
		const char *member;
		json_t *value;
		void *next;

		json_object_foreach_safe(fact, next, member, value) {
			if (!is_well_formed(passed_on[i], member, value))
				json_object_del(fact, member);
		}
	}
	while (json_array_size(warnings) > WARNING_LIMIT)
		json_array_remove(warnings, json_array_size(warnings) - 1);
}
