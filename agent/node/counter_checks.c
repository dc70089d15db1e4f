#include "agent/analyses/counters/trial.h"
#include "agent/analyses/simulate/valgrind.h"
#include "agent/node/checklist.h"
#include "agent/perf/vendor_events.h"
#include "core/base/file.h"

#define CHECK_AT_ONCE "Events counted at once"
#define CHECK_KERNEL_EVENTS "Kernel events"
#define CHECK_SIMULATION "Cache simulation"
#define CHECK_VENDOR_NAMES "The CPU's own event names"

enum {
	MOST_COUNTERS = 32
};

/* Of an event that no fixed counter takes. */
static size_t count_free_counters(struct count_plan *plan)
{
	struct group_judge judge = trial_judge(plan);
	uint32_t copies[MOST_COUNTERS] = {0};
	size_t count = 0;

	error_destroy(count_plan_add_event(plan, "branch-misses", NULL));

	uint32_t lanes = plan->events.items[0].lanes;

	while (lanes && count < MOST_COUNTERS &&
	       judge.fits(&(struct count_group){{copies, count + 1}, lanes}, judge.context))
		count++;
	return count;
}

static void check_counter_count(json_t *checks, struct count_plan *plan)
{
	size_t count = count_free_counters(plan);

	if (!count)
		return;
	if (file_read_number("/proc/sys/kernel/nmi_watchdog", 0) == 1)
		check_limited(checks, CHECK_AT_ONCE, "This frees it until the next boot.",
			      "sudo sysctl kernel.nmi_watchdog=0",
			      "%zu, and more take turns; the NMI watchdog holds a counter", count);
	else
		check_ok(checks, CHECK_AT_ONCE, "%zu; more take turns, and are scaled up", count);
}

static void check_vendor_names(json_t *checks)
{
	struct vendor_events *vendor = vendor_events_create();
	AUTO_JSON json_t *names = vendor ? vendor_events_list(vendor) : NULL;

	if (!vendor)
		check_limited(checks, CHECK_VENDOR_NAMES, "Install libpfm4.",
			      "sudo apt-get install libpfm4",
			      "Without libpfm4, those events must be given by number");
	else if (!json_object_size(names))
		check_limited(checks, CHECK_VENDOR_NAMES, "Install a later libpfm4.", NULL,
			      "libpfm4 does not know this CPU, so give its events by number");
	else
		check_ok(checks, CHECK_VENDOR_NAMES, "libpfm4 knows %zu", json_object_size(names));
	vendor_events_destroy(vendor);
}

static void check_simulation(json_t *checks)
{
	AUTO_FREE char *path = NULL;
	AUTO(error) struct error *error = valgrind_find(&path);

	if (error)
		check_unavailable(checks, CHECK_SIMULATION, "Install it with this command.",
				  valgrind_install_command(), "--simulate needs Valgrind");
	else
		check_ok(checks, CHECK_SIMULATION, "Valgrind is there, for --simulate");
}

static void check_counting(json_t *checks, const struct process_access *access)
{
	const struct job job = {&(struct task_spec){0}, .access = access};
	AUTO(count_plan) struct count_plan plan = {0};
	AUTO(error) struct error *error = count_plan_init(&plan, &job, PMU_DIRECTORY);

	if (error) {
		check_unavailable(checks, CHECK_KERNEL_EVENTS, NULL, NULL,
				  "It needs user-mode sampling");
		return;
	}
	if (plan.abilities.can_sample_kernel)
		check_ok(checks, CHECK_KERNEL_EVENTS,
			 "Context switches, migrations and all page faults are counted");
	else
		check_limited(
			checks, CHECK_KERNEL_EVENTS,
			"Allow them until the next boot with this command.",
			ALLOW_KERNEL_SAMPLES_COMMAND,
			"Only user mode is counted: no migrations, and context switches only as "
			"a total");
	if (!plan.lanes.count)
		return;
	check_counter_count(checks, &plan);
	check_vendor_names(checks);
}

void counter_checks_add(json_t *checks, const struct process_access *access)
{
	check_counting(checks, access);
	check_simulation(checks);
}
