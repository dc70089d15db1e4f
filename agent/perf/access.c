#include "agent/perf/access.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>

#include "agent/perf/cpus.h"
#include "core/base/file.h"

#define PARANOID_PATH "/proc/sys/kernel/perf_event_paranoid"

enum {
	HIGHEST_USABLE_PARANOID_LEVEL = 2,
	DEFAULT_MAX_SAMPLE_RATE = 100000,
	PROBE_PERIOD_CYCLES = 200000,
	PROBE_ROUNDS = 200
};

struct perf_event_attr perf_attr_create(uint32_t type, uint64_t config)
{
	return (struct perf_event_attr){
		.type = type,
		.size = sizeof(struct perf_event_attr),
		.config = config,
		.disabled = 1,
		.exclude_kernel = 1,
		.exclude_hv = 1,
		.use_clockid = 1,
		.clockid = CLOCK_MONOTONIC,
	};
}

int perf_open(struct perf_event_attr *attr, pid_t pid, int cpu)
{
	return perf_open_on(attr, (struct perf_scope){pid, -1}, cpu);
}

int perf_open_on(struct perf_event_attr *attr, struct perf_scope scope, int cpu)
{
	return perf_open_in_group(attr, scope, cpu, -1);
}

int perf_open_in_group(struct perf_event_attr *attr, struct perf_scope scope, int cpu,
		       int leader_fd)
{
	bool is_cgroup = scope.cgroup_fd >= 0;

	return (int)syscall(SYS_perf_event_open, attr, is_cgroup ? scope.cgroup_fd : scope.tid, cpu,
			    leader_fd,
			    PERF_FLAG_FD_CLOEXEC | (is_cgroup ? PERF_FLAG_PID_CGROUP : 0));
}

int perf_paranoid_level(void)
{
	return (int)file_read_number(PARANOID_PATH, HIGHEST_USABLE_PARANOID_LEVEL);
}

int64_t perf_max_sample_rate(void)
{
	return file_read_number("/proc/sys/kernel/perf_event_max_sample_rate",
				DEFAULT_MAX_SAMPLE_RATE);
}

static struct error *filter_error(void)
{
	bool is_container =
		access("/.dockerenv", F_OK) == 0 || access("/run/.containerenv", F_OK) == 0;

	return error_create(
		ERROR_FORBIDDEN,
		is_container
			? "Start the container with `docker run --cap-add SYS_ADMIN IMAGE`, or "
			  "with --security-opt seccomp=unconfined. Podman takes the same flags."
			: "If a systemd unit starts Perfboard, run `sudo systemctl edit UNIT` and "
			  "add SystemCallFilter=perf_event_open. In a container, add "
			  "--security-opt seccomp=unconfined.",
		"A seccomp filter forbids perf events here");
}

struct error *perf_check_seccomp(void)
{
	struct perf_event_attr attr = perf_attr_create(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	int status = 0;

	if (prctl(PR_GET_SECCOMP) <= 0)
		return NULL;

	pid_t child = fork();

	if (child == 0) {
		setrlimit(RLIMIT_CORE, &(struct rlimit){0});
		_exit(perf_open(&attr, 0, -1) < 0 && (errno == EPERM || errno == ENOSYS));
	}
	if (child > 0)
		TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
	return status ? filter_error() : NULL;
}

static struct error *refusal(int code)
{
	int level = perf_paranoid_level();
	bool is_filtered = prctl(PR_GET_SECCOMP) > 0;

	/* The paranoid level answers EACCES; a seccomp filter is made to answer EPERM or ENOSYS. */
	if (is_filtered && code != EACCES)
		return filter_error();
	if (code == ENOSYS)
		return error_create(ERROR_UNSUPPORTED,
				    "Use a kernel built with CONFIG_PERF_EVENTS.",
				    "This kernel has no perf events");
	if (level > HIGHEST_USABLE_PARANOID_LEVEL)
		return error_create(
			ERROR_FORBIDDEN, "Run `" ALLOW_USER_SAMPLES_COMMAND "`.",
			"kernel.perf_event_paranoid is %d, which keeps this account from "
			"using perf events",
			level);
	return error_from_errno(code,
				"Check the security module's log (SELinux, AppArmor or lockdown).",
				"The kernel refused a perf event");
}

struct error *perf_open_error(int code)
{
	switch (code) {
	case EACCES:
	case EPERM:
	case ENOSYS:
		return refusal(code);
	case ESRCH:
		return error_create(ERROR_NOT_FOUND, NULL, "The process has ended");
	case EMFILE:
		return error_create(ERROR_FAILED, RAISE_OPEN_FILES_REMEDY,
				    "The limit on open files is too low for the perf events, which "
				    "take a few for each CPU");
	default:
		return error_from_errno(code, "Check that the kernel is Linux 4.18 or later.",
					"Cannot open a perf event");
	}
}

static bool opens(struct perf_event_attr attr)
{
	AUTO_FD int fd = perf_open(&attr, 0, -1);

	return fd >= 0;
}

struct counter_reading {
	uint64_t count;
	uint64_t running_ns;
};

static struct counter_reading spin_and_read(int fd)
{
	struct counter_reading reading = {0};

	for (volatile int spin = 0; spin < PROBE_PERIOD_CYCLES / 10; spin++)
		continue;
	return read(fd, &reading, sizeof(reading)) > 0 ? reading : (struct counter_reading){0};
}

/*
 * Some hypervisors offer a PMU that accepts events and never counts, or never interrupts. An event
 * that is allowed one overflow shows both: it counts up to its period, and then stands still.
 */
static bool cycles_can_be_sampled(void)
{
	struct perf_event_attr attr =
		perf_attr_create(PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES);
	struct counter_reading latest = {0};

	attr.sample_period = PROBE_PERIOD_CYCLES;
	attr.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING;

	AUTO_FD int fd = perf_open(&attr, 0, -1);

	if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_REFRESH, 1) != 0)
		return false;
	for (int round = 0; round < PROBE_ROUNDS; round++) {
		uint64_t before = latest.count;

		latest = spin_and_read(fd);
		if (latest.count == before && latest.count >= PROBE_PERIOD_CYCLES)
			return true;
	}
	/* On a hybrid CPU the event does not run while this process is on the other kind of core.
	 */
	return latest.count < PROBE_PERIOD_CYCLES && cpu_list_is_hybrid();
}

struct error *perf_abilities_probe(struct perf_abilities *out)
{
	struct perf_event_attr timer =
		perf_attr_create(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK);
	struct perf_event_attr with_kernel = timer;
	struct perf_event_attr with_build_ids = timer;
	struct perf_event_attr with_lost_count = timer;

	TRY(perf_check_seccomp());

	AUTO_FD int fd = perf_open(&timer, 0, -1);

	if (fd < 0)
		return perf_open_error(errno);
	with_kernel.exclude_kernel = 0;
	with_build_ids.build_id = 1;
	with_lost_count.read_format = PERF_FORMAT_LOST;
	*out = (struct perf_abilities){
		.can_sample_kernel = opens(with_kernel),
		.has_cycles = cycles_can_be_sampled(),
		.has_build_ids = opens(with_build_ids),
		.has_lost_count = opens(with_lost_count),
	};
	return NULL;
}
