#include "agent/remote/retry.h"

#include <sodium.h>
#include <sys/param.h>

#include "core/base/clock.h"

#define FIRST_PAUSE_NS (200 * NS_PER_MS)
#define LONGEST_PAUSE_NS (4 * NS_PER_S)
#define REMINDER_INTERVAL_NS (600 * NS_PER_S)

bool retry_note_failure(struct retry *retry, const struct error *error)
{
	int64_t now_ns = clock_monotonic_ns();
	unsigned kind = 1U << error->kind;

	if (!retry->first_failure_ns)
		retry->first_failure_ns = now_ns;
	retry->pause_ns = MIN(MAX(2 * retry->pause_ns, FIRST_PAUSE_NS), LONGEST_PAUSE_NS);
	/* Agents that lost one server together should not all return together. */
	retry->due_ns =
		now_ns + retry->pause_ns - randombytes_uniform((uint32_t)(retry->pause_ns / 2));
	if ((retry->told_kinds & kind) && now_ns < retry->last_news_ns + REMINDER_INTERVAL_NS)
		return false;
	retry->told_kinds |= kind;
	retry->last_news_ns = now_ns;
	return true;
}
