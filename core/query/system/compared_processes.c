/* The processes of two system runs, matched by name, since ids differ from run to run. */
#include <math.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/query/rows.h"
#include "core/query/system/compare_systems.h"
#include "core/query/system/system.h"

enum {
	NAME_LIMIT = 1000
};

struct namesakes {
	size_t count;
	double cpu_share;
	double resident_bytes;
	double read_bytes_per_s;
	double write_bytes_per_s;
};

struct named_pair {
	const char *name;
	struct namesakes sides[SIDE_COUNT];
};

struct pairs {
	struct string_pool names;
	VECTOR(struct named_pair) list;
};

static void pairs_deinit(struct pairs *pairs)
{
	string_pool_deinit(&pairs->names);
	vector_deinit(&pairs->list);
}
DEFINE_AUTO_DEINIT(pairs)

/* The kernel names its threads after their CPU and their latest job, as in "kworker/3:1-events". */
static struct named_pair *pair_of(struct pairs *pairs, const struct profile *profile,
				  const struct process_use *row)
{
	const char *name = profile_string(profile, row->name);
	size_t length = row->flags & PROCESS_OF_KERNEL ? strcspn(name, "/") : strlen(name);
	uint32_t index = string_pool_intern_bytes(&pairs->names, name, length);

	if (index == pairs->list.count)
		VECTOR_PUSH(&pairs->list,
			    (struct named_pair){string_pool_get(&pairs->names, index)});
	return &pairs->list.items[index];
}

static double known(int64_t value)
{
	return value < 0 ? NAN : (double)value;
}

static void add_side(struct pairs *pairs, const struct profile *profile, enum side side)
{
	double length_ns = 0;

	VECTOR_EACH(execution, &profile->executions)
		length_ns += fmax(0, (double)execution->elapsed_ns);
	VECTOR_EACH(row, &profile->processes)
		length_ns = fmax(length_ns, (double)row->seen_ns);
	VECTOR_EACH(row, &profile->processes) {
		if (row->tid || length_ns == 0)
			continue;

		struct namesakes *sum = &pair_of(pairs, profile, row)->sides[side];

		sum->count++;
		sum->cpu_share += (known(row->user_ns) + known(row->system_ns)) / length_ns;
		/* Processes that came one after another never held their memory together. */
		sum->resident_bytes +=
			known(row->resident_bytes) * fmax(0, (double)row->seen_ns) / length_ns;
		sum->read_bytes_per_s += known(row->read_bytes) * NS_PER_S / length_ns;
		sum->write_bytes_per_s += known(row->write_bytes) * NS_PER_S / length_ns;
	}
}

static double cpu_change(const struct named_pair *pair)
{
	return fmax(0, fabs(pair->sides[CANDIDATE].cpu_share - pair->sides[BASELINE].cpu_share));
}

static int compare_pairs(const void *left, const void *right)
{
	const struct named_pair *first = left;
	const struct named_pair *second = right;
	int order = COMPARE(cpu_change(second), cpu_change(first));

	return order ? order : strcmp(first->name, second->name);
}

static json_t *namesakes_to_json(const struct namesakes *sum)
{
	if (!sum->count)
		return json_null();
	return json_pack("{s:I, s:o, s:o, s:o, s:o}", "count", (json_int_t)sum->count, "cpu_share",
			 rounded_figure_to_json(sum->cpu_share), "resident_bytes",
			 json_quantity(round(sum->resident_bytes)), "read_bytes_per_s",
			 rounded_figure_to_json(sum->read_bytes_per_s), "write_bytes_per_s",
			 rounded_figure_to_json(sum->write_bytes_per_s));
}

json_t *compared_processes_to_json(const struct profile *const profiles[SIDE_COUNT])
{
	AUTO(pairs) struct pairs pairs = {0};
	json_t *rows = json_array();

	for (enum side side = 0; side < SIDE_COUNT; side++)
		add_side(&pairs, profiles[side], side);
	VECTOR_SORT(&pairs.list, compare_pairs);
	for (size_t i = 0; i < pairs.list.count && i < NAME_LIMIT; i++) {
		const struct named_pair *pair = &pairs.list.items[i];

		json_array_append_new(
			rows, json_pack("{s:o, s:o, s:o}", "name", json_text(pair->name),
					"baseline", namesakes_to_json(&pair->sides[BASELINE]),
					"candidate", namesakes_to_json(&pair->sides[CANDIDATE])));
	}
	return json_pack("{s:I, s:o}", "row_count", (json_int_t)json_array_size(rows), "rows",
			 rows);
}

static bool has_words(const char *name, const struct text_list *words)
{
	VECTOR_EACH(word, words) {
		if (!strcasestr(name, *word))
			return false;
	}
	return true;
}

void system_comparison_choose_rows(json_t *comparison, const struct compare_request *request)
{
	json_t *processes = json_object_get(json_object_get(comparison, "system"), "processes");
	AUTO(text_list) struct text_list words = split_search(request->search);
	size_t count = 0;
	size_t index = 0;
	json_t *row = NULL;

	if (!processes)
		return;

	json_t *kept = json_array();

	json_array_foreach(json_object_get(processes, "rows"), index, row) {
		if (!has_words(json_get_text(row, "name"), &words))
			continue;
		if (!request->limit || count < request->limit)
			json_array_append(kept, row);
		count++;
	}
	json_set_integer(processes, "row_count", (int64_t)count);
	json_object_set_new(processes, "rows", kept);
}
