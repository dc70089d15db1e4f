/* The table of a system run's processes and threads. */
#include <math.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/query/rows.h"
#include "core/query/system/system.h"

#define AT(member) offsetof(struct process_use, member)

/* A sum of members. As a rate, it is over the whole execution, so that rows add up. */
static const struct column {
	const char *total_name;
	const char *rate_name; /* or NULL */
	double rate_scale;
	size_t offset;
	size_t second_offset; /* or 0 */
} columns[] = {
	{"cpu_ns", "cpu_share", 1, AT(user_ns), AT(system_ns)},
	{"user_ns", "user_share", 1, AT(user_ns)},
	{"system_ns", "system_share", 1, AT(system_ns)},
	{"runnable_ns", "runnable_share", 1, AT(runnable_ns)},
	{"resident_bytes", NULL, 0, AT(resident_bytes)},
	{"read_bytes", "read_bytes_per_s", NS_PER_S, AT(read_bytes)},
	{"write_bytes", "write_bytes_per_s", NS_PER_S, AT(write_bytes)},
	{"minor_faults", "minor_faults_per_s", NS_PER_S, AT(minor_faults)},
	{"major_faults", "major_faults_per_s", NS_PER_S, AT(major_faults)},
	{"voluntary_switches", "voluntary_switches_per_s", NS_PER_S, AT(voluntary_switches)},
	{"involuntary_switches", "involuntary_switches_per_s", NS_PER_S, AT(involuntary_switches)},
	{"seen_ns", NULL, 0, AT(seen_ns)},
};

enum plain_order {
	BY_NAME,
	BY_ACCOUNT,
	BY_PID,
	BY_TID,
	BY_THREADS,
	BY_COLUMN
};

static const char *const plain_orders[BY_COLUMN] = {"name", "account", "pid", "tid", "threads"};

struct listing {
	const struct profile *profile;
	bool is_of_threads;
	double *lengths_ns;   /* for each execution */
	struct map processes; /* by execution and pid */
	enum plain_order order;
	const struct column *column;
	bool falls;
};

static void listing_deinit(struct listing *listing)
{
	free(listing->lengths_ns);
	map_deinit(&listing->processes);
}
DEFINE_AUTO_DEINIT(listing)

static double member_at(const struct process_use *row, size_t offset)
{
	int64_t value = 0;

	memcpy(&value, (const char *)row + offset, sizeof(value));
	return value < 0 ? NAN : (double)value;
}

static double total_of(const struct process_use *row, const struct column *column)
{
	return member_at(row, column->offset) +
	       (column->second_offset ? member_at(row, column->second_offset) : 0);
}

/* The process that was seen for longest tells the length of an execution that is going on. */
static void index_rows(struct listing *listing)
{
	const struct profile *profile = listing->profile;

	listing->lengths_ns = NEW_ARRAY(double, profile->executions.count);
	for (uint32_t i = 0; i < profile->processes.count; i++) {
		const struct process_use *row = &profile->processes.items[i];
		const struct execution *execution = &profile->executions.items[row->execution];
		double *length_ns = &listing->lengths_ns[row->execution];

		if (execution->ending == ENDING_NONE)
			*length_ns = fmax(*length_ns, (double)row->seen_ns);
		else
			*length_ns = (double)execution->elapsed_ns;
		if (!row->tid)
			map_put(&listing->processes, map_pair_key(row->execution, row->pid), i);
	}
}

static const char *process_name(const struct listing *listing, const struct process_use *row)
{
	const struct profile *profile = listing->profile;
	uint32_t index = map_get(&listing->processes, map_pair_key(row->execution, row->pid));

	if (!row->tid)
		return profile_string(profile, row->name);
	return index == NO_INDEX ? ""
				 : profile_string(profile, profile->processes.items[index].name);
}

static struct error *read_order(struct listing *listing, const char *sort)
{
	const char *text = sort && *sort ? sort : "-cpu_share";
	const char *name = text + (text[0] == '-');
	int order = text_index(name, plain_orders, BY_COLUMN);
	AUTO(buffer) struct buffer choices = {0};

	listing->falls = name != text;
	listing->order = order < 0 ? BY_COLUMN : (enum plain_order)order;
	for (size_t i = 0; i < ARRAY_LENGTH(columns); i++) {
		if (text_equals(name, columns[i].total_name) ||
		    text_equals(name, columns[i].rate_name))
			listing->column = &columns[i];
		buffer_format(&choices, ", %s", columns[i].total_name);
	}
	if (order >= 0 || listing->column)
		return NULL;

	struct error *error =
		error_create(ERROR_INVALID, NULL, "Processes cannot be sorted by \"%.80s\"", name);

	return error_with_field(error_with_remedy(error,
						  "Choose one of: name, account, pid, tid, "
						  "threads%s. Put - before it to fall.",
						  choices.bytes),
				"sort");
}

static struct error *read_request(struct listing *listing, const struct processes_request *request,
				  uint32_t *pid)
{
	bool has_pid = request->pid && *request->pid;

	listing->is_of_threads = text_equals(request->by, "thread");
	if (request->by && *request->by && !listing->is_of_threads &&
	    !text_equals(request->by, "process"))
		return error_with_field(error_create(ERROR_INVALID, "Choose process or thread.",
						     "A system run has no grouping \"%.80s\"",
						     request->by),
					"by");
	*pid = has_pid ? selection_index(request->pid, NO_INDEX) : NO_INDEX;
	if (has_pid && *pid == NO_INDEX)
		return error_with_field(error_create(ERROR_INVALID, "Give a whole number.",
						     "\"%.80s\" is not a process id", request->pid),
					"pid");
	return read_order(listing, request->sort);
}

static uint32_t tid_of(const struct process_use *row)
{
	return row->tid ? row->tid : row->pid;
}

static int compare_by_order(const struct listing *listing, const struct process_use *first,
			    const struct process_use *second)
{
	const struct profile *profile = listing->profile;

	switch (listing->order) {
	case BY_NAME:
		return strcasecmp(profile_string(profile, first->name),
				  profile_string(profile, second->name));
	case BY_ACCOUNT:
		return strcasecmp(profile_string(profile, first->account),
				  profile_string(profile, second->account));
	case BY_PID:
		return COMPARE(first->pid, second->pid);
	case BY_TID:
		return COMPARE(tid_of(first), tid_of(second));
	case BY_THREADS:
		return COMPARE(first->threads, second->threads);
	default:
		return COMPARE(fmax(-1, total_of(first, listing->column)),
			       fmax(-1, total_of(second, listing->column)));
	}
}

static int compare_rows(const void *left, const void *right, void *context)
{
	const struct listing *listing = context;
	const struct process_use *first = &listing->profile->processes.items[*(uint32_t *)left];
	const struct process_use *second = &listing->profile->processes.items[*(uint32_t *)right];
	int order = compare_by_order(listing, first, second);

	if (order)
		return listing->falls ? -order : order;
	order = COMPARE(tid_of(first), tid_of(second));
	return order ? order : COMPARE(first, second);
}

/* Names have at most 15 bytes, or a few more for the kernel's threads. */
static bool fits_search(const struct listing *listing, const struct process_use *row,
			const struct text_list *words)
{
	if (!words->count)
		return true;

	AUTO_FREE char *text =
		text_format("%.64s\n%.64s\n%.64s\n%u\n%u",
			    profile_string(listing->profile, row->name), process_name(listing, row),
			    profile_string(listing->profile, row->account), row->pid, tid_of(row));

	VECTOR_EACH(word, words) {
		if (!strcasestr(text, *word))
			return false;
	}
	return true;
}

static json_t *row_to_json(const struct listing *listing, const struct process_use *row)
{
	/* A scan of many threads takes time, so each was watched for a little longer than the run.
	 */
	double length_ns = fmax(listing->lengths_ns[row->execution], (double)row->seen_ns);
	AUTO_FREE char *process = text_format("%.255s", process_name(listing, row));
	json_t *json = json_object();

	json_set_text(json, "name", profile_string(listing->profile, row->name));
	json_set_text(json, "process", process);
	json_set_integer(json, "pid", row->pid);
	json_set_quantity(json, "tid", listing->is_of_threads ? (double)tid_of(row) : NAN);
	json_set_integer(json, "execution", (int64_t)row->execution + 1);
	json_set_text(json, "account", profile_string(listing->profile, row->account));
	json_set_bool(json, "ended", row->flags & PROCESS_ENDED);
	json_set_bool(json, "kernel", row->flags & PROCESS_OF_KERNEL);
	json_set_integer(json, "threads", row->threads);
	for (const struct column *column = columns; column < columns + ARRAY_LENGTH(columns);
	     column++) {
		double total = total_of(row, column);

		json_set_quantity(json, column->total_name, total);
		if (column->rate_name)
			json_object_set_new(
				json, column->rate_name,
				rounded_figure_to_json(total * column->rate_scale / length_ns));
	}
	return json;
}

/* A process without rows for its threads has only one, and stands for it. */
static bool is_listed(const struct listing *listing, const struct map *with_threads,
		      const struct process_use *row)
{
	if (!listing->is_of_threads || row->tid)
		return listing->is_of_threads == (row->tid != 0);
	return row->threads <= 1 &&
	       map_get(with_threads, map_pair_key(row->execution, row->pid)) == NO_INDEX;
}

struct error *query_processes(const struct profile *profile,
			      const struct processes_request *request, json_t **out)
{
	AUTO(listing) struct listing listing = {.profile = profile};
	AUTO(text_list) struct text_list words = split_search(request->search);
	AUTO(map) struct map with_threads = {0};
	AUTO_VECTOR VECTOR(uint32_t) kept = {0};
	uint32_t pid = NO_INDEX;

	TRY(read_request(&listing, request, &pid));
	index_rows(&listing);
	VECTOR_EACH(row, &profile->processes) {
		if (row->tid)
			map_put(&with_threads, map_pair_key(row->execution, row->pid), 0);
	}
	VECTOR_EACH(row, &profile->processes) {
		if (is_listed(&listing, &with_threads, row) &&
		    (pid == NO_INDEX || row->pid == pid) && fits_search(&listing, row, &words))
			VECTOR_PUSH(&kept, (uint32_t)(row - profile->processes.items));
	}

	json_t *rows = json_array();

	*out = json_pack("{s:s, s:I, s:o}", "by", listing.is_of_threads ? "thread" : "process",
			 "row_count", (json_int_t)kept.count, "rows", rows);
	VECTOR_KEEP_FIRST(&kept, request->limit ? request->offset + request->limit : 0,
			  compare_rows, &listing);
	for (size_t i = request->offset; i < kept.count; i++)
		json_array_append_new(
			rows, row_to_json(&listing, &profile->processes.items[kept.items[i]]));
	return NULL;
}
