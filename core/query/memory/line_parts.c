#include "core/query/memory/line_parts.h"

#include <inttypes.h>

#include "core/query/memory/places.h"

enum {
	/* More threads than this are grouped by the function that they started on. */
	THREAD_ROW_LIMIT = 8,
	GROUP_LIMIT = 32,
	FIELD_LIMIT = 64,
	SITE_LIMIT = 6,
};

/* Some of a line's accesses, added up. */
struct use {
	const struct data_access *example; /* one with a weight and a name, if any has */
	uint32_t flags;
	double time_ns;
	size_t count;
	size_t hitm;
	uint32_t owner; /* the use that it is a part of */
	uint32_t group;
};

struct uses {
	VECTOR(struct use) all;
	struct map by_key;
};

static void uses_deinit(struct uses *uses)
{
	vector_deinit(&uses->all);
	map_deinit(&uses->by_key);
}
DEFINE_AUTO_DEINIT(uses)

static int merit(const struct data_access *access)
{
	return 2 * (access->field != 0) + (access->weight > 0);
}

static uint32_t uses_add(struct uses *uses, uint64_t key, const struct data_access *access,
			 uint32_t owner, uint32_t group)
{
	uint32_t index = map_get(&uses->by_key, key);

	if (index == NO_INDEX) {
		index = (uint32_t)VECTOR_PUSH(&uses->all,
					      (struct use){access, .owner = owner, .group = group});
		map_put(&uses->by_key, key, index);
	}

	struct use *use = &uses->all.items[index];

	if (merit(access) > merit(use->example))
		use->example = access;
	use->flags |= access->flags;
	use->time_ns += (double)MAX(access->weight, 0);
	use->count++;
	use->hitm += !!(access->flags & ACCESS_HITM);
	return index;
}

static int compare_costs(const void *left, const void *right)
{
	const struct use *first = left;
	const struct use *second = right;

	return COMPARE(second->time_ns, first->time_ns) ?: COMPARE(second->hitm, first->hitm)
		       ?: COMPARE(second->count, first->count) ?: COMPARE(first->example, second->example);
}

const struct data_access *shared_line_main_access(const struct shared_line *line)
{
	AUTO(uses) struct uses sites = {0};

	for (size_t i = 0; i < line->access_count; i++)
		uses_add(&sites, line->accesses[i].row->location, line->accesses[i].row, 0, 0);
	VECTOR_SORT(&sites.all, compare_costs);
	return sites.all.items ? sites.all.items[0].example : line->accesses[0].row;
}

struct parts {
	const struct profile *profile;
	uint32_t line_bytes;
	struct uses threads;
	struct uses groups;
	struct uses fields;	   /* by offset and size */
	struct uses users;	   /* of a field, by group */
	struct uses field_threads; /* of a field, by thread */
	struct uses sites;	   /* of a field, by instruction and caller */
};

static void parts_deinit(struct parts *parts)
{
	uses_deinit(&parts->threads);
	uses_deinit(&parts->groups);
	uses_deinit(&parts->fields);
	uses_deinit(&parts->users);
	uses_deinit(&parts->field_threads);
	uses_deinit(&parts->sites);
}
DEFINE_AUTO_DEINIT(parts)

static void form_groups(struct parts *parts, const struct shared_line *line)
{
	for (size_t i = 0; i < line->access_count; i++)
		uses_add(&parts->threads, line->accesses[i].row->thread, line->accesses[i].row, 0,
			 0);
	VECTOR_EACH(thread, &parts->threads.all) {
		uint32_t entry = stack_entry_function(parts->profile, thread->example->stack);
		uint32_t key = parts->threads.all.count > THREAD_ROW_LIMIT
				       ? entry
				       : thread->example->thread;

		thread->group = uses_add(&parts->groups, key, thread->example, entry, 0);
	}
}

static void add_access(struct parts *parts, const struct data_access *access)
{
	struct byte_range range = access_range(access, parts->line_bytes);
	uint32_t group =
		parts->threads.all.items[map_get(&parts->threads.by_key, access->thread)].group;
	uint32_t field =
		uses_add(&parts->fields, map_pair_key(range.start, range.end), access, 0, 0);
	uint32_t caller = parts->profile->stacks.items[access->stack].parent;

	uses_add(&parts->users, map_pair_key(field, group), access, field, group);
	uses_add(&parts->field_threads, map_pair_key(field, access->thread), access, field, 0);
	uses_add(&parts->sites,
		 map_pair_key(caller, access->location) * 0x9e3779b97f4a7c15U + field, access,
		 field, 0);
}

static json_t *use_to_json(const struct use *use)
{
	return json_pack("{sb sb sb sf sI}", "reads", use->flags & ACCESS_READS, "writes",
			 use->flags & ACCESS_WRITES, "atomic", use->flags & ACCESS_ATOMIC,
			 "time_ns", use->time_ns, "hitm", (json_int_t)use->hitm);
}

static json_t *groups_to_json(const struct parts *parts)
{
	const struct profile *profile = parts->profile;
	json_t *groups = json_array();

	for (size_t i = 0; i < parts->groups.all.count && i < GROUP_LIMIT; i++) {
		const struct use *group = &parts->groups.all.items[i];
		const struct thread *thread = &profile->threads.items[group->example->thread];
		json_t *json = json_object();

		json_set_text(json, "entry",
			      profile_string(profile, profile->functions.items[group->owner].name));
		json_set_integer(json, "threads", (int64_t)group->count);
		json_set_text(json, "thread",
			      group->count == 1 ? profile_string(profile, thread->name) : NULL);
		json_set_quantity(json, "tid", group->count == 1 ? (double)thread->tid : NAN);
		json_array_append_new(groups, json);
	}
	return groups;
}

static json_t *users_to_json(const struct parts *parts, uint32_t field)
{
	json_t *users = json_array();

	VECTOR_EACH(user, &parts->users.all) {
		if (user->owner != field || user->group >= GROUP_LIMIT)
			continue;

		json_t *json = use_to_json(user);

		json_set_integer(json, "group", user->group);
		json_array_append_new(users, json);
	}
	return users;
}

static json_t *sites_to_json(const struct parts *parts, uint32_t field)
{
	json_t *sites = json_array();

	VECTOR_EACH(site, &parts->sites.all) {
		if (site->owner != field || json_array_size(sites) == SITE_LIMIT)
			continue;

		json_t *json = use_to_json(site);

		describe_instruction(json, parts->profile, site->example->location,
				     site->example->stack);
		json_object_set_new(json, "stack",
				    access_stack_to_json(parts->profile, site->example->location,
							 site->example->stack));
		json_array_append_new(sites, json);
	}
	return sites;
}

static json_t *field_to_json(const struct parts *parts, uint32_t index)
{
	const struct use *field = &parts->fields.all.items[index];
	const struct data_access *example = field->example;
	struct byte_range range = access_range(example, parts->line_bytes);
	json_t *json = use_to_json(field);
	int64_t threads = 0;

	VECTOR_EACH(thread, &parts->field_threads.all)
		threads += thread->owner == index;
	json_set_integer(json, "offset", range.start);
	json_set_quantity(json, "size", example->size ? (double)(range.end - range.start) : NAN);
	json_set_text(json, "name",
		      example->field ? profile_string(parts->profile, example->field) : NULL);
	json_set_integer(json, "threads", threads);
	json_object_set_new(json, "users", users_to_json(parts, index));
	json_object_set_new(json, "sites", sites_to_json(parts, index));
	return json;
}

static json_t *fields_to_json(const struct parts *parts)
{
	json_t *fields = json_array();

	for (uint32_t start = 0; start < parts->line_bytes; start++) {
		for (uint32_t end = start + 1;
		     end <= parts->line_bytes && json_array_size(fields) < FIELD_LIMIT; end++) {
			uint32_t index = map_get(&parts->fields.by_key, map_pair_key(start, end));

			if (index != NO_INDEX)
				json_array_append_new(fields, field_to_json(parts, index));
		}
	}
	return fields;
}

static json_t *head_to_json(const struct profile *profile, const struct shared_line *line,
			    double cpu_ns)
{
	const struct data_access *main = shared_line_main_access(line);
	const struct thread *thread = &profile->threads.items[main->thread];
	AUTO_FREE char *address = text_format("0x%" PRIx64, line->address);
	json_t *json = json_object();

	json_set_text(json, "address", address);
	json_set_integer(json, "pid", thread->pid);
	json_set_integer(json, "execution", (int64_t)thread->execution + 1);
	json_set_text(json, "kind", sharing_kind_names[line->kind]);
	json_set_text(json, "evidence", line->hitm ? "hardware" : "inferred");
	json_set_text(json, "data", main->object ? profile_string(profile, main->object) : NULL);
	json_set_quantity(json, "time_ns", cpu_ns > 0 ? line->contended.value : NAN);
	json_set_quantity(json, "false_share",
			  line->overlaps ? (double)line->false_overlaps / (double)line->overlaps
					 : NAN);
	json_set_quantity(json, "share", cpu_ns > 0 ? line->contended.value / cpu_ns : NAN);
	json_set_integer(json, "samples", (int64_t)line->contended.samples);
	json_set_integer(json, "hitm", (int64_t)line->hitm);
	json_set_quantity(json, "hitm_cycles",
			  line->hitm_cycles > 0 ? line->hitm_cycles / (double)line->hitm : NAN);
	describe_instruction(json, profile, main->location, main->stack);
	return json;
}

json_t *shared_line_to_json(const struct profile *profile, const struct shared_line *line,
			    double cpu_ns)
{
	AUTO(parts) struct parts parts = {profile, profile_line_bytes(profile)};
	json_t *json = head_to_json(profile, line, cpu_ns);

	form_groups(&parts, line);
	for (size_t i = 0; i < line->access_count; i++)
		add_access(&parts, line->accesses[i].row);
	VECTOR_SORT(&parts.sites.all, compare_costs);
	json_set_integer(json, "threads", (int64_t)parts.threads.all.count);
	json_object_set_new(json, "groups", groups_to_json(&parts));
	json_object_set_new(json, "offsets", fields_to_json(&parts));
	return json;
}
