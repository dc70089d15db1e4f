#include "core/query/regions/region_parts.h"

#include <math.h>

void provenance_set_json(json_t *json, const struct profile *profile, struct provenance provenance)
{
	json_set_text(json, "source", value_source_names[provenance.source]);
	json_set_text(json, "note",
		      provenance.note ? profile_string(profile, provenance.note) : NULL);
}

struct part_list {
	const struct profile *profile;
	double wall_ns;
	json_t *array;
};

static void add_part(const struct part_list *parts, const char *name, double time_ns,
		     struct provenance provenance)
{
	double known_ns = provenance.source == SOURCE_UNAVAILABLE ? NAN : time_ns;
	json_t *json = json_object();

	json_set_text(json, "name", name);
	json_set_quantity(json, "ns", known_ns);
	json_set_quantity(json, "share", known_ns / parts->wall_ns);
	provenance_set_json(json, parts->profile, provenance);
	json_array_append_new(parts->array, json);
}

/* People look for these, so they are listed even if they are zero. */
static bool is_always_listed(enum wait_reason reason)
{
	return reason == REASON_CPU || reason == REASON_LOCK || reason == REASON_DISK ||
	       reason == REASON_NETWORK;
}

static struct provenance provenance_of_wait(const struct region_sum *sum, enum wait_reason reason)
{
	struct provenance waits = sum->waits;

	/* That time is what the others leave of the wall time. */
	if (reason == REASON_UNKNOWN && waits.source == SOURCE_UNAVAILABLE)
		return (struct provenance){sum->time.source, waits.note};
	/* Only some of the rows knew the reason. */
	if (sum->waiting_ns[reason] > 0 && waits.source == SOURCE_UNAVAILABLE)
		waits.source = SOURCE_ESTIMATED;
	/* It may be among the unknown time, so zero would be a guess. */
	if (sum->waiting_ns[reason] == 0 && sum->waiting_ns[REASON_UNKNOWN] > 0 &&
	    waits.source != SOURCE_MEASURED)
		waits.source = SOURCE_UNAVAILABLE;
	return waits;
}

json_t *region_parts_to_json(const struct profile *profile, const struct region_sum *sum)
{
	struct part_list parts = {profile, sum->wall_ns, json_array()};
	double stall_ns = sum->stall.source == SOURCE_UNAVAILABLE ? 0 : sum->memory_stall_ns;
	bool is_stall_weaker = stall_ns > 0 && sum->stall.source > sum->time.source;

	add_part(&parts, RUNNING_REASON, sum->running_ns - stall_ns,
		 is_stall_weaker ? sum->stall : sum->time);
	add_part(&parts, MEMORY_STALL_PART, stall_ns, sum->stall);
	for (enum wait_reason reason = 0; reason < REASON_COUNT; reason++) {
		if (sum->waiting_ns[reason] > 0 || is_always_listed(reason))
			add_part(&parts, wait_reason_names[reason], sum->waiting_ns[reason],
				 provenance_of_wait(sum, reason));
	}
	return parts.array;
}
