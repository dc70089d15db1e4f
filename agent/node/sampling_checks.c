#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "agent/binary/kernel_symbols.h"
#include "agent/node/checklist.h"
#include "agent/perf/event_set.h"
#include "agent/process/process_list.h"
#include "agent/supervisor/system_target.h"
#include "core/base/file.h"
#include "core/base/words.h"
#include "core/query/units.h"

#define CHECK_OWN "Attaching to own processes"
#define CHECK_OTHERS "Attaching to others' processes"
#define CHECK_SYSTEM "Whole-system sampling"
#define CHECK_BUFFERS "Buffer size"
#define CHECK_BUILD_IDS "Build ids in records"
#define CHECK_LOST_COUNTS "Lost-sample counts"
#define AS_ROOT_COMMAND "sudo perfboard record -o run.perfboard --pid PID"

enum {
	NOBODY_UID = 65534,
	HIGH_RATE_KHZ = 10,
	KIB = 1024
};

/* What a recording with the default settings would set up. */
struct trial {
	struct sampling_plan plan;
	struct sampling_plan wanted;
	struct ring_set rings;
};

static void trial_deinit(struct trial *trial)
{
	ring_set_deinit(&trial->rings);
}
DEFINE_AUTO_DEINIT(trial)

/* The events are closed again before they are ever enabled. */
static struct error *trial_open_events(const struct trial *trial, enum sampling_range range,
				       pid_t pid)
{
	struct sampling_plan plan = trial->plan;
	struct event_set events = {.plan = &plan, .rings = &trial->rings};

	plan.range = range;

	struct error *error = event_set_add_thread(&events, pid, START_AT_EXEC);

	event_set_deinit(&events);
	return error;
}

static struct error *trial_start(struct trial *trial)
{
	AUTO(task_spec) struct task_spec spec = {0};
	AUTO_JSON json_t *warnings = json_array();

	task_spec_init(&spec);
	TRY(sampling_plan_create(&spec, warnings, &trial->wanted));
	TRY(sampling_plan_open_rings(&trial->wanted, &trial->rings));
	trial->plan = trial->wanted;
	sampling_plan_fit_rings(&trial->plan, &trial->rings);
	return trial_open_events(trial, RANGE_USER, getpid());
}

static void check_kernel_sampling(json_t *checks, const struct trial *trial)
{
	AUTO(error) struct error *error = trial_open_events(trial, RANGE_ALL, getpid());

	if (!error)
		check_ok(checks, CHECK_KERNEL_SAMPLING, "Time in the kernel can be sampled");
	else if (error->kind == ERROR_FORBIDDEN && perf_paranoid_level() > 1)
		check_unavailable(
			checks, CHECK_KERNEL_SAMPLING,
			"User mode works. Allow kernel samples until the next boot with this "
			"command.",
			ALLOW_KERNEL_SAMPLES_COMMAND,
			"kernel.perf_event_paranoid is %d, so time in the kernel cannot be sampled",
			perf_paranoid_level());
	else
		check_refused(checks, CHECK_KERNEL_SAMPLING, error);
}

static void check_kernel_symbols(json_t *checks)
{
	struct kernel_symbols *symbols =
		kernel_symbols_create(open("/proc/kallsyms", O_RDONLY | O_CLOEXEC));
	/* Root in a container usually lacks the capability. */
	bool may_read_log = geteuid() == 0 && prctl(PR_CAPBSET_READ, CAP_SYSLOG) == 1;

	if (kernel_symbols_are_visible(symbols))
		check_ok(checks, CHECK_KERNEL_SYMBOLS, "Kernel functions have names");
	else
		check_unavailable(
			checks, CHECK_KERNEL_SYMBOLS,
			"Show them until the next boot with this command.",
			!may_read_log && perf_paranoid_level() > 1
				? ALLOW_KERNEL_SAMPLES_COMMAND " kernel.kptr_restrict=0"
				: "sudo sysctl kernel.kptr_restrict=0",
			"/proc/kallsyms hides addresses, so kernel functions have no names");
	kernel_symbols_destroy(symbols);
}

/* Waits, as `uid`, until the socket is closed. */
static _Noreturn void be_subject(int socket, uid_t uid)
{
	char byte = 0;

	if (setresuid(uid, uid, uid) == 0 && prctl(PR_SET_DUMPABLE, 1) == 0 &&
	    write(socket, &byte, 1) == 1)
		_exit(read(socket, &byte, 1) < 0);
	_exit(1);
}

static struct error *attach_to(const struct trial *trial, pid_t pid)
{
	AUTO_FREE char *path = text_format("/proc/%d/maps", pid);
	AUTO_FD int maps = open(path, O_RDONLY | O_CLOEXEC);

	if (maps < 0)
		return error_create(ERROR_FORBIDDEN,
				    "Give Perfboard CAP_SYS_PTRACE; in a container, with `docker "
				    "run --cap-add SYS_PTRACE IMAGE`.",
				    "The kernel does not let Perfboard inspect them");
	return trial_open_events(trial, RANGE_USER, pid);
}

/* The trial is on a child, so that nobody's real process is touched. */
static struct error *attach_to_child(const struct trial *trial, uid_t uid)
{
	int ends[2];
	char byte = 0;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
		return perf_open_error(errno);

	pid_t child = fork();

	close(ends[child == 0 ? 0 : 1]);
	if (child == 0)
		be_subject(ends[1], uid);

	struct error *error = read(ends[0], &byte, 1) == 1
				      ? attach_to(trial, child)
				      : error_create(ERROR_FAILED, NULL,
						     "No process could be started to try it on");

	close(ends[0]);
	if (child > 0)
		waitpid(child, NULL, 0);
	return error;
}

/* Consumes the error. */
static void check_outcome(json_t *checks, const char *name, struct error *error, const char *detail)
{
	if (error)
		check_refused(checks, name, error);
	else
		check_ok(checks, name, "%s", detail);
	error_destroy(error);
}

/* Capabilities can give an ordinary account this right. */
static bool can_inspect_others(const struct process_access *access)
{
	AUTO(process_list) struct process_list list = {0};

	process_list_read(&list, access);
	VECTOR_EACH(process, &list.processes) {
		/* Anyone may open the maps of a process that is exiting, but not read its link. */
		if (process->uid != geteuid() && process->executable)
			return true;
	}
	return false;
}

static char *user_set_command(const struct process_access *access, const char *flags)
{
	AUTO_FREE char *user = words_quote(access->user ? access->user : "USER");

	return text_format("perfboard user set %s %s", user, flags);
}

static void check_others(json_t *checks, const struct trial *trial,
			 const struct process_access *access)
{
	static const char works[] = "Any account's processes can be sampled";
	AUTO_FREE char *grant = user_set_command(access, "--service-accounts ACCOUNT");

	if (access->fence && access->is_admin)
		check_limited(
			checks, CHECK_OTHERS, access->fence_remedy, NULL,
			"This node allows only the processes of the accounts that it acts as");
	else if (!access->is_everything)
		check_limited(checks, CHECK_OTHERS,
			      "An admin can grant accounts with this command.", grant,
			      "Members attach only to the service accounts granted to them, and "
			      "you have %zu",
			      access->uids.count - 1);
	else if (geteuid() == 0)
		check_outcome(checks, CHECK_OTHERS, attach_to_child(trial, NOBODY_UID), works);
	else if (can_inspect_others(access))
		check_ok(checks, CHECK_OTHERS, works);
	else
		check_unavailable(checks, CHECK_OTHERS, "Run Perfboard as root.", AS_ROOT_COMMAND,
				  "An ordinary account may sample only its own processes");
}

static struct error *open_on_all_cpus(const struct trial *trial)
{
	struct event_set events = {.plan = &trial->plan, .rings = &trial->rings};

	TRY(system_target_check(&(struct task_spec){.system = true}));

	struct error *error = event_set_add_cpus(&events, &(struct number_list){0}, -1);

	event_set_deinit(&events);
	return error;
}

static void check_system(json_t *checks, const struct trial *trial,
			 const struct process_access *access)
{
	AUTO_FREE char *promote = user_set_command(access, "--role admin");

	if (access->fence)
		check_unavailable(checks, CHECK_SYSTEM, access->system_remedy, NULL,
				  "This node does not allow it");
	else if (access->is_everything)
		check_outcome(checks, CHECK_SYSTEM, open_on_all_cpus(trial),
			      "Whatever runs on a CPU can be sampled");
	else
		check_unavailable(checks, CHECK_SYSTEM,
				  "An admin can give you the role with this command.", promote,
				  "Only admins can sample the whole system, CPUs or a cgroup");
}

static char *describe_lock_limit(void)
{
	struct rlimit limit = {0};

	getrlimit(RLIMIT_MEMLOCK, &limit);
	if (limit.rlim_cur == RLIM_INFINITY)
		return text_copy("unlimited");
	return text_format("%llu", (unsigned long long)limit.rlim_cur / KIB);
}

static unsigned stack_kib_at_high_rate(const struct trial *trial)
{
	struct sampling_plan plan = trial->wanted;

	plan.frequency_hz = HIGH_RATE_KHZ * 1000ULL;
	sampling_plan_fit_rings(&plan, &trial->rings);
	return plan.stack_bytes / KIB;
}

static void check_buffers(json_t *checks, const struct trial *trial)
{
	size_t bytes = ring_set_bytes(&trial->rings, RING_SAMPLES);
	size_t wanted_bytes = ring_set_largest_bytes(sampling_plan_ring_bytes(&trial->wanted));
	AUTO_FREE char *size = units_format((double)bytes, "bytes");
	AUTO_FREE char *wanted_size = units_format((double)wanted_bytes, "bytes");
	AUTO_FREE char *lock_limit = describe_lock_limit();
	AUTO_FREE char *detail = text_format("%s for each CPU, with stacks up to %u KiB deep", size,
					     trial->plan.stack_bytes / KIB);
	/* Twice over leaves room for the buffer of changes, and for pages of any size. */
	AUTO_FREE char *command =
		text_format("sudo sysctl kernel.perf_event_mlock_kb=%zu", 2 * wanted_bytes / KIB);

	if (bytes >= wanted_bytes)
		check_ok(checks, CHECK_BUFFERS, "%s", detail);
	else
		check_limited(
			checks, CHECK_BUFFERS,
			"Small buffers lose samples sooner, and at high rates keep less of each "
			"stack. This enlarges them until the next boot.",
			command,
			"%s (%u KiB at %d kHz); %s is wanted, but kernel.perf_event_mlock_kb is "
			"%lld and ulimit -l is "
			"%s",
			detail, stack_kib_at_high_rate(trial), HIGH_RATE_KHZ, wanted_size,
			(long long)file_read_number("/proc/sys/kernel/perf_event_mlock_kb", 0),
			lock_limit);
}

static void check_features(json_t *checks, const struct perf_abilities *abilities)
{
	if (abilities->has_cycles)
		check_ok(checks, CHECK_COUNTERS, "Cycles and instructions are counted");
	else
		check_unavailable(checks, CHECK_COUNTERS,
				  "In a virtual machine, have its host turn on the virtual PMU, or "
				  "use bare metal.",
				  NULL, "None count here, so a timer samples, and there is no IPC");
	if (abilities->has_build_ids)
		check_ok(checks, CHECK_BUILD_IDS, "The kernel identifies each mapped file");
	else
		check_limited(checks, CHECK_BUILD_IDS, "Linux 5.12 has them.", NULL,
			      "Without them, mapped files are identified by their inodes");
	if (abilities->has_lost_count)
		check_ok(checks, CHECK_LOST_COUNTS, "The kernel counts every lost sample");
	else
		check_limited(
			checks, CHECK_LOST_COUNTS, "Linux 6.0 has them.", NULL,
			"Without them, samples lost at the very end of a run may go uncounted");
}

static void refuse_all(json_t *checks, const struct error *error)
{
	static const char *const names[] = {CHECK_KERNEL_SAMPLING, CHECK_OWN,	     CHECK_OTHERS,
					    CHECK_SYSTEM,	   CHECK_BUFFERS,    CHECK_COUNTERS,
					    CHECK_BUILD_IDS,	   CHECK_LOST_COUNTS};

	check_refused(checks, CHECK_USER_SAMPLING, error);
	for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
		check_unavailable(checks, names[i], NULL, NULL, "It needs user-mode sampling");
}

void sampling_checks_add(json_t *checks, const struct process_access *access)
{
	AUTO(trial) struct trial trial = {0};
	AUTO(error) struct error *error = trial_start(&trial);

	if (error) {
		refuse_all(checks, error);
	} else {
		check_ok(checks, CHECK_USER_SAMPLING,
			 "Programs can be sampled, with their call stacks");
		check_kernel_sampling(checks, &trial);
		check_outcome(checks, CHECK_OWN, attach_to_child(&trial, geteuid()),
			      "Running processes can be sampled");
		check_others(checks, &trial, access);
		check_system(checks, &trial, access);
		check_buffers(checks, &trial);
		check_features(checks, &trial.plan.abilities);
	}
	check_kernel_symbols(checks);
}
