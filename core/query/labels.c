#include "core/query/labels.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/query/selection.h"

enum {
	/* Each is looked for in every set of labels. */
	CONDITION_LIMIT = 64
};

struct condition {
	char *key;
	struct text_list values;
};

struct conditions {
	VECTOR(struct condition) list; /* one for each key */
};

static void conditions_deinit(struct conditions *conditions)
{
	VECTOR_EACH(condition, &conditions->list) {
		free(condition->key);
		text_list_deinit(&condition->values);
	}
	vector_deinit(&conditions->list);
}
DEFINE_AUTO_DEINIT(conditions)

static bool is_wait_key(const struct profile *profile, const char *key)
{
	return profile_wait_metric(profile) != NO_INDEX &&
	       (text_equals(key, REASON_LABEL) || text_equals(key, SYSCALL_LABEL) ||
		text_equals(key, LOCK_LABEL));
}

const char **labels_values(const struct profile *profile, const char *key)
{
	size_t count = label_member_count(profile);
	const char **values = NEW_ARRAY(const char *, count);

	for (size_t i = 0; i < profile->label_sets.count; i++) {
		const struct label_set *set = &profile->label_sets.items[i];
		const char *value = values[2 * (size_t)(uint32_t)(set->rest + 1)];

		if (text_equals(profile_string(profile, set->key), key))
			value = profile_string(profile, set->value);
		values[2 * i + 2] = values[2 * i + 3] = value;
	}

	bool is_reason = text_equals(key, REASON_LABEL) && is_wait_key(profile, key);

	for (size_t i = 0; i < count; i++) {
		if (is_reason && i % 2 == 0)
			values[i] = RUNNING_REASON;
		else if (is_reason)
			values[i] = wait_reason_names[wait_reason_named(values[i])];
		else if (values[i] && !*values[i])
			values[i] = NULL;
	}
	return values;
}

static struct condition *condition_for(struct conditions *conditions, const char *key)
{
	VECTOR_EACH(condition, &conditions->list) {
		if (text_equals(condition->key, key))
			return condition;
	}
	VECTOR_PUSH(&conditions->list, (struct condition){text_copy(key)});
	return &VECTOR_LAST(&conditions->list);
}

/* An item without a key is one more value for the key before it. */
static struct error *read_conditions(const char *text, struct conditions *conditions)
{
	AUTO(text_list) struct text_list items = {0};
	struct condition *condition = NULL;

	selection_split(text, &items);
	if (items.count > CONDITION_LIMIT)
		return error_create(ERROR_TOO_LARGE, "Choose fewer.",
				    "More than %d labels are given", CONDITION_LIMIT);
	VECTOR_EACH(item, &items) {
		char *equals = strchr(*item, '=');

		if (!equals && !condition)
			return error_create(ERROR_INVALID, "Give KEY=VALUE, such as reason=lock.",
					    "\"%.80s\" is not a label", *item);
		if (equals) {
			*equals = '\0';

			AUTO_FREE char *key = text_trim(*item);

			condition = condition_for(conditions, key);
		}
		text_list_adopt(&condition->values, text_trim(equals ? equals + 1 : *item));
	}
	return NULL;
}

static struct error *check_key(const struct profile *profile, const char *key)
{
	if (is_wait_key(profile, key))
		return NULL;
	VECTOR_EACH(set, &profile->label_sets) {
		if (text_equals(profile_string(profile, set->key), key))
			return NULL;
	}
	return error_create(ERROR_NOT_FOUND,
			    is_wait_key(profile, REASON_LABEL)
				    ? "Choose one of: reason, syscall, lock."
				    : "A wait analysis has the labels reason, syscall and lock.",
			    "The run has no label \"%.80s\"", key);
}

static struct error *check_reason(const char *name)
{
	AUTO(buffer) struct buffer choices = {0};

	if (text_equals(name, RUNNING_REASON) ||
	    text_index(name, wait_reason_names, REASON_COUNT) >= 0)
		return NULL;
	for (size_t i = 0; i < REASON_COUNT; i++)
		buffer_format(&choices, "%s, ", wait_reason_names[i]);
	return error_with_remedy(
		error_create(ERROR_INVALID, NULL, "There is no reason \"%.80s\"", name),
		"Choose one of: %s" RUNNING_REASON ".", choices.bytes);
}

bool *labels_holding(const struct profile *profile, const char *key, const char *const *values,
		     size_t value_count)
{
	bool *members = NEW_ARRAY(bool, label_member_count(profile));

	for (size_t i = 0; i < profile->label_sets.count; i++) {
		const struct label_set *set = &profile->label_sets.items[i];

		members[2 * i + 2] = members[2 * i + 3] =
			members[2 * (size_t)(uint32_t)(set->rest + 1)] ||
			(text_equals(profile_string(profile, set->key), key) &&
			 text_index(profile_string(profile, set->value), values, value_count) >= 0);
	}
	return members;
}

static struct error *apply_condition(const struct profile *profile,
				     const struct condition *condition, bool *members)
{
	const struct text_list *wanted = &condition->values;

	TRY(check_key(profile, condition->key));
	VECTOR_EACH(value, wanted) {
		if (text_equals(condition->key, REASON_LABEL) && is_wait_key(profile, REASON_LABEL))
			TRY(check_reason(*value));
	}

	const char *const *names = (const char *const *)wanted->items;
	AUTO_FREE const char **values = labels_values(profile, condition->key);
	/* A wait has one value for each of its keys. Others, such as regions, may have several. */
	AUTO_FREE bool *holding =
		is_wait_key(profile, condition->key)
			? NULL
			: labels_holding(profile, condition->key, names, wanted->count);

	for (size_t i = 0; i < label_member_count(profile); i++)
		members[i] &= (holding && holding[i]) ||
			      text_index(values[i] ? values[i] : "", names, wanted->count) >= 0;
	return NULL;
}

static struct error *read_selection(const struct profile *profile, const char *text, bool **out)
{
	AUTO(conditions) struct conditions conditions = {0};

	TRY(read_conditions(text, &conditions));
	if (conditions.list.count == 0)
		return NULL;

	AUTO_FREE bool *members = NEW_ARRAY(bool, label_member_count(profile));

	memset(members, true, label_member_count(profile));
	VECTOR_EACH(condition, &conditions.list)
		TRY(apply_condition(profile, condition, members));
	*out = TAKE(members);
	return NULL;
}

struct error *labels_read_selection(const struct profile *profile, const char *text, bool **out)
{
	struct error *error = read_selection(profile, text, out);

	return error ? error_with_field(error, "labels") : NULL;
}
