#include "core/query/groupings.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/query/selection.h"

const char *const grouping_names[GROUPING_COUNT] = {
	[BY_FUNCTION] = "function", [BY_LINE] = "line",		[BY_FILE] = "file",
	[BY_MODULE] = "module",	    [BY_THREAD] = "thread",	[BY_PROCESS] = "process",
	[BY_CPU] = "cpu",	    [BY_REASON] = REASON_LABEL, [BY_SYSCALL] = SYSCALL_LABEL,
	[BY_LOCK] = LOCK_LABEL,
};

struct error *grouping_find(const char *name, enum grouping *out)
{
	int index = name && *name ? text_index(name, grouping_names, GROUPING_COUNT) : BY_FUNCTION;

	if (index < 0)
		return error_with_field(
			error_create(
				ERROR_INVALID,
				"Choose one of: function, line, file, module, thread, process, "
				"cpu, reason, syscall, lock.",
				"Cannot group by \"%.80s\"", name),
			"by");
	*out = (enum grouping)index;
	return NULL;
}

uint32_t group_number(struct map *groups, uint64_t key)
{
	uint32_t number = map_get(groups, key);

	if (number == NO_INDEX) {
		number = (uint32_t)groups->count;
		map_put(groups, key, number);
	}
	return number;
}

static size_t group_by_line(const struct profile *profile, uint32_t *groups)
{
	/* A function's frames are mostly in its own file, and those need one lookup only. */
	AUTO(map) struct map foreign_files = {0};
	AUTO(map) struct map lines = {0};

	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];
		uint32_t owner = frame->function;

		if (frame->file != profile->functions.items[owner].file)
			owner = (uint32_t)profile->functions.count +
				group_number(&foreign_files, map_pair_key(owner, frame->file));
		groups[i] = group_number(&lines, map_pair_key(owner, frame->line));
	}
	return lines.count;
}

static size_t group_frames(const struct profile *profile, enum grouping grouping, uint32_t *groups)
{
	if (grouping == BY_LINE)
		return group_by_line(profile, groups);
	for (size_t i = 0; i < profile->frames.count; i++) {
		const struct frame *frame = &profile->frames.items[i];

		if (grouping == BY_FUNCTION)
			groups[i] = frame->function;
		else if (grouping == BY_FILE && frame->file != NO_INDEX)
			groups[i] = (uint32_t)profile->modules.count + frame->file;
		else /* Code without a file is kept apart by its module. */
			groups[i] = profile->functions.items[frame->function].module;
	}
	if (grouping == BY_FUNCTION)
		return profile->functions.count;
	return profile->modules.count + (grouping == BY_FILE ? profile->files.count : 0);
}

static size_t group_by_process(const struct profile *profile, uint32_t *groups)
{
	AUTO(map) struct map processes = {0};

	for (size_t i = 0; i < profile->threads.count; i++) {
		const struct thread *thread = &profile->threads.items[i];

		groups[i] = group_number(&processes, map_pair_key(thread->execution, thread->pid));
	}
	groups[profile->threads.count] = (uint32_t)processes.count;
	return processes.count + 1;
}

static struct groups group_by_label(const struct profile *profile, const char *key)
{
	size_t count = label_member_count(profile);
	struct groups groups = {NEW_ARRAY(uint32_t, count), count,
				.names = labels_values(profile, key)};
	struct string_pool values = {0};

	for (size_t i = 0; i < count; i++)
		groups.of_member[i] =
			string_pool_intern(&values, groups.names[i] ? groups.names[i] : "");
	groups.count = values.strings.count;
	string_pool_deinit(&values);
	return groups;
}

struct groups groups_create(const struct profile *profile, enum grouping grouping)
{
	if (grouping_is_of_labels(grouping))
		return group_by_label(profile, grouping_names[grouping]);

	size_t count = grouping == BY_CPU ? CPU_LIMIT + 1 : profile->threads.count + 1;

	if (grouping_is_of_frames(grouping))
		count = profile->frames.count;

	struct groups groups = {NEW_ARRAY(uint32_t, count), count, count};

	if (grouping_is_of_frames(grouping)) {
		groups.count = group_frames(profile, grouping, groups.of_member);
	} else if (grouping == BY_PROCESS) {
		groups.count = group_by_process(profile, groups.of_member);
	} else {
		for (uint32_t i = 0; i < count; i++)
			groups.of_member[i] = i;
	}
	return groups;
}

void groups_deinit(struct groups *groups)
{
	free(TAKE(groups->of_member));
	free(TAKE(groups->names));
}

/* Other groups' numbers change as a run grows, so a member stands for each. */
static bool is_keyed_by_group(enum grouping grouping)
{
	return grouping == BY_FUNCTION || grouping == BY_MODULE;
}

char *groups_key(const struct groups *groups, enum grouping grouping, uint32_t member)
{
	return text_format("%s:%u", grouping_names[grouping],
			   is_keyed_by_group(grouping) ? groups->of_member[member] : member);
}

static struct error *unknown_row(const char *key)
{
	return error_with_field(error_create(ERROR_NOT_FOUND,
					     "Take it from a row of this run's report.",
					     "The run has no row \"%.80s\"", key),
				"within");
}

struct error *groups_read_key(const struct profile *profile, const char *key,
			      enum grouping *grouping, bool **members, size_t *member_count)
{
	const char *colon = strchrnul(key, ':');
	AUTO_FREE char *name = memory_copy(key, (size_t)(colon - key));
	int index = text_index(name, grouping_names, GROUPING_COUNT);

	if (index < 0 || !*colon)
		return unknown_row(key);
	*grouping = (enum grouping)index;

	AUTO(groups) struct groups groups = groups_create(profile, *grouping);
	bool is_group = is_keyed_by_group(*grouping);
	uint32_t number = selection_index(colon + 1, is_group ? groups.count : groups.member_count);

	if (number == NO_INDEX)
		return unknown_row(key);

	uint32_t group = is_group ? number : groups.of_member[number];

	*member_count = groups.member_count;
	*members = NEW_ARRAY(bool, groups.member_count);
	for (size_t i = 0; i < groups.member_count; i++)
		(*members)[i] = groups.of_member[i] == group;
	return NULL;
}
