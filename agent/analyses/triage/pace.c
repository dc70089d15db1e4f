#include "agent/analyses/triage/pace.h"

#include <math.h>

#include "agent/meter/meter.h"
#include "core/base/clock.h"

/* What a look costs beyond what it measures of itself: waking up, and going back to sleep. */
#define WAKING_COST_NS (25 * NS_PER_US)

/* A short program is seen only if some looks may be taken before they are earned. */
#define CREDIT_NS (500 * NS_PER_MS)

/* Getting to know a thread costs about as much as making it, and is done once. */
#define NEW_THREAD_COST_NS (100 * NS_PER_US)

/* More would leave the series of a large target with hardly any readings. */
#define LONGEST_SURCHARGE_NS (1.0 * NS_PER_S)

#define FIRST_INTERVAL_NS (2.0 * NS_PER_MS)
#define USUAL_INTERVAL_NS (10.0 * NS_PER_MS)
#define LONGEST_INTERVAL_NS (250.0 * NS_PER_MS)

/* A reading goes ahead while the debt is below this, so that the series keep their grid. */
#define PATIENCE_NS (250 * NS_PER_MS)

enum {
	/* Elapsed time for each unit of cost. A target that is blocked does not miss the CPU. */
	PRICE = 100,
	SURCHARGE_WHILE_BUSY = 400,

	/* While nothing changes, the interval grows to this part of the time since something did.
	 */
	CALM_PART_WHILE_READY = 4,
	CALM_PART_WHILE_STALLED = 25,
};

void pace_restart(struct pace *pace, int64_t threads)
{
	uint64_t seed = (uint64_t)clock_monotonic_ns();

	*pace = (struct pace){.paid_at_ns = -CREDIT_NS, .most_threads = threads};
	for (size_t i = 0; i < ARRAY_LENGTH(pace->random); i++, seed >>= 16)
		pace->random[i] = (unsigned short)seed;
}

/* What is left of a look's cost once new threads have paid their part. */
static int64_t charged_cost_ns(struct pace *pace, const struct look_outcome *outcome)
{
	int64_t cost_ns = outcome->cost_ns;

	if (outcome->threads > pace->most_threads) {
		pace->allowance_ns += (outcome->threads - pace->most_threads) * NEW_THREAD_COST_NS;
		pace->most_threads = outcome->threads;
	}

	int64_t allowed_ns = cost_ns < pace->allowance_ns ? cost_ns : pace->allowance_ns;

	pace->allowance_ns -= allowed_ns;
	return WAKING_COST_NS + cost_ns - allowed_ns;
}

/* The elapsed time that earns a look. */
static int64_t price_ns(struct pace *pace, const struct look_outcome *outcome)
{
	double cost_ns = (double)charged_cost_ns(pace, outcome);
	double surcharge_ns = cost_ns * SURCHARGE_WHILE_BUSY * fmin(fmax(outcome->busy_cpus, 0), 1);

	return llround(cost_ns * PRICE + fmin(surcharge_ns, LONGEST_SURCHARGE_NS));
}

int64_t pace_next_look_ns(struct pace *pace, const struct look_outcome *outcome)
{
	int64_t now_ns = outcome->time_ns;

	if (outcome->found_change)
		pace->changed_at_ns = now_ns;
	if (pace->paid_at_ns < now_ns - CREDIT_NS)
		pace->paid_at_ns = now_ns - CREDIT_NS;
	pace->paid_at_ns += price_ns(pace, outcome);

	double usual_ns = fmin(FIRST_INTERVAL_NS + (double)now_ns / 8, USUAL_INTERVAL_NS);
	double calm_ns = (double)(now_ns - pace->changed_at_ns) /
			 (outcome->found_ready ? CALM_PART_WHILE_READY : CALM_PART_WHILE_STALLED);
	double wanted_ns = fmin(fmax(usual_ns, calm_ns), LONGEST_INTERVAL_NS);
	double interval_ns = fmax(wanted_ns, (double)(pace->paid_at_ns - now_ns));

	return now_ns + llround(interval_ns * (0.5 + erand48(pace->random)));
}

int64_t pace_next_reading_ns(const struct pace *pace, int64_t time_ns)
{
	int64_t earliest_ns = pace->paid_at_ns - PATIENCE_NS;

	return meter_next_reading_ns(earliest_ns > time_ns ? earliest_ns : time_ns);
}
