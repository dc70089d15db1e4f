#include "agent/analyses/triage/cgroup_limits.h"

#include <ctype.h>
#include <string.h>

#include "agent/analyses/triage/cgroup_place.h"
#include "agent/meter/statistics_file.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/path.h"

/* Version 1 spells "no limit" as the largest multiple of a page. */
#define UNLIMITED_BYTES (1LL << 62)

static char *read_text(const struct limiting_cgroup *cgroup, const char *name)
{
	AUTO_FREE char *path = path_join(cgroup->folder, name);

	return file_read_setting(path);
}

/* -1 also for "max". */
static int64_t read_number(const struct limiting_cgroup *cgroup, const char *name)
{
	AUTO_FREE char *text = read_text(cgroup, name);

	return text && isdigit((unsigned char)text[0]) ? strtoll(text, NULL, 10) : -1;
}

static int64_t read_quota(const struct limiting_cgroup *cgroup)
{
	int64_t quota_and_period[2];

	if (cgroup->is_version_2) {
		AUTO_FREE char *text = read_text(cgroup, "cpu.max");

		statistics_columns(text, quota_and_period, 2);
	} else {
		quota_and_period[0] = read_number(cgroup, "cpu.cfs_quota_us");
		quota_and_period[1] =
			quota_and_period[0] > 0 ? read_number(cgroup, "cpu.cfs_period_us") : -1;
	}
	return quota_and_period[1] > 0 ? 1000 * quota_and_period[0] / quota_and_period[1] : -1;
}

static int64_t read_memory_limit(const struct limiting_cgroup *cgroup)
{
	int64_t hard =
		read_number(cgroup, cgroup->is_version_2 ? "memory.max" : "memory.limit_in_bytes");
	int64_t soft = cgroup->is_version_2 ? read_number(cgroup, "memory.high") : -1;

	if (soft >= 0 && (hard < 0 || soft < hard))
		return soft;
	return hard < UNLIMITED_BYTES ? hard : -1;
}

static int64_t read_throttled_ns(const struct limiting_cgroup *cgroup)
{
	AUTO_FREE char *text = read_text(cgroup, "cpu.stat");
	int64_t microseconds = statistics_number(text, "throttled_usec");

	return microseconds >= 0 ? microseconds * NS_PER_US
				 : statistics_number(text, "throttled_time");
}

static int64_t sum_known(int64_t left, int64_t right)
{
	if (left < 0 || right < 0)
		return left < 0 ? right : left;
	return left + right;
}

static int64_t read_limit_hits(const struct limiting_cgroup *cgroup)
{
	if (!cgroup->is_version_2)
		return sum_known(read_number(cgroup, "memory.failcnt"),
				 read_number(cgroup, "memory.memsw.failcnt"));

	AUTO_FREE char *text = read_text(cgroup, "memory.events");

	return sum_known(statistics_number(text, "high"), statistics_number(text, "max"));
}

/* Linux 5.9 split the one figure in two. Version 1 gives the subtree's under a prefix. */
static int64_t read_refaults(const struct limiting_cgroup *cgroup)
{
	static const char *const suffixes[] = {"", "_anon", "_file"};
	AUTO_FREE char *text = read_text(cgroup, "memory.stat");
	int64_t refaults = -1;

	for (size_t i = 0; i < ARRAY_LENGTH(suffixes); i++) {
		AUTO_FREE char *key =
			text_format("%sworkingset_refault%s", cgroup->is_version_2 ? "" : "total_",
				    suffixes[i]);

		refaults = sum_known(refaults, statistics_number(text, key));
	}
	return refaults;
}

static void read_memory(const struct limiting_cgroup *cgroup, struct limit_figures *figures)
{
	AUTO_FREE char *pressure =
		cgroup->is_version_2 ? read_text(cgroup, "memory.pressure") : NULL;
	int64_t hits = read_limit_hits(cgroup);

	figures->of[FIGURE_USE] = read_number(
		cgroup, cgroup->is_version_2 ? "memory.current" : "memory.usage_in_bytes");
	figures->of[FIGURE_STALL] = statistics_pressure_ns(pressure, "some");
	/* That file is costly, and of interest only once the limit evicts pages. */
	if (hits != figures->of[FIGURE_STRAIN] || cgroup->strain)
		figures->of[FIGURE_REFAULTS] = read_refaults(cgroup);
	figures->of[FIGURE_STRAIN] = hits;
}

/* Returns the levels, and how far the totals have grown. */
static struct limit_figures refresh(struct limiting_cgroup *cgroup)
{
	struct limit_figures before = cgroup->last;

	if (cgroup->resource == LIMITED_CPU)
		cgroup->last.of[FIGURE_STRAIN] = read_throttled_ns(cgroup);
	else
		read_memory(cgroup, &cgroup->last);

	struct limit_figures news = cgroup->last;

	for (int figure = FIGURE_FIRST_TOTAL; figure < FIGURE_COUNT; figure++) {
		if (news.of[figure] < 0)
			continue;
		if (before.of[figure] < 0 || before.of[figure] > news.of[figure])
			news.of[figure] = 0;
		else
			news.of[figure] -= before.of[figure];
	}
	cgroup->strain += news.of[FIGURE_STRAIN] > 0 ? news.of[FIGURE_STRAIN] : 0;
	return news;
}

static void add_if_limiting(struct cgroup_limits *limits, const struct cgroup_limits *known,
			    struct limiting_cgroup cgroup)
{
	int64_t limit =
		cgroup.resource == LIMITED_CPU ? read_quota(&cgroup) : read_memory_limit(&cgroup);
	bool is_known = false;

	if (limit < 0)
		return;
	VECTOR_EACH(old, &known->cgroups) {
		if (old->resource == cgroup.resource && text_equals(old->folder, cgroup.folder)) {
			cgroup = *old;
			is_known = true;
		}
	}
	if (!is_known) {
		memset(&cgroup.last, -1, sizeof(cgroup.last));
		refresh(&cgroup);
	}
	cgroup.folder = text_copy(cgroup.folder);
	cgroup.last.of[FIGURE_LIMIT] = limit;
	VECTOR_PUSH(&limits->cgroups, cgroup);
}

static int64_t read_kills(const char *path)
{
	AUTO_FREE char *text = path ? file_read_setting(path) : NULL;

	return statistics_number(text, "oom_kill");
}

/* In version 2 a cgroup has the file only if its parent hands the controller down. */
static void find_kills(struct cgroup_limits *limits, const struct cgroup_limits *known,
		       const struct limiting_cgroup *cgroup)
{
	AUTO_FREE char *path = path_join(
		cgroup->folder, cgroup->is_version_2 ? "memory.events" : "memory.oom_control");

	limits->last_kills =
		text_equals(path, known->kills_path) ? known->last_kills : read_kills(path);
	if (limits->last_kills >= 0)
		limits->kills_path = TAKE(path);
}

void cgroup_limits_find(struct cgroup_limits *limits, const char *cgroups, const char *mounts)
{
	static const char *const controllers[LIMITED_RESOURCE_COUNT] = {"cpu", "memory"};
	struct cgroup_limits known = *limits;

	*limits = (struct cgroup_limits){0};
	for (int resource = 0; resource < LIMITED_RESOURCE_COUNT; resource++) {
		AUTO(cgroup_place) struct cgroup_place place = {0};

		if (!cgroup_place_find(cgroups, mounts, controllers[resource], &place))
			continue;
		do {
			const struct limiting_cgroup cgroup = {place.folder, resource,
							       place.is_version_2};

			add_if_limiting(limits, &known, cgroup);
			if (resource == LIMITED_MEMORY && !limits->kills_path)
				find_kills(limits, &known, &cgroup);
		} while (cgroup_place_go_up(&place));
	}
	cgroup_limits_deinit(&known);
}

static bool presses_more(const struct limiting_cgroup *left, const struct limiting_cgroup *right)
{
	if (left->strain != right->strain)
		return left->strain > right->strain;
	return left->last.of[FIGURE_LIMIT] < right->last.of[FIGURE_LIMIT];
}

bool cgroup_limits_read(struct cgroup_limits *limits, enum limited_resource resource,
			struct limit_figures *out)
{
	const struct limiting_cgroup *chosen = NULL;

	VECTOR_EACH(cgroup, &limits->cgroups) {
		if (cgroup->resource != resource)
			continue;

		struct limit_figures news = refresh(cgroup);

		if (!chosen || presses_more(cgroup, chosen)) {
			chosen = cgroup;
			*out = news;
		}
	}
	return chosen;
}

int64_t cgroup_limits_read_kills(struct cgroup_limits *limits)
{
	int64_t kills = read_kills(limits->kills_path);
	int64_t before = limits->last_kills;

	if (kills < before)
		return -1;
	limits->last_kills = kills;
	return kills < 0 ? -1 : kills - before;
}

void cgroup_limits_deinit(struct cgroup_limits *limits)
{
	VECTOR_EACH(cgroup, &limits->cgroups)
		free(cgroup->folder);
	vector_deinit(&limits->cgroups);
	free(limits->kills_path);
	*limits = (struct cgroup_limits){0};
}
