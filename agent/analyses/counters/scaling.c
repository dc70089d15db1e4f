#include "agent/analyses/counters/scaling.h"

#include <math.h>

/* The counters of two types of core are not read at one instant, so their times never quite agree.
 */
#define WHOLE_SHARE 0.999

void reading_join(struct reading *reading, struct reading part)
{
	reading->is_open |= part.is_open;
	reading->count += part.count;
	reading->running_ns += part.running_ns;
	reading->elsewhere_ns += part.elsewhere_ns;
	if (part.enabled_ns > reading->enabled_ns)
		reading->enabled_ns = part.enabled_ns;
}

struct reading reading_since(struct reading now, struct reading before)
{
	now.count -= before.count;
	now.enabled_ns -= before.enabled_ns;
	now.running_ns -= before.running_ns;
	now.elsewhere_ns -= before.elsewhere_ns;
	return now;
}

static bool is_whole(int64_t part_ns, int64_t whole_ns)
{
	return (double)part_ns >= WHOLE_SHARE * (double)whole_ns;
}

void count_tally_add(struct count_tally *tally, struct reading part)
{
	int64_t seen_ns = part.running_ns + part.elsewhere_ns;
	struct reading *sum = &tally->sum;

	sum->is_open |= part.is_open;
	sum->enabled_ns += part.enabled_ns;
	sum->running_ns += part.running_ns;
	sum->elsewhere_ns += part.elsewhere_ns;
	if (is_whole(seen_ns, part.enabled_ns))
		sum->count += part.count;
	else if (seen_ns > 0)
		sum->count += part.count * (double)part.enabled_ns / (double)seen_ns;
	else
		tally->unseen_ns += part.enabled_ns;
}

struct count count_tally_result(const struct count_tally *tally)
{
	const struct reading *sum = &tally->sum;
	double enabled_ns = (double)sum->enabled_ns;

	if (!sum->is_open)
		return (struct count){SOURCE_UNAVAILABLE, .note = "No counter was opened for it."};
	if (is_whole(sum->running_ns, sum->enabled_ns))
		return (struct count){SOURCE_MEASURED, sum->count, 1};

	double coverage = fmax(0, (double)sum->running_ns / enabled_ns);

	if (is_whole(sum->running_ns + sum->elsewhere_ns, sum->enabled_ns))
		return (struct count){SOURCE_MEASURED, sum->count, coverage};
	if (sum->running_ns <= 0)
		return (struct count){
			SOURCE_UNAVAILABLE,
			.note = "It never got a counter: the time was too short for its "
				"turn, or another program held them."};
	return (struct count){
		SOURCE_ESTIMATED,
		sum->count * enabled_ns / (enabled_ns - (double)tally->unseen_ns),
		coverage,
		"Scaled up, as it took turns on the counters with other events.",
	};
}

struct count reading_count(struct reading reading)
{
	struct count_tally tally = {0};

	count_tally_add(&tally, reading);
	return count_tally_result(&tally);
}
