#include "agent/supervisor/system_target.h"

#include <errno.h>
#include <fcntl.h>

#include "agent/process/cgroup.h"
#include "agent/process/cpu_stat.h"
#include "agent/process/process_snapshot.h"
#include "core/base/memory.h"

struct system_target {
	struct target target;
	const struct task_spec *spec;
};

static struct cpu_times system_times(struct target *target)
{
	const struct system_target *system = (struct system_target *)target;

	if (target->cgroup_fd >= 0)
		return cgroup_times(target->cgroup_fd);
	return cpu_stat_read(&system->spec->cpus).busy;
}

static bool system_is_gone(struct target *target)
{
	return target->cgroup_fd >= 0 && faccessat(target->cgroup_fd, "cgroup.procs", F_OK, 0) != 0;
}

static void system_destroy(struct target *target)
{
	fd_close(&target->cgroup_fd);
	free(target);
}

static const struct target_operations operations = {system_times, system_is_gone, system_destroy};

static struct error *check_cpus(const struct task_spec *spec, const struct cpu_list *online)
{
	AUTO_VECTOR struct number_list numbers = {0};

	VECTOR_EACH(cpu, online)
		VECTOR_PUSH(&numbers, (uint32_t)cpu->number);
	VECTOR_EACH(wanted, &spec->cpus) {
		if (number_list_has(&numbers, *wanted))
			continue;

		AUTO_FREE char *choices = number_list_format(&numbers);
		struct error *error = error_create(ERROR_INVALID, NULL,
						   "CPU %u does not exist, or is offline", *wanted);

		return error_with_field(error_with_remedy(error, "Choose among %s.", choices),
					"cpus");
	}
	return NULL;
}

static struct error *try_event(int cgroup_fd, int cpu)
{
	struct perf_event_attr attr = perf_attr_create(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	AUTO_FD int fd = perf_open_on(&attr, (struct perf_scope){-1, cgroup_fd}, cpu);
	int code = errno;

	if (fd >= 0)
		return NULL;
	if (code == EACCES && perf_paranoid_level() > 0)
		return error_create(
			ERROR_FORBIDDEN,
			"Record as root, or run `sudo sysctl kernel.perf_event_paranoid=0`.",
			"kernel.perf_event_paranoid is %d, which keeps this account from "
			"sampling whole CPUs or cgroups",
			perf_paranoid_level());
	if (cgroup_fd >= 0 && (code == EBADF || code == ENOENT || code == EINVAL))
		return error_create(
			ERROR_INVALID,
			"Give a cgroup of version 2, or of the perf_event controller, on a "
			"kernel with CONFIG_CGROUP_PERF; or attach to its unit or container.",
			"The kernel cannot sample that cgroup");
	return perf_open_error(code);
}

struct error *system_target_check(const struct task_spec *spec)
{
	AUTO_VECTOR struct cpu_list online = {0};
	AUTO_FD int cgroup_fd = -1;

	cpu_list_read(&online);
	TRY(check_cpus(spec, &online));
	if (spec->cgroup)
		TRY(error_with_field(cgroup_open(spec->cgroup, &cgroup_fd), "cgroup"));
	return error_with_field(try_event(cgroup_fd, online.items[0].number),
				spec->cgroup ? "cgroup" : "system");
}

struct error *system_target_open(const struct job *job, struct recording *recording,
				 struct target **out)
{
	AUTO_VECTOR struct process_stat_list processes = {0};
	struct system_target *system = NEW(struct system_target);

	*system = (struct system_target){{&operations, .cgroup_fd = -1}, job->spec};
	*out = &system->target;
	if (job->spec->analysis == ANALYSIS_SYSTEM)
		return NULL;
	TRY(system_target_check(job->spec));
	if (job->spec->cgroup)
		TRY(cgroup_open(job->spec->cgroup, &system->target.cgroup_fd));
	if (recording->counting)
		return counting_add_cpus(recording->counting, system->target.cgroup_fd);
	TRY(event_set_add_cpus(&recording->events, &job->spec->cpus, system->target.cgroup_fd));
	/* Any process may yet move to those CPUs or into that cgroup. */
	process_stat_read_all(&processes);
	VECTOR_EACH(process, &processes)
		process_snapshot_post(process->pid, recording->recorder.channel);
	return NULL;
}
