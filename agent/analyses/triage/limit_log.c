#include "agent/analyses/triage/limit_log.h"

#include "core/base/clock.h"
#include "core/base/file.h"

/* A limit can be set or changed at any time. */
#define SEARCH_INTERVAL_NS (2 * NS_PER_S)

static const struct series_type types[LIMITED_RESOURCE_COUNT][FIGURE_COUNT] = {
	[LIMITED_CPU] =
		{
			[FIGURE_LIMIT] = {"target.cpu-quota", "milli", SERIES_LEVEL},
			[FIGURE_STRAIN] = {"target.throttled-time", "ns"},
		},
	[LIMITED_MEMORY] =
		{
			[FIGURE_LIMIT] = {"target.memory-limit-bytes", "bytes", SERIES_LEVEL},
			[FIGURE_USE] = {"target.cgroup-memory-bytes", "bytes", SERIES_LEVEL},
			[FIGURE_STRAIN] = {"target.memory-limit-hits", "count"},
			[FIGURE_REFAULTS] = {"target.refaults", "count"},
			[FIGURE_STALL] = {"target.memory-stall-time", "ns"},
		},
};

void limit_log_restart(struct limit_log *limit_log)
{
	cgroup_limits_deinit(&limit_log->limits);
	free(limit_log->cgroups);
	*limit_log = (struct limit_log){.mounts = limit_log->mounts};
}

void limit_log_follow(struct limit_log *limit_log, pid_t pid, int64_t time_ns)
{
	AUTO_FREE char *path = text_format("/proc/%d/cgroup", pid);
	AUTO_FREE char *cgroups = pid ? file_read_setting(path) : NULL;

	if (!cgroups || (text_equals(cgroups, limit_log->cgroups) &&
			 time_ns < limit_log->found_at_ns + SEARCH_INTERVAL_NS))
		return;
	if (!limit_log->mounts) {
		AUTO(buffer) struct buffer mounts = {0};

		error_destroy(file_read("/proc/self/mountinfo", SIZE_MAX, &mounts));
		limit_log->mounts = buffer_take(&mounts);
	}
	cgroup_limits_find(&limit_log->limits, cgroups, limit_log->mounts);
	text_replace(&limit_log->cgroups, TAKE(cgroups));
	limit_log->found_at_ns = time_ns;
}

static void write_resource(struct limit_log *limit_log, struct meter_log *log,
			   enum limited_resource resource, int64_t from_ns)
{
	struct limit_figures figures;

	if (!cgroup_limits_read(&limit_log->limits, resource, &figures))
		return;
	for (int figure = 0; figure < FIGURE_COUNT; figure++) {
		const struct series_type *type = &types[resource][figure];

		if (type->name && figures.of[figure] >= 0)
			meter_log_add_since(log, meter_log_series(log, type, NULL), from_ns,
					    figures.of[figure]);
	}
	if (resource == LIMITED_CPU && figures.of[FIGURE_STRAIN] >= 0) {
		limit_log->throttled_ns += figures.of[FIGURE_STRAIN];
		meter_log_set_counter(log, "throttled-time", "ns", SOURCE_MEASURED,
				      limit_log->throttled_ns, NULL);
	}
}

void limit_log_write(struct limit_log *limit_log, struct meter_log *log, int64_t from_ns)
{
	static const struct series_type kills_type = {"target.oom-kills", "count"};
	int64_t kills = cgroup_limits_read_kills(&limit_log->limits);

	for (int resource = 0; resource < LIMITED_RESOURCE_COUNT; resource++)
		write_resource(limit_log, log, resource, from_ns);
	limit_log->has_kills |= kills > 0;
	if (limit_log->has_kills && kills >= 0)
		meter_log_add_since(log, meter_log_series(log, &kills_type, NULL), from_ns, kills);
}

void limit_log_deinit(struct limit_log *limit_log)
{
	limit_log_restart(limit_log);
	free(limit_log->mounts);
}
