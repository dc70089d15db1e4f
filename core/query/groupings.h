/* The ways to sort samples into the rows of a report: by their frames, thread, CPU or labels. */
#pragma once

#include "core/query/labels.h"

enum grouping {
	BY_FUNCTION,
	BY_LINE,
	BY_FILE,
	BY_MODULE,
	BY_THREAD,
	BY_PROCESS,
	BY_CPU,
	BY_REASON, /* these are named after the keys of their labels */
	BY_SYSCALL,
	BY_LOCK,
	GROUPING_COUNT
};

extern const char *const grouping_names[GROUPING_COUNT];

/* NULL and "" find the grouping by function. */
struct error *grouping_find(const char *name, enum grouping *out);

static inline bool grouping_is_of_frames(enum grouping grouping)
{
	return grouping <= BY_MODULE;
}

static inline bool grouping_is_of_labels(enum grouping grouping)
{
	return grouping >= BY_REASON;
}

/* The kernel's own limit. A CPU past it counts as not known. */
#define CPU_LIMIT 8192

/* Members of groups. The one after the last thread or CPU stands for samples without one. */
static inline uint32_t thread_member(const struct profile *profile, const struct sample *sample)
{
	return sample->thread == NO_INDEX ? (uint32_t)profile->threads.count : sample->thread;
}

static inline uint32_t cpu_member(const struct sample *sample)
{
	return sample->cpu < CPU_LIMIT ? sample->cpu : CPU_LIMIT;
}

/* Members in groups. A function's or a module's group is its own index. */
struct groups {
	uint32_t *of_member;
	size_t member_count;
	size_t count;
	const char **names; /* of labels: the value for each member, or NULL for one without */
};

struct groups groups_create(const struct profile *profile, enum grouping grouping);
void groups_deinit(struct groups *groups);
DEFINE_AUTO_DEINIT(groups)

/* A row's `within`, which names the group of `member`. The caller frees it. */
char *groups_key(const struct groups *groups, enum grouping grouping, uint32_t member);

/* Reads such a key. Gives a flag for each member, which the caller frees. */
struct error *groups_read_key(const struct profile *profile, const char *key,
			      enum grouping *grouping, bool **members, size_t *member_count);

/* Numbers distinct keys from zero, in the order that they are met. */
uint32_t group_number(struct map *groups, uint64_t key);
