#include "core/query/label_totals.h"

#include "core/base/memory.h"

enum {
	KEY_LIMIT = 12,
	VALUE_LIMIT = 8,
};

struct label_total {
	uint32_t key;
	uint32_t value;
	double total;
};

static int compare_totals(const void *left, const void *right)
{
	const struct label_total *first = left;
	const struct label_total *second = right;

	return COMPARE(fabs(second->total), fabs(first->total)) ?: COMPARE(first->key, second->key)
								   ?: COMPARE(first->value, second->value);
}

/* For each set, the samples that have it or a set that ends in it. The caller frees it. */
static double *weigh_sets(const struct weighing *weighing)
{
	const struct profile *profile = weighing->profile;
	double *totals = NEW_ARRAY(double, profile->label_sets.count);

	VECTOR_EACH(sample, &profile->samples) {
		if (sample->labels != NO_INDEX && weighing_takes(weighing, sample))
			totals[sample->labels] += weighing_value(weighing, sample);
	}
	for (size_t i = profile->label_sets.count; i-- > 0;) {
		if (profile->label_sets.items[i].rest != NO_INDEX)
			totals[profile->label_sets.items[i].rest] += totals[i];
	}
	return totals;
}

static void add_value(json_t *key, const struct profile *profile, const struct label_total *label)
{
	json_t *values = json_object_get(key, "values");

	json_set_integer(key, "value_count", json_get_integer(key, "value_count") + 1);
	if (json_array_size(values) < VALUE_LIMIT)
		json_array_append_new(values,
				      json_pack("{so so}", "value",
						json_text(profile_string(profile, label->value)),
						"total", json_quantity(label->total)));
}

json_t *label_totals_to_json(const struct weighing *weighing)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE double *by_set = weigh_sets(weighing);
	AUTO_VECTOR VECTOR(struct label_total) labels = {0};
	AUTO(map) struct map pairs = {0};
	AUTO(map) struct map places = {0};
	json_t *keys = json_array();

	for (size_t i = 0; i < profile->label_sets.count; i++) {
		const struct label_set *set = &profile->label_sets.items[i];
		uint32_t index = group_number(&pairs, map_pair_key(set->key, set->value));

		if (index >= labels.count)
			VECTOR_PUSH(&labels, (struct label_total){set->key, set->value});
		labels.items[index].total += by_set[i];
	}
	VECTOR_SORT(&labels, compare_totals);
	VECTOR_EACH(label, &labels) {
		uint32_t place = label->total != 0 ? group_number(&places, label->key) : NO_INDEX;

		if (place >= KEY_LIMIT)
			continue;
		if (place == json_array_size(keys))
			json_array_append_new(
				keys, json_pack("{so s[]}", "key",
						json_text(profile_string(profile, label->key)),
						"values"));
		add_value(json_array_get(keys, place), profile, label);
	}
	return keys;
}
