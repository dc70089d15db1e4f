#include "core/profile/wait_roles.h"

#include <fnmatch.h>

#include "core/base/memory.h"
#include "core/profile/arrange.h"

enum sign {
	SIGN_WORK = 1,	  /* a lock or a sleep that a runtime makes of a condition variable */
	SIGN_PARKED = 2,  /* a runtime's thread without work */
	SIGN_KEEPER = 4,  /* a runtime's own thread */
	SIGN_EVENTS = 8,  /* an event loop, or a wait for a signal */
	SIGN_ACCEPT = 16, /* a wait for a connection */
	SIGN_POLL = 32,	  /* poll or select, with which clients also wait for a reply */
	SIGN_BUILDER = 64 /* a program that polls for its children */
};

/* The name is a shell pattern that starts with a plain character. A list ends in NULL. */
struct sign_rule {
	const char *name;
	enum sign sign;
};

static const struct sign_rule function_rules[] = {
	{"take_gil", SIGN_WORK},
	{"ObjectMonitor::enter", SIGN_WORK},
	{"ObjectMonitor::EnterI", SIGN_WORK},
	{"JVM_Sleep*", SIGN_WORK},
	{"runtime.stopm", SIGN_PARKED},
	{"runtime.stoplockedm", SIGN_PARKED},
	{"runtime.notesleep", SIGN_PARKED},
	{"runtime.notetsleepg", SIGN_PARKED},
	{"runtime.netpoll", SIGN_PARKED},
	{"gomp_barrier_wait_end", SIGN_PARKED},
	{"runtime.sysmon", SIGN_KEEPER},
	{"runtime.templateThread", SIGN_KEEPER},
	{"background_thread_entry", SIGN_KEEPER},
	{"g_main_loop_run", SIGN_EVENTS},
	{"g_main_context_iteration", SIGN_EVENTS},
	{"sock_accept", SIGN_ACCEPT},
	{0},
};

static const struct sign_rule syscall_rules[] = {
	{"epoll_*wait*", SIGN_EVENTS},
	{"rt_sigtimedwait*", SIGN_EVENTS},
	{"rt_sigsuspend", SIGN_EVENTS},
	{"pause", SIGN_EVENTS},
	{"accept", SIGN_ACCEPT},
	{"accept4", SIGN_ACCEPT},
	{"poll", SIGN_POLL},
	{"ppoll*", SIGN_POLL},
	{"select", SIGN_POLL},
	{"pselect6*", SIGN_POLL},
	{0},
};

/* The kernel keeps 15 bytes of a name. */
static const struct sign_rule thread_rules[] = {
	{"VM Thread", SIGN_KEEPER},
	{"VM Periodic Tas*", SIGN_KEEPER},
	{"GC Thread#*", SIGN_KEEPER},
	{"G1 *", SIGN_KEEPER},
	{"C[12] CompilerThre*", SIGN_KEEPER},
	{"Reference Handl*", SIGN_KEEPER},
	{"Finalizer", SIGN_KEEPER},
	{"Signal Dispatch*", SIGN_KEEPER},
	{"Service Thread", SIGN_KEEPER},
	{"Monitor Deflati*", SIGN_KEEPER},
	{"Sweeper thread", SIGN_KEEPER},
	{"Notification Th*", SIGN_KEEPER},
	{"Common-Cleaner", SIGN_KEEPER},
	{"Attach Listener", SIGN_KEEPER},
	{"jemalloc_bg_thd", SIGN_KEEPER},
	{"make", SIGN_BUILDER},
	{"gmake", SIGN_BUILDER},
	{"ninja", SIGN_BUILDER},
	{0},
};

static uint8_t signs_of(const struct sign_rule *rules, const char *name)
{
	for (const struct sign_rule *rule = rules; rule->name; rule++) {
		if (rule->name[0] == name[0] && fnmatch(rule->name, name, 0) == 0)
			return (uint8_t)rule->sign;
	}
	return 0;
}

static uint8_t *read_stacks(const struct profile *profile)
{
	AUTO(call_table) struct call_table *owned = NULL;
	const struct call_table *table = profile_call_table(profile, &owned);
	AUTO_FREE uint8_t *functions = NEW_ARRAY(uint8_t, profile->functions.count);
	uint8_t *stacks = NEW_ARRAY(uint8_t, profile->stacks.count);

	for (size_t i = 0; i < profile->functions.count; i++)
		functions[i] = signs_of(function_rules,
					profile_string(profile, profile->functions.items[i].name));
	for (size_t i = 0; i < profile->stacks.count; i++) {
		uint32_t parent = profile->stacks.items[i].parent;

		stacks[i] = parent == NO_INDEX ? 0 : stacks[parent];
		for (size_t at = table->starts.items[i]; at < table->starts.items[i + 1]; at++)
			stacks[i] |= functions[table->calls.items[at].function];
	}
	return stacks;
}

struct wait_roles wait_roles_create(const struct profile *profile, const struct wait_index *index)
{
	struct wait_roles roles = {
		.profile = profile,
		.index = index,
		.stack_signs = read_stacks(profile),
		.label_signs = NEW_ARRAY(uint8_t, profile->label_sets.count + 1),
		.thread_signs = NEW_ARRAY(uint8_t, profile->threads.count),
	};

	for (size_t i = 0; i <= profile->label_sets.count; i++)
		roles.label_signs[i] =
			signs_of(syscall_rules, profile_string(profile, index->labels[i].syscall));
	for (size_t i = 0; i < profile->threads.count; i++)
		roles.thread_signs[i] = signs_of(
			thread_rules, profile_string(profile, profile->threads.items[i].name));
	VECTOR_EACH(sample, &profile->samples) {
		if (sample->thread != NO_INDEX)
			roles.thread_signs[sample->thread] |=
				roles.stack_signs[sample->stack] & SIGN_KEEPER;
	}
	return roles;
}

void wait_roles_deinit(struct wait_roles *roles)
{
	free(TAKE(roles->stack_signs));
	free(TAKE(roles->label_signs));
	free(TAKE(roles->thread_signs));
}

bool wait_roles_is_housekeeper(const struct wait_roles *roles, uint32_t thread)
{
	return roles->thread_signs[thread] & SIGN_KEEPER;
}

enum wait_role wait_role_of(const struct wait_roles *roles, const struct sample *wait)
{
	enum wait_reason reason = wait_labels_of(roles->index, wait)->reason;

	if (wait->thread == NO_INDEX || !wait_is_span(wait) || reason == REASON_CPU ||
	    reason == REASON_DISK || reason == REASON_MEMORY)
		return ROLE_WORK;

	unsigned signs = roles->stack_signs[wait->stack] | roles->thread_signs[wait->thread] |
			 roles->label_signs[(uint32_t)(wait->labels + 1)];

	if ((signs & SIGN_WORK) || (reason == REASON_LOCK && !(signs & SIGN_PARKED)))
		return ROLE_WORK;
	if (signs & SIGN_KEEPER)
		return ROLE_HOUSEKEEPING;
	if (signs & SIGN_ACCEPT)
		return ROLE_LISTENING;
	if (reason == REASON_CONDITION || reason == REASON_CHILD ||
	    (signs & (SIGN_PARKED | SIGN_EVENTS)) ||
	    ((signs & SIGN_POLL) && (signs & SIGN_BUILDER)))
		return ROLE_EXPECTANT;
	return ROLE_WORK;
}
