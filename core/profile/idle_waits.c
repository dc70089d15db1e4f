#include "core/profile/idle_waits.h"

#include "core/base/memory.h"
#include "core/profile/standstills.h"

/* With less than both, as shares of the elapsed time, a program did nothing but wait for work. */
#define LEAST_BLOCKED_SHARE 0.01
#define LEAST_BUSY_SHARE 0.10

/* Thread time, by what became of it. */
struct balance {
	double blocked_ns; /* and kept */
	double runnable_ns;
	double running_ns;
	double idle_ns; /* without housekeeping */
	double elapsed_ns;
};

static struct balance take_balance(const struct wait_roles *roles, const bool *is_idle)
{
	const struct profile *profile = roles->profile;
	struct balance balance = {0};

	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct sample *wait = &profile->samples.items[i];

		if (wait->metric != roles->index->metric)
			continue;
		if (wait_labels_of(roles->index, wait)->reason == REASON_CPU)
			balance.runnable_ns += (double)wait->weight;
		else if (!is_idle[i])
			balance.blocked_ns += (double)wait->weight;
		else if (wait_role_of(roles, wait) != ROLE_HOUSEKEEPING)
			balance.idle_ns += (double)wait->weight;
	}
	VECTOR_EACH(row, &profile->thread_times)
		balance.running_ns += (double)row->running_ns;
	VECTOR_EACH(execution, &profile->executions)
		balance.elapsed_ns += (double)execution->elapsed_ns;
	return balance;
}

static bool has_real_work(const struct balance *balance)
{
	if (balance->blocked_ns + balance->runnable_ns <= 0)
		return false;
	return balance->blocked_ns >= LEAST_BLOCKED_SHARE * balance->elapsed_ns ||
	       balance->running_ns + balance->runnable_ns >= LEAST_BUSY_SHARE * balance->elapsed_ns;
}

/* In a server without load or a program that hangs, the waiting for work is the answer. */
static void keep_an_answer(const struct wait_roles *roles, bool *is_idle)
{
	const struct profile *profile = roles->profile;
	struct balance balance = take_balance(roles, is_idle);
	bool has_only_housekeeping = balance.idle_ns + balance.blocked_ns <= 0;

	if (has_real_work(&balance))
		return;
	for (size_t i = 0; i < profile->samples.count; i++)
		is_idle[i] = is_idle[i] && !has_only_housekeeping &&
			     wait_role_of(roles, &profile->samples.items[i]) == ROLE_HOUSEKEEPING;
}

bool *idle_waits_judge(const struct profile *profile, const struct wait_index *index)
{
	AUTO(wait_roles) struct wait_roles roles = wait_roles_create(profile, index);
	AUTO_FREE bool *holds_up = standstills_find_causes(&roles);
	bool *is_idle = NEW_ARRAY(bool, profile->samples.count);

	for (size_t i = 0; i < profile->samples.count; i++) {
		const struct sample *wait = &profile->samples.items[i];
		enum wait_role role =
			wait->metric == index->metric ? wait_role_of(&roles, wait) : ROLE_WORK;

		is_idle[i] = role == ROLE_EXPECTANT ? !holds_up[wait->stack] : role != ROLE_WORK;
	}
	keep_an_answer(&roles, is_idle);
	return is_idle;
}
