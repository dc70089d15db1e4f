#include "agent/waiting/wait_history.h"

#include <sys/param.h>

#include "agent/waiting/clue.h"
#include "core/base/clock.h"

/* A look that took longer was interrupted, and cannot be told which of several waits it saw. */
#define BRISK_LOOK_NS (200 * NS_PER_US)

enum {
	/* How many seen waits on either side are compared: fewer at a high rate. */
	WIDEST_REACH = 128,
	NARROWEST_REACH = 8,
	EXAMPLES_PER_STACK = 12,
	COMPARISON_BUDGET = 40000,
};

struct noted_waits {
	struct noted_wait *items;
	size_t count;
	size_t capacity;
};

static bool is_known(const struct noted_wait *wait)
{
	return wait->identity.stack != NO_INDEX;
}

static bool goes_on_from(const struct noted_wait *wait, const struct ledger_span *span)
{
	return wait->was_blocked && span->start_ns == wait->to_ns &&
	       (span->is_continued || span->state == THREAD_RUNNABLE);
}

static int compare_starts(const void *left, const void *right)
{
	return COMPARE(((const struct ledger_span *)left)->start_ns,
		       ((const struct ledger_span *)right)->start_ns);
}

static int64_t work_before(const struct noted_wait *previous, int64_t time_ns)
{
	return time_ns - previous->to_ns + (previous->was_blocked ? 0 : previous->work_ns);
}

static void group_spans(struct wait_history *history, struct noted_waits *waits)
{
	VECTOR_SORT(&history->spans, compare_starts);
	VECTOR_EACH(span, &history->spans) {
		if (!waits->count && goes_on_from(&history->last, span)) {
			VECTOR_PUSH(waits, history->last);
			VECTOR_LAST(waits).span_count = 0;
		} else if (!waits->count || !goes_on_from(&VECTOR_LAST(waits), span)) {
			VECTOR_PUSH(waits, (struct noted_wait){
						   .from_ns = span->start_ns,
						   .work_ns = work_before(
							   waits->count ? &VECTOR_LAST(waits)
									: &history->last,
							   span->start_ns),
						   .identity = NO_IDENTITY,
						   .was_blocked = span->state == THREAD_BLOCKED,
					   });
		}
		VECTOR_LAST(waits).to_ns = span->start_ns + span->length_ns;
		VECTOR_LAST(waits).span_count++;
	}
}

/*
 * The kernel's records tell whether the thread woke during a look. If it did, it was in the same
 * call before and after, so that is still a good guess for the wait that took most of the time.
 */
static void match_glimpse(const struct glimpse *glimpse, struct noted_waits *waits)
{
	struct noted_wait *best = NULL;
	int64_t best_ns = -1;
	size_t touched = 0;

	for (size_t i = VECTOR_UPPER_BOUND(waits, to_ns, glimpse->from_ns);
	     i < waits->count && waits->items[i].from_ns < glimpse->to_ns; i++) {
		struct noted_wait *wait = &waits->items[i];
		int64_t shared_ns =
			MIN(wait->to_ns, glimpse->to_ns) - MAX(wait->from_ns, glimpse->from_ns);

		touched++;
		if (wait->was_blocked && shared_ns > best_ns) {
			best = wait;
			best_ns = shared_ns;
		}
	}
	if (!best || (is_known(best) && !best->is_estimated && !glimpse->is_of_stop) ||
	    (touched > 1 && glimpse->to_ns - glimpse->from_ns > BRISK_LOOK_NS))
		return;
	if (glimpse->needs_proof && (touched > 1 || glimpse->to_ns > best->to_ns))
		return;
	best->identity = glimpse->identity;
	best->is_estimated = touched > 1 || glimpse->is_guess;
}

static struct wait_outline outline_of(const struct noted_wait *wait)
{
	if (!wait || !wait->was_blocked)
		return (struct wait_outline){NO_IDENTITY};
	return (struct wait_outline){wait->identity, resemblance_scale(wait->to_ns - wait->from_ns),
				     resemblance_scale(wait->work_ns)};
}

struct traits_list {
	struct wait_traits *items;
	size_t count;
	size_t capacity;
};

/* One for each wait that was blocked. */
static void describe(const struct wait_history *history, const struct noted_waits *waits,
		     struct traits_list *out)
{
	const struct noted_wait *before = &history->last;

	VECTOR_EACH(wait, waits) {
		if (!wait->was_blocked)
			continue;
		if (out->count)
			VECTOR_LAST(out).after = outline_of(wait);
		VECTOR_PUSH(out, (struct wait_traits){
					 .ordinal = history->settled_count + out->count,
					 .before = outline_of(before),
					 .own = outline_of(wait),
					 .after = outline_of(NULL),
				 });
		before = wait;
	}
}

static void estimate(const struct wait_history *history, const struct wait_traits *traits,
		     size_t reach, struct noted_wait *wait)
{
	size_t middle = VECTOR_UPPER_BOUND(&history->examples, ordinal, traits->ordinal);
	size_t first = middle - MIN(middle, reach);
	size_t end = MIN(middle + reach, history->examples.count);
	const struct wait_traits *like =
		end ? resemblance_find(traits, history->examples.items + first, end - first) : NULL;

	if (like) {
		wait->identity = like->own.seen_as;
		wait->is_estimated = true;
	}
}

/* Keeps the latest of each stack, so that frequent waits do not push out those seldom seen. */
static void thin_examples(struct wait_history *history)
{
	AUTO(map) struct map count_by_stack = {0};
	struct wait_traits *items = history->examples.items;
	size_t first = history->examples.count;

	for (size_t i = first; i-- > 0 && history->examples.count - first < WIDEST_REACH;) {
		uint32_t count = map_get(&count_by_stack, items[i].own.seen_as.stack) + 1;

		map_put(&count_by_stack, items[i].own.seen_as.stack, count);
		if (count < EXAMPLES_PER_STACK)
			items[--first] = items[i];
	}
	VECTOR_DROP_FRONT(&history->examples, first);
}

/* Examples that are not yet due are dropped, and found again next time. */
static void estimate_all(struct wait_history *history, struct noted_waits *waits, size_t due)
{
	AUTO_VECTOR struct traits_list traits = {0};
	size_t reach = MIN(MAX(COMPARISON_BUDGET / due, NARROWEST_REACH), WIDEST_REACH);
	size_t kept = history->examples.count;
	size_t next = 0;

	describe(history, waits, &traits);
	VECTOR_EACH(each, &traits) {
		if (each->own.seen_as.stack != NO_INDEX)
			VECTOR_PUSH(&history->examples, *each);
	}
	for (size_t i = 0; i < due && next < traits.count; i++) {
		if (!waits->items[i].was_blocked)
			continue;
		if (is_known(&waits->items[i]))
			kept++;
		else
			estimate(history, &traits.items[next], reach, &waits->items[i]);
		next++;
	}
	history->settled_count += next;
	history->examples.count = kept;
	thin_examples(history);
}

static void release(const struct noted_wait *wait, struct ledger_span span,
		    const struct settling *settling)
{
	struct attribution_totals *totals = settling->totals;
	int64_t *total_ns = wait->is_estimated ? &totals->estimated_ns : &totals->seen_ns;

	if (span.state == THREAD_BLOCKED)
		*(is_known(wait) ? total_ns : &totals->unseen_ns) += span.length_ns;
	if (is_known(wait))
		span.site = (struct wait_site){wait->identity.stack,
					       wait->identity.clue |
						       (wait->is_estimated ? CLUE_ESTIMATED : 0)};
	VECTOR_PUSH(settling->out, span);
}

void wait_history_settle(struct wait_history *history, struct settling settling)
{
	AUTO_VECTOR struct noted_waits waits = {0};
	size_t released = 0;

	group_spans(history, &waits);

	size_t due = VECTOR_UPPER_BOUND(&waits, from_ns, settling.until_ns);

	if (!due)
		return;
	VECTOR_EACH(glimpse, &history->glimpses)
		match_glimpse(glimpse, &waits);
	if (settling.may_estimate)
		estimate_all(history, &waits, due);
	for (size_t i = 0; i < due; i++) {
		for (size_t left = waits.items[i].span_count; left; left--)
			release(&waits.items[i], history->spans.items[released++], &settling);
		if (waits.items[i].was_blocked)
			history->last = waits.items[i];
	}
	VECTOR_DROP_FRONT(&history->spans, released);
	VECTOR_DROP_FRONT(&history->glimpses, VECTOR_UPPER_BOUND(&history->glimpses, from_ns,
								 waits.items[due - 1].to_ns));
}

void wait_history_deinit(struct wait_history *history)
{
	vector_deinit(&history->spans);
	vector_deinit(&history->glimpses);
	vector_deinit(&history->examples);
}
