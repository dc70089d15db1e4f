#include "core/query/thread_states.h"

#include "core/base/memory.h"

void thread_times_add(struct thread_times *sum, const struct thread_times *part)
{
	sum->lifetime_ns += part->lifetime_ns;
	sum->running_ns += part->running_ns;
	sum->runnable_ns += part->runnable_ns;
	sum->blocked_ns += part->blocked_ns;
	sum->unknown_ns += part->unknown_ns;
	sum->idle_ns += part->idle_ns;
	sum->delays += part->delays;
	sum->longest_delay_ns = fmax(sum->longest_delay_ns, part->longest_delay_ns);
}

/* Whether the filter's execution and threads take this member. */
static bool filter_takes_thread(const struct filter *filter, uint32_t member)
{
	const struct profile *run = filter->run;

	return member < run->threads.count && (!filter->threads || filter->threads[member]) &&
	       (filter->execution == NO_INDEX ||
		filter->execution == run->threads.items[member].execution);
}

double filter_count_waits(const struct filter *filter, const struct sample *wait)
{
	if (!filter_has_range(filter) || !wait_is_span(wait))
		return wait->waits;
	if (wait->waits == 0)
		return wait->time_ns <= filter->from_ns;

	int64_t within_ns = filter_overlap_ns(filter, wait->time_ns, wait->time_ns + wait->weight);

	return fmax(1, rint(wait->waits * (double)within_ns / (double)wait->weight));
}

static struct thread_times times_of_row(const struct thread_time *row)
{
	return (struct thread_times){
		.lifetime_ns = (double)(row->to_ns - row->from_ns),
		.running_ns = fmax(0, (double)row->running_ns),
		.runnable_ns = fmax(0, (double)row->runnable_ns),
		.blocked_ns = fmax(0, (double)row->blocked_ns),
		.unknown_ns = thread_time_unknown_ns(row),
		.delays = fmax(0, (double)row->delays),
		.longest_delay_ns = fmax(0, (double)row->longest_delay_ns),
	};
}

/* A row does not say when within it things happened, so in a range the waits themselves do. */
static struct thread_times times_of_row_in_range(const struct filter *filter,
						 const struct thread_time *row)
{
	double lifetime_ns = (double)filter_overlap_ns(filter, row->from_ns, row->to_ns);
	double share = lifetime_ns / (double)(row->to_ns - row->from_ns);

	return (struct thread_times){.lifetime_ns = lifetime_ns,
				     .unknown_ns = rint(share * thread_time_unknown_ns(row))};
}

static void add_wait(struct thread_times *times, const struct filter *filter,
		     const struct sample *wait)
{
	double length_ns =
		(double)filter_overlap_ns(filter, wait->time_ns, wait->time_ns + wait->weight);

	if (filter->waits->is_idle[wait - filter->run->samples.items])
		times->idle_ns += length_ns;
	if (!filter_has_range(filter) || length_ns == 0)
		return;
	if (wait_labels_of(filter->waits, wait)->reason != REASON_CPU) {
		times->blocked_ns += length_ns;
		return;
	}

	double count = filter_count_waits(filter, wait);

	times->runnable_ns += length_ns;
	times->delays += count;
	times->longest_delay_ns = fmax(times->longest_delay_ns, rint(length_ns / fmax(1, count)));
}

struct thread_times *thread_times_find(const struct filter *filter)
{
	const struct profile *run = filter->run;
	struct thread_times *all = NEW_ARRAY(struct thread_times, run->threads.count + 1);

	VECTOR_EACH(row, &run->thread_times) {
		if (!thread_time_is_span(row) || !filter_takes_thread(filter, row->thread))
			continue;

		struct thread_times times = filter_has_range(filter)
						    ? times_of_row_in_range(filter, row)
						    : times_of_row(row);

		thread_times_add(&all[row->thread], &times);
	}
	VECTOR_EACH(wait, &run->samples) {
		if (wait->metric == filter->waits->metric && wait_is_span(wait) &&
		    filter_takes_thread(filter, wait->thread))
			add_wait(&all[wait->thread], filter, wait);
	}
	for (size_t i = 0; i < run->threads.count && filter_has_range(filter); i++)
		all[i].running_ns = fmax(0, all[i].lifetime_ns - all[i].runnable_ns -
						    all[i].blocked_ns - all[i].unknown_ns);
	return all;
}
