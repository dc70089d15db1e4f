#include "core/query/event_traits.h"

enum {
	EVENT_LIMIT = 64
};

/* With less of its count in samples, an event's ratios to others are off by more than chance. */
#define WHOLE_FROM 0.9

static const json_t *event_at(const struct profile *profile, size_t index)
{
	const json_t *events =
		json_object_get(json_object_get(profile->facts, "quality"), "events");

	return index < EVENT_LIMIT ? json_array_get(events, index) : NULL;
}

static const json_t *find_event(const struct profile *profile, const char *name)
{
	const json_t *event = NULL;

	for (size_t i = 0; (event = event_at(profile, i)); i++) {
		if (text_equals(json_get_text(event, "name"), name))
			break;
	}
	return event;
}

struct event_traits event_traits_of(const struct profile *profile, const struct scale *scale)
{
	const json_t *event = find_event(profile, scale->name);

	if (scale->source == SOURCE_SIMULATED)
		return (struct event_traits){
			.is_named = true, .is_complete = true, .is_exact = true};
	if (!event)
		return (struct event_traits){0};
	return (struct event_traits){
		.is_named = true,
		.is_complete = json_get_bool(event, "takes_each") &&
			       json_get_number(event, "estimated") == 0 &&
			       json_get_number(event, "lost_samples") == 0,
		.is_exact = json_get_bool(event, "exact"),
		.is_partial = json_get_bool(event, "lacks_cores") ||
			      json_get_number(event, "sampled") <
				      WHOLE_FROM * json_get_number(event, "counted"),
	};
}

void placement_set_json(json_t *json, const struct weighing *weighing)
{
	const json_t *recording = json_object_get(weighing->profile->facts, "recording");
	bool is_exact = event_traits_of(weighing->profile, &weighing->scale).is_exact;

	json_set_bool(json, "exact", is_exact);
	json_set_bool(json, "skid_corrected",
		      is_exact || json_get_bool(recording, "skid_corrected"));
}

json_t *sampled_events_to_json(const struct profile *profile)
{
	static const char *const switches[] = {"takes_each", "exact", "lacks_cores"};
	static const char *const figures[] = {"coverage",  "counted",	   "sampled",
					      "estimated", "lost_samples", "throttles"};
	json_t *list = json_array();
	const json_t *event = NULL;

	for (size_t index = 0; (event = event_at(profile, index)); index++) {
		json_t *json = json_object();

		json_set_text(json, "name", json_get_text(event, "name") ?: "");
		json_set_text(json, "range", json_get_text(event, "range"));
		for (size_t i = 0; i < ARRAY_LENGTH(switches); i++)
			json_set_bool(json, switches[i], json_get_bool(event, switches[i]));
		for (size_t i = 0; i < ARRAY_LENGTH(figures); i++)
			json_set_quantity(json, figures[i], json_get_number(event, figures[i]));
		json_array_append_new(list, json);
	}
	return list;
}
