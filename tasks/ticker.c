#include "tasks/ticker.h"

#include "core/base/lock.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "tasks/log.h"

struct ticker {
	tick_function *tick;
	void *context;
	pthread_t thread;
	bool has_thread;

	pthread_mutex_t lock; /* guards the rest */
	pthread_cond_t changed;
	bool is_woken;
	bool is_stopping;
};

/* Returns whether to go on. A pause ends on a whole second of the clock, when turns are due. */
static bool pause_ticking(struct ticker *ticker, bool has_more)
{
	int64_t rest_ns = NS_PER_S - clock_read_ns(CLOCK_REALTIME) % NS_PER_S;
	/* Even with more to do, others get a moment at the locks that the work takes. */
	int64_t deadline_ns = clock_monotonic_ns() + (has_more ? 5 * NS_PER_MS : rest_ns);
	LOCK_SCOPE(&ticker->lock);

	while (!ticker->is_woken && !ticker->is_stopping &&
	       condition_wait_until(&ticker->changed, &ticker->lock, deadline_ns))
		continue;
	ticker->is_woken = false;
	return !ticker->is_stopping;
}

static void *keep_ticking(void *argument)
{
	struct ticker *ticker = argument;
	AUTO_FREE char *last_failure = NULL;
	bool has_more = false;

	do {
		has_more = false;

		AUTO(error) struct error *error = ticker->tick(ticker->context, &has_more);

		if (error && !text_equals(error->message, last_failure))
			log_error(error);
		text_replace(&last_failure, error ? text_copy(error->message) : NULL);
	} while (pause_ticking(ticker, has_more));
	return NULL;
}

struct error *ticker_create(tick_function *tick, void *context, struct ticker **out)
{
	struct ticker *ticker = NEW(struct ticker);

	ticker->tick = tick;
	ticker->context = context;
	pthread_mutex_init(&ticker->lock, NULL);
	pthread_cond_init(&ticker->changed, NULL);

	int code = pthread_create(&ticker->thread, NULL, keep_ticking, ticker);

	ticker->has_thread = code == 0;
	if (code) {
		ticker_destroy(ticker);
		return error_from_errno(code, "Raise this account's limit of processes.",
					"Cannot start a thread");
	}
	*out = ticker;
	return NULL;
}

static void raise_flag(struct ticker *ticker, bool *flag)
{
	LOCK_SCOPE(&ticker->lock);

	*flag = true;
	pthread_cond_signal(&ticker->changed);
}

void ticker_wake(struct ticker *ticker)
{
	raise_flag(ticker, &ticker->is_woken);
}

void ticker_destroy(struct ticker *ticker)
{
	if (!ticker)
		return;
	raise_flag(ticker, &ticker->is_stopping);
	if (ticker->has_thread)
		pthread_join(ticker->thread, NULL);
	pthread_cond_destroy(&ticker->changed);
	pthread_mutex_destroy(&ticker->lock);
	free(ticker);
}
