#include "agent/analyses/triage/usage.h"

#include <math.h>

#include "agent/meter/statistics_file.h"
#include "core/base/clock.h"

void usage_set_from_stat(struct usage *usage, const struct process_stat *stat, int64_t own_cpu_ns)
{
	usage->of[USAGE_CPU] =
		own_cpu_ns + stat->children_times.user_ns + stat->children_times.system_ns;
	usage->of[USAGE_USER] = stat->times.user_ns;
	usage->of[USAGE_SYSTEM] = stat->times.system_ns;
	usage->of[USAGE_MINOR_FAULTS] = stat->minor_faults;
	usage->of[USAGE_MAJOR_FAULTS] = stat->major_faults;
}

bool usage_set_from_io(struct usage *usage, const char *text)
{
	static const char *const keys[USAGE_COUNT] = {
		[USAGE_READ_BYTES] = "read_bytes", [USAGE_WRITE_BYTES] = "write_bytes",
		[USAGE_READ_CALLS] = "syscr",	   [USAGE_WRITE_CALLS] = "syscw",
		[USAGE_READ_CALL_BYTES] = "rchar", [USAGE_WRITE_CALL_BYTES] = "wchar",
	};
	struct usage parsed = *usage;

	for (int item = USAGE_FIRST_IO; item < USAGE_COUNT; item++) {
		parsed.of[item] = statistics_number(text, keys[item]);
		if (parsed.of[item] < 0)
			return false;
	}
	*usage = parsed;
	return true;
}

void usage_add_rusage(struct usage *usage, const struct rusage *rusage)
{
	int64_t user_ns = clock_timeval_ns(rusage->ru_utime);
	int64_t system_ns = clock_timeval_ns(rusage->ru_stime);

	usage->of[USAGE_CPU] += user_ns + system_ns;
	usage->of[USAGE_USER] += user_ns;
	usage->of[USAGE_SYSTEM] += system_ns;
	usage->of[USAGE_MINOR_FAULTS] += rusage->ru_minflt;
	usage->of[USAGE_MAJOR_FAULTS] += rusage->ru_majflt;
}

void usage_add(struct usage *usage, const struct usage *other, int sign)
{
	for (int item = 0; item < USAGE_COUNT; item++)
		usage->of[item] += sign * other->of[item];
}

int64_t usage_user_ns(const struct usage *usage)
{
	double user_ns = fmax((double)usage->of[USAGE_USER], 0);
	double system_ns = fmax((double)usage->of[USAGE_SYSTEM], 0);

	if (system_ns == 0)
		return usage->of[USAGE_CPU];
	return llround((double)usage->of[USAGE_CPU] * user_ns / (user_ns + system_ns));
}
