#include "web/last_comparison.h"

#include "core/base/lock.h"

void last_comparison_init(struct last_comparison *last)
{
	*last = (struct last_comparison){0};
	pthread_mutex_init(&last->lock, NULL);
}

void last_comparison_deinit(struct last_comparison *last)
{
	json_decref(last->key);
	comparison_destroy(last->comparison);
	pthread_mutex_destroy(&last->lock);
}

static json_t *key_of(uint64_t baseline, uint64_t candidate, const struct pairing_request *request)
{
	struct selection selection = selection_for_any_run(&request->selection);
	json_t *key = json_pack("[II]", (json_int_t)baseline, (json_int_t)candidate);

	json_array_append_new(key, json_text(request->scale));
	for (size_t i = 0; i < SELECTION_OPTION_COUNT; i++)
		json_array_append_new(
			key, json_text(*selection_slot(&selection, &selection_options[i])));
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		json_array_append_new(key, json_real(request->work[side]));
		json_array_append_new(key, json_text(request->work_units[side]));
	}
	return key;
}

/* Leaves *out alone if another comparison is kept. */
static struct error *recall(struct last_comparison *last, const json_t *key,
			    const struct compare_request *request, json_t **out)
{
	LOCK_SCOPE(&last->lock);

	return json_equal(last->key, key) ? comparison_to_json(last->comparison, request, out)
					  : NULL;
}

static struct error *keep_and_answer(struct last_comparison *last, json_t *key,
				     struct comparison *owned,
				     const struct compare_request *request, json_t **out)
{
	LOCK_SCOPE(&last->lock);

	json_decref(last->key);
	comparison_destroy(last->comparison);
	last->key = json_deep_copy(key);
	last->comparison = owned;
	return comparison_to_json(owned, request, out);
}

struct error *last_comparison_query(struct last_comparison *last,
				    const struct profile_lease *baseline,
				    const struct profile_lease *candidate,
				    const struct compare_request *request, json_t **out)
{
	AUTO_JSON json_t *key = key_of(baseline->serial, candidate->serial, &request->pairing);
	struct comparison *comparison = NULL;

	*out = NULL;
	TRY(recall(last, key, request, out));
	if (*out)
		return NULL;
	/* Without the lock, so that a large comparison holds up nobody else's. */
	TRY(comparison_create(baseline->profile, candidate->profile, request, &comparison));
	return keep_and_answer(last, key, comparison, request, out);
}
