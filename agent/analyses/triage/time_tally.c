#include "agent/analyses/triage/time_tally.h"

#include <math.h>
#include <string.h>

/* When all threads are blocked, how likely it is that one which waits so holds up the others. */
enum rank {
	RANK_CHILD,
	RANK_CONDITION,
	RANK_TIMEOUT, /* on a condition, which then only its timeout can end */
	RANK_UNKNOWN,
	RANK_REQUEST,  /* for work from outside */
	RANK_INCIDENT, /* a timer is often a reporter's; a pipe leads within the target */
	RANK_WORK,
};

static enum rank rank_of(struct blockage blockage)
{
	struct wait_cause cause = blockage.cause;

	switch (cause.reason) {
	case REASON_CHILD:
		return RANK_CHILD;
	case REASON_CONDITION:
		return blockage.has_timeout ? RANK_TIMEOUT : RANK_CONDITION;
	case REASON_OTHER:
	case REASON_UNKNOWN:
		return cause.is_for_others ? RANK_CHILD : RANK_UNKNOWN;
	case REASON_SLEEP:
	case REASON_PIPE:
		return cause.is_for_others ? RANK_REQUEST : RANK_INCIDENT;
	default:
		return cause.is_for_others ? RANK_REQUEST : RANK_WORK;
	}
}

void time_tally_count_ready(struct time_tally *tally)
{
	tally->census.ready++;
}

void time_tally_count_blocked(struct time_tally *tally, struct thread_account *account,
			      struct blockage blockage)
{
	int rank = (int)rank_of(blockage);

	account->blockage = blockage;
	account->has_cause = true;
	account->may_have_blocked = true;
	time_tally_settle(tally, account);
	if (rank < tally->census.rank)
		return;
	if (rank > tally->census.rank) {
		memset(tally->census.blocked_by_reason, 0, sizeof(tally->census.blocked_by_reason));
		tally->census.blocked = 0;
		tally->census.rank = rank;
	}
	tally->census.blocked++;
	tally->census
		.blocked_by_reason[rank == RANK_TIMEOUT ? REASON_SLEEP : blockage.cause.reason]++;
}

void time_tally_end_look(struct time_tally *tally, int64_t since_last_ns)
{
	bool is_stalled = tally->census.blocked && !tally->census.ready;
	int64_t ready_ns = tally->census.ready * since_last_ns;

	if (ready_ns > tally->largest_look_ns)
		tally->largest_look_ns = ready_ns;
	tally->sampled_ready_ns += ready_ns;
	tally->busy_thread_ns += ready_ns;
	tally->looks++;
	tally->busy_ns += tally->census.ready ? since_last_ns : 0;
	for (int reason = 0; is_stalled && reason < REASON_COUNT; reason++)
		tally->interval.stalled_ns[reason] += since_last_ns *
						      tally->census.blocked_by_reason[reason] /
						      tally->census.blocked;
	memset(&tally->census, 0, sizeof(tally->census));
}

void time_tally_settle(struct time_tally *tally, struct thread_account *account)
{
	enum wait_reason reason =
		account->has_cause ? account->blockage.cause.reason : REASON_UNKNOWN;
	bool is_idle = account->has_cause && account->blockage.cause.is_for_others;

	/* What the books leave of such a thread's time was stolen, or is a wait not yet booked. */
	if (!account->may_have_blocked)
		account->unsettled_ns = 0;
	if (account->unsettled_ns <= 0)
		return;
	(is_idle ? tally->interval.idle_ns : tally->interval.blocked_ns)[reason] +=
		account->unsettled_ns;
	account->blocked_ns += account->unsettled_ns;
	account->unsettled_ns = 0;
}

void time_tally_close_account(struct time_tally *tally, struct thread_account *account,
			      bool lived_through)
{
	time_tally_settle(tally, account);
	if (lived_through &&
	    (!tally->has_witness || account->blocked_ns < tally->least_blocked_ns)) {
		tally->has_witness = true;
		tally->least_blocked_ns = account->blocked_ns;
	}
	account->blocked_ns = 0;
	account->may_have_blocked = false;
}

static int64_t sum_of(const int64_t times_ns[REASON_COUNT])
{
	int64_t sum_ns = 0;

	for (int reason = 0; reason < REASON_COUNT; reason++)
		sum_ns += times_ns[reason];
	return sum_ns;
}

/* The stalls that were seen, or else the waits that could have been stalls. */
static const int64_t *best_shares(const struct interval_times *times)
{
	if (sum_of(times->stalled_ns))
		return times->stalled_ns;
	return sum_of(times->blocked_ns) ? times->blocked_ns : times->idle_ns;
}

static double clamp(double value, double least, double most)
{
	return fmin(fmax(value, least), most);
}

/*
 * Looks tell how many threads are ready at once far better than how often any is, and the books
 * have the sum. So with one thread at work, nothing is left to chance.
 */
static double estimate_stalled_ns(const struct time_tally *tally, struct interval_books books)
{
	const struct interval_times *times = &tally->interval;
	double sampled_ns = (double)sum_of(times->stalled_ns);
	double blocked_ns = (double)(sum_of(times->blocked_ns) + sum_of(times->idle_ns));
	double at_once =
		tally->busy_ns ? (double)tally->busy_thread_ns / (double)tally->busy_ns : 1;
	double by_books_ns = (double)books.length_ns - (double)books.ready_ns / at_once;
	double chance_ns = (double)books.length_ns / sqrt(fmax((double)tally->looks, 1));

	/* Where no look met a stall, only what is certain counts. */
	if (sampled_ns == 0)
		return books.is_whole
			       ? clamp((double)(books.length_ns - books.ready_ns), 0, blocked_ns)
			       : 0;
	/* The books then lack the time that unseen threads spent in the queue. */
	if (!books.is_whole && 2 * tally->busy_thread_ns > 3 * books.ready_ns)
		return sampled_ns;
	/* A burst of many threads between two looks would throw it off further than chance can. */
	by_books_ns = clamp(by_books_ns, sampled_ns - chance_ns, sampled_ns + chance_ns);
	return clamp(by_books_ns, 0, blocked_ns);
}

struct interval_times time_tally_take_interval(struct time_tally *tally,
					       struct interval_books books)
{
	struct interval_times times = tally->interval;
	const int64_t *shares = best_shares(&tally->interval);
	double whole = (double)sum_of(shares);
	double stalled_ns = estimate_stalled_ns(tally, books);

	if (tally->has_witness)
		stalled_ns = fmin(stalled_ns, (double)tally->least_blocked_ns);
	for (int reason = 0; whole > 0 && reason < REASON_COUNT; reason++)
		times.stalled_ns[reason] = llround(stalled_ns * (double)shares[reason] / whole);
	tally->interval = (struct interval_times){0};
	tally->looks = tally->busy_ns = tally->busy_thread_ns = 0;
	tally->has_witness = false;
	return times;
}
