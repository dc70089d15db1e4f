#include "agent/analyses/counters/count_rows.h"

#include <math.h>

#include "agent/analyses/counters/count_news.h"
#include "core/base/memory.h"

#define LATE_NOTE "It may lack the thread's first moments, which are under " OTHER_THREADS_NAME "."
#define OTHERS_NOTE                                                                                \
	"Threads that were too brief or too many to list, and the first moments of new ones."
#define NO_OTHERS_NOTE "It is known only where the total and each listed thread are exact."
#define ZERO_NOTE "A PMU also reads 0 for an event that it does not implement."

/* A thread's count is exact enough if all that no thread has is no more than this share of it. */
#define NEGLIGIBLE_SHARE 0.01

char *count_describe(const struct count_plan *plan, size_t slot, struct count count)
{
	const char *left_out = plan->slots.items[slot].note;

	if (count.source == SOURCE_UNAVAILABLE || !left_out)
		return text_copy(count.note);
	return count.note ? text_format("%s %s", count.note, left_out) : text_copy(left_out);
}

static void add_row(const struct count_plan *plan, size_t slot, struct count count,
		    struct buffer *payload)
{
	const struct counted_event *event = count_plan_event_of(plan, slot);
	AUTO_FREE char *note = count_describe(plan, slot, count);

	count.note = note;
	count_news_add_row(payload, event->name, event->named.unit, plan->slots.items[slot].group,
			   count);
}

void count_rows_add_totals(const struct count_plan *plan, const struct count *totals,
			   struct buffer *payload)
{
	for (size_t slot = 0; slot < plan->slots.count; slot++) {
		struct count total = totals[slot];

		if (count_plan_event_of(plan, slot)->lanes && !total.value && !total.note)
			total.note = ZERO_NOTE;
		add_row(plan, slot, total, payload);
	}
}

static struct count count_others(struct count total, const struct thread_list *threads, size_t slot)
{
	bool is_known = total.source == SOURCE_MEASURED;

	VECTOR_EACH(thread, threads) {
		struct count count = counted_thread_count(*thread, slot);

		is_known &= count.source != SOURCE_UNAVAILABLE && count.coverage == 1;
		total.value -= count.value;
	}
	if (!is_known)
		return (struct count){SOURCE_UNAVAILABLE, .note = NO_OTHERS_NOTE};
	return (struct count){SOURCE_MEASURED, fmax(0, total.value), 1, OTHERS_NOTE};
}

static struct count count_thread(const struct counted_thread *thread, size_t slot,
				 struct count others)
{
	struct count count = counted_thread_count(thread, slot);
	bool is_close =
		others.source == SOURCE_MEASURED && others.value <= NEGLIGIBLE_SHARE * count.value;

	if (thread->is_late && count.source == SOURCE_MEASURED && !is_close)
		return (struct count){SOURCE_ESTIMATED, count.value, count.coverage, LATE_NOTE};
	return count;
}

void count_rows_add_threads(const struct count_plan *plan, const struct count *totals,
			    const struct thread_list *threads, bool may_have_others,
			    struct buffer *payload)
{
	AUTO_FREE struct count *others = NEW_ARRAY(struct count, plan->slots.count);
	AUTO_VECTOR struct number_list slots = {0};

	/* What no thread can count is said once, with the totals. */
	for (uint32_t slot = 0; slot < plan->slots.count; slot++) {
		others[slot] = count_others(totals[slot], threads, slot);
		if (!count_plan_event_of(plan, slot)->lack)
			VECTOR_PUSH(&slots, slot);
	}
	VECTOR_EACH(thread, threads) {
		count_news_add_thread(payload, (uint32_t)(*thread)->pid, (uint32_t)(*thread)->tid,
				      (*thread)->name, (*thread)->process_name);
		VECTOR_EACH(slot, &slots)
			add_row(plan, *slot, count_thread(*thread, *slot, others[*slot]), payload);
	}
	if (may_have_others) {
		count_news_add_thread(payload, 0, 0, OTHER_THREADS_NAME, OTHER_THREADS_NAME);
		VECTOR_EACH(slot, &slots)
			add_row(plan, *slot, others[*slot], payload);
	}
	count_news_end_threads(payload);
}
