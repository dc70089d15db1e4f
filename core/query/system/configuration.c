#include "core/query/system/configuration.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/query/units.h"

enum {
	LIST_LIMIT = 512,
	INNER_LIST_LIMIT = 64,
	TEXT_LIMIT_BYTES = 1024,
	DIFFERENCE_LIMIT = 200
};

enum value_kind {
	TEXT,
	NUMBER,
	BYTES,
	HERTZ,
	BIT_RATE,
	SWITCH,
	TEXTS,
	NUMBERS,
	OBJECTS
};

struct member {
	const char *name;
	const char *label; /* NULL if it is not shown */
	enum value_kind kind;
	const struct member *members; /* of OBJECTS */
};

static const struct member cpu_members[] = {
	{"model", "Model"},
	{"arch", "Architecture"},
	{"online", "CPUs online", NUMBER},
	{"sockets", "Sockets", NUMBER},
	{"cores", "Cores", NUMBER},
	{"threads_per_core", "Threads per core", NUMBER},
	{"hypervisor", "Hypervisor"},
	{"governor", "Governor"},
	{"driver", "Frequency driver"},
	{"minimum_hz", "Lowest frequency", HERTZ},
	{"maximum_hz", "Highest frequency", HERTZ},
	{"boost", "Boost", SWITCH},
	{"isolated", "Isolated CPUs"},
	{0},
};
static const struct member cache_members[] = {
	{"level", "Level", NUMBER},
	{"type", "Type"},
	{"size_bytes", "Size", BYTES},
	{"count", "How many", NUMBER},
	{"shared_by", "CPUs sharing one", NUMBER},
	{"line_bytes", "Line", BYTES},
	{"ways", "Ways", NUMBER},
	{0},
};
static const struct member numa_members[] = {
	{"node", "Node", NUMBER},
	{"cpus", "CPUs"},
	{"memory_bytes", "Memory", BYTES},
	{"distances", "Distances", NUMBERS},
	{0},
};
static const struct member memory_members[] = {
	{"total_bytes", "Size", BYTES},
	{"swap_bytes", "Swap", BYTES},
	{"page_bytes", "Page size", BYTES},
	{"swappiness", "Swappiness", NUMBER},
	{"overcommit", "Overcommit", NUMBER},
	{"numa_balancing", "NUMA balancing", SWITCH},
	{0},
};
static const struct member pool_members[] = {
	{"total", "", NUMBER},
	{"size_bytes", " pages of ", BYTES},
	{"free", NULL, NUMBER},
	{0},
};
static const struct member huge_page_members[] = {
	{"transparent", "Transparent"},
	{"defrag", "Defragmentation"},
	{"pools", "Reserved", OBJECTS, pool_members},
	{0},
};
static const struct member mount_members[] = {{"path", ""}, {"type", " as "}, {0}};
static const struct member disk_members[] = {
	{"name", "Disk"},
	{"model", "Model"},
	{"size_bytes", "Size", BYTES},
	{"rotational", "Rotates", SWITCH},
	{"scheduler", "Scheduler"},
	{"queue_requests", "Queue", NUMBER},
	{"read_ahead_bytes", "Read-ahead", BYTES},
	{"write_cache", "Write cache"},
	{"is_stacked", "On other disks", SWITCH},
	{"mounts", "Mounts", OBJECTS, mount_members},
	{0},
};
static const struct member interface_members[] = {
	{"name", "Interface"},
	{"state", "State"},
	{"speed_bits", "Speed", BIT_RATE},
	{"mtu", "MTU", NUMBER},
	{"driver", "Driver"},
	{"is_virtual", "Virtual", SWITCH},
	{0},
};
static const struct member kernel_members[] = {
	{"release", "Release"},
	{"version", "Build"},
	{"os", "System"},
	{"clock_source", "Clock source"},
	{"cgroup_version", "cgroup version", NUMBER},
	{"perf_event_paranoid", "perf_event_paranoid", NUMBER},
	{"boot_options", "Boot options", TEXTS},
	{0},
};

static const struct section {
	const char *name;
	const char *title;
	const struct member *members;
	size_t key_count; /* how many members name an entry of a list; 0 if it is no list */
	const char *noun; /* before such a name */
} sections[] = {
	{"cpu", "Processor", cpu_members},
	{"memory", "Memory", memory_members},
	{"huge_pages", "Huge pages", huge_page_members},
	{"kernel", "Kernel", kernel_members},
	{"caches", "Caches", cache_members, 2, "Cache level"},
	{"numa", "NUMA", numa_members, 1, "NUMA node"},
	{"disks", "Disks", disk_members, 1, "Disk"},
	{"network", "Network", interface_members, 1, "Interface"},
};

static json_t *cut_plain(const json_t *value, enum value_kind kind)
{
	if (kind == SWITCH)
		return json_is_boolean(value) ? json_boolean(json_is_true(value)) : json_null();
	if (kind != TEXT)
		return json_is_number(value) ? json_quantity(json_number_value(value))
					     : json_null();

	AUTO_FREE char *text = text_copy(json_string_value(value));

	if (text)
		text_cut(text, TEXT_LIMIT_BYTES);
	return json_text(text);
}

static json_t *cut_object(const json_t *object, const struct member *members);

static json_t *cut_list(const json_t *list, const struct member *member, size_t limit)
{
	json_t *cut = json_array();

	for (size_t i = 0; i < json_array_size(list) && i < limit; i++) {
		const json_t *item = json_array_get(list, i);

		if (member->kind == OBJECTS && json_is_object(item))
			json_array_append_new(cut, cut_object(item, member->members));
		else if (member->kind == TEXTS && json_is_string(item))
			json_array_append_new(cut, cut_plain(item, TEXT));
		else if (member->kind == NUMBERS && json_is_number(item))
			json_array_append_new(cut, cut_plain(item, NUMBER));
	}
	return cut;
}

static json_t *cut_object(const json_t *object, const struct member *members)
{
	json_t *cut = json_object();

	for (const struct member *member = members; member->name; member++) {
		const json_t *value = json_object_get(object, member->name);

		json_object_set_new(cut, member->name,
				    member->kind >= TEXTS
					    ? cut_list(value, member, INNER_LIST_LIMIT)
					    : cut_plain(value, member->kind));
	}
	return cut;
}

json_t *configuration_to_json(const struct profile *profile)
{
	const json_t *fact = json_object_get(profile->facts, "configuration");
	json_t *json = json_object();

	for (size_t i = 0; i < ARRAY_LENGTH(sections); i++) {
		const struct section *section = &sections[i];
		const json_t *value = json_object_get(fact, section->name);
		const struct member list = {.kind = OBJECTS, .members = section->members};

		json_object_set_new(json, section->name,
				    section->key_count ? cut_list(value, &list, LIST_LIMIT)
						       : cut_object(value, section->members));
	}
	return json;
}

/* NULL for what is not known. */
static char *plain_text(const json_t *value, enum value_kind kind)
{
	double number = json_number_value(value);

	if (json_is_boolean(value))
		return text_copy(json_is_true(value) ? "yes" : "no");
	if (!json_is_number(value))
		return json_string_length(value) ? text_copy(json_string_value(value)) : NULL;
	if (kind == HERTZ)
		return text_format("%.2f GHz", number / 1e9);
	if (kind == BIT_RATE)
		return number < 1e9 ? text_format("%g Mbit/s", number / 1e6)
				    : text_format("%g Gbit/s", number / 1e9);
	return kind == BYTES ? units_format(number, "bytes") : text_format("%.15g", number);
}

/* The labels of an object in an inner list are the words between its values. */
static void append_item(struct buffer *text, const json_t *item, const struct member *list)
{
	AUTO_FREE char *plain = plain_text(item, NUMBER);

	buffer_append_text(text, plain ? plain : "");
	for (const struct member *member = list->members; member && member->name; member++) {
		AUTO_FREE char *part =
			plain_text(json_object_get(item, member->name), member->kind);

		if (part && member->label)
			buffer_format(text, "%s%s", member->label, part);
	}
}

static char *member_text(const json_t *object, const struct member *member)
{
	const json_t *value = json_object_get(object, member->name);
	AUTO(buffer) struct buffer text = {0};

	if (json_array_size(value) == 0)
		return plain_text(value, member->kind);
	for (size_t i = 0; i < json_array_size(value); i++) {
		if (i)
			buffer_append_text(&text, member->kind == OBJECTS ? ", " : " ");
		append_item(&text, json_array_get(value, i), member);
	}
	return buffer_take(&text);
}

static json_t *describe_entry(const json_t *entry, const struct section *section)
{
	json_t *cells = json_array();

	for (const struct member *member = section->members; member->name; member++) {
		AUTO_FREE char *text = member_text(entry, member);

		json_array_append_new(cells, json_text(text));
	}
	return cells;
}

json_t *configuration_to_tables(const json_t *configuration)
{
	json_t *tables = json_array();

	for (size_t i = 0; i < ARRAY_LENGTH(sections); i++) {
		const struct section *section = &sections[i];
		const json_t *value = json_object_get(configuration, section->name);
		json_t *labels = json_array();
		json_t *rows = json_array();

		for (const struct member *member = section->members; member->name; member++)
			json_array_append_new(labels, json_text(member->label));
		if (!section->key_count)
			json_array_append_new(rows, describe_entry(value, section));
		for (size_t row = 0; row < json_array_size(value); row++)
			json_array_append_new(rows,
					      describe_entry(json_array_get(value, row), section));
		json_array_append_new(tables, json_pack("{s:s, s:s, s:b, s:o, s:o}", "name",
							section->name, "title", section->title,
							"is_list", section->key_count > 0, "labels",
							labels, "rows", rows));
	}
	return tables;
}

static void add_difference(json_t *differences, const char *name, const char *label,
			   const char *baseline, const char *candidate)
{
	if (text_equals(baseline, candidate) || json_array_size(differences) >= DIFFERENCE_LIMIT)
		return;
	json_array_append_new(differences,
			      json_pack("{s:s, s:o, s:o, s:o, s:o}", "kind", "machine", "name",
					json_text(name), "label", json_text(label), "baseline",
					json_text(baseline), "candidate", json_text(candidate)));
}

static void compare_entries(json_t *differences, const struct section *section, const char *title,
			    const json_t *baseline, const json_t *candidate)
{
	if (!baseline || !candidate) {
		add_difference(differences, section->name, title, baseline ? "present" : NULL,
			       candidate ? "present" : NULL);
		return;
	}
	for (const struct member *member = section->members; member->name; member++) {
		AUTO_FREE char *name = text_format("%s.%s", section->name, member->name);
		AUTO_FREE char *label = text_format("%s: %s", title, member->label);
		AUTO_FREE char *before = member_text(baseline, member);
		AUTO_FREE char *after = member_text(candidate, member);

		add_difference(differences, name, label, before, after);
	}
}

/* A section's entries under titles such as "Disk sda". */
static json_t *entries_by_title(const json_t *configuration, const struct section *section)
{
	json_t *value = json_object_get(configuration, section->name);
	json_t *entries = json_object();

	if (!section->key_count)
		json_object_set(entries, section->title, value);
	for (size_t i = 0; i < json_array_size(value); i++) {
		AUTO(buffer) struct buffer title = {0};

		buffer_append_text(&title, section->noun);
		for (size_t key = 0; key < section->key_count; key++) {
			AUTO_FREE char *text =
				member_text(json_array_get(value, i), &section->members[key]);

			buffer_format(&title, " %s", text ? text : "?");
		}
		json_object_set(entries, buffer_text(&title), json_array_get(value, i));
	}
	return entries;
}

void configuration_add_differences(json_t *differences, const json_t *baseline,
				   const json_t *candidate)
{
	for (size_t i = 0; i < ARRAY_LENGTH(sections); i++) {
		AUTO_JSON json_t *before = entries_by_title(baseline, &sections[i]);
		AUTO_JSON json_t *after = entries_by_title(candidate, &sections[i]);
		const char *title;
		json_t *entry;

		json_object_foreach(before, title, entry)
			compare_entries(differences, &sections[i], title, entry,
					json_object_get(after, title));
		json_object_foreach(after, title, entry) {
			if (!json_object_get(before, title))
				compare_entries(differences, &sections[i], title, NULL, entry);
		}
	}
}
