#include "cli/wait_report.h"

#include <inttypes.h>

#include "cli/results.h"
#include "cli/table.h"
#include "core/base/path.h"
#include "core/profile/wait_index.h"
#include "core/query/units.h"

enum {
	BRIEF_SITES = 3,
	SITES_OF_A_LOCK = 3,
};

/* A blank cell for null or zero. */
static void add_time(struct text_table *table, const json_t *row, const char *key)
{
	double time_ns = json_get_number(row, key);

	text_table_adopt(table, time_ns != 0 ? units_format(time_ns, "ns") : NULL);
}

static void add_count(struct text_table *table, const json_t *row, const char *key)
{
	double count = json_get_number(row, key);

	text_table_adopt(table, count != 0 ? text_format("%.0f", count) : NULL);
}

static void add_columns(struct text_table *table, const char *const *titles, bool are_numbers)
{
	for (; *titles; titles++)
		text_table_add_column(table, *titles, are_numbers);
}

#define ADD_COLUMNS(table, are_numbers, ...)                                                       \
	add_columns(table, (const char *const[]){__VA_ARGS__, NULL}, are_numbers)

static struct text_table table_of_sums(void)
{
	struct text_table table = {0};

	ADD_COLUMNS(&table, true, "Waited", "%", "Waits", "Mean", "Longest");
	return table;
}

static void add_sum(struct text_table *table, const json_t *row, const json_t *waits)
{
	double total = json_get_number(waits, "total");
	double value = json_get_number(row, "total");

	add_time(table, row, "total");
	text_table_adopt(table, total != 0 && value != 0
					? text_format("%.1f%%", 100 * value / total)
					: NULL);
	add_count(table, row, "waits");
	add_time(table, row, "mean_ns");
	add_time(table, row, "longest_ns");
}

static void print_table(const struct text_table *table, const json_t *waits, const char *list,
			const char *count_key)
{
	size_t shown = json_array_size(json_object_get(waits, list));
	int64_t count = count_key ? json_get_integer(waits, count_key) : 0;

	if (table->cells.count == table->columns.count)
		return;
	putchar('\n');
	text_table_print(table);
	if ((int64_t)shown < count)
		printf("%zu of %" PRId64 " %s; --limit 0 shows all.\n", shown, count, list);
}

/* "flush (log.c:12)", or with its module where it has no source. */
static char *site_text(const json_t *site)
{
	const char *function = json_get_text(site, "function");
	const char *file = json_get_text(site, "file");
	int64_t line = json_get_integer(site, "line");

	if (!function || function[0] == '[')
		return text_copy(function);
	if (file && line)
		return text_format("%s (%s:%" PRId64 ")", function, path_base(file), line);
	return text_format("%s (%s)", function, json_get_text(site, "module"));
}

static const json_t *first_site(const json_t *group)
{
	return json_array_get(json_object_get(group, "sites"), 0);
}

static bool leaves_out_idle(const json_t *answer)
{
	const json_t *idle = json_object_get(answer, "idle");

	return json_get_number(idle, "total") > 0 && !json_get_bool(idle, "included");
}

char *wait_report_idle_text(const json_t *answer)
{
	double idle_ns = json_get_number(json_object_get(answer, "idle"), "total");
	AUTO_FREE char *time = units_format(idle_ns, "ns");

	if (idle_ns <= 0)
		return NULL;
	return text_format("%s of waiting for work or for other threads is %s", time,
			   leaves_out_idle(answer) ? "left out; --idle counts it" : "included");
}

void wait_report_note_idle(const json_t *answer)
{
	AUTO_FREE char *text = wait_report_idle_text(answer);

	if (!leaves_out_idle(answer))
		return;
	fflush(stdout);
	fprintf(stderr, "Note: %s.\n", text);
}

void wait_report_print_reasons(const json_t *waits)
{
	AUTO(text_table) struct text_table table = table_of_sums();
	bool has_idle = leaves_out_idle(waits);
	const json_t *row;
	size_t index;

	if (has_idle)
		ADD_COLUMNS(&table, true, "Idle");
	ADD_COLUMNS(&table, false, "Reason", "Mostly in");
	json_array_foreach(json_object_get(waits, "reasons"), index, row) {
		const char *reason = json_get_text(row, "reason");

		add_sum(&table, row, waits);
		if (has_idle)
			add_time(&table, row, "idle_ns");
		text_table_add(&table, text_equals(reason, wait_reason_names[REASON_CPU])
					       ? "cpu (runnable)"
					       : reason);
		text_table_adopt(&table, site_text(first_site(row)));
	}
	print_table(&table, waits, "reasons", NULL);
}

void wait_report_print_sites(const json_t *waits)
{
	AUTO(text_table) struct text_table table = table_of_sums();
	const json_t *row;
	size_t index;

	ADD_COLUMNS(&table, false, "Reason", "Call site");
	json_array_foreach(json_object_get(waits, "sites"), index, row) {
		add_sum(&table, row, waits);
		text_table_add(&table, json_get_text(row, "reason"));
		text_table_adopt(&table, site_text(row));
	}
	print_table(&table, waits, "sites", "site_count");
}

static void add_sites_of_lock(struct text_table *table, const json_t *lock, const json_t *waits)
{
	const json_t *sites = json_object_get(lock, "sites");

	for (size_t i = 0; i < json_array_size(sites) && i < SITES_OF_A_LOCK; i++) {
		AUTO_FREE char *site = site_text(json_array_get(sites, i));

		add_sum(table, json_array_get(sites, i), waits);
		text_table_add(table, NULL);
		text_table_adopt(table, text_format("  from %s", site));
	}
}

static void print_locks(const json_t *waits)
{
	AUTO(text_table) struct text_table table = table_of_sums();
	const json_t *row;
	size_t index;

	ADD_COLUMNS(&table, true, "Threads");
	ADD_COLUMNS(&table, false, "Lock");
	json_array_foreach(json_object_get(waits, "locks"), index, row) {
		const char *name = json_get_text(row, "lock");

		if (json_get_number(row, "total") == 0)
			continue;
		add_sum(&table, row, waits);
		add_count(&table, row, "threads");
		text_table_add(&table, name ? name : "[unknown]");
		add_sites_of_lock(&table, row, waits);
	}
	print_table(&table, waits, "locks", "lock_count");
}

static void print_syscalls(const json_t *waits)
{
	AUTO(text_table) struct text_table table = table_of_sums();
	const json_t *row;
	size_t index;

	ADD_COLUMNS(&table, false, "System call", "Mostly in");
	json_array_foreach(json_object_get(waits, "syscalls"), index, row) {
		if (json_get_number(row, "total") == 0)
			continue;
		add_sum(&table, row, waits);
		text_table_add(&table, json_get_text(row, "syscall"));
		text_table_adopt(&table, site_text(first_site(row)));
	}
	print_table(&table, waits, "syscalls", "syscall_count");
}

static void print_threads(const json_t *waits)
{
	const json_t *states = json_object_get(waits, "states");
	bool has_idle = json_get_number(states, "idle_ns") > 0;
	bool has_lost = json_get_number(states, "unknown_ns") > 0;
	AUTO(text_table) struct text_table table = {0};
	const json_t *row;
	size_t index;

	ADD_COLUMNS(&table, true, "Lifetime", "Running", "Runnable", "Blocked");
	if (has_idle)
		ADD_COLUMNS(&table, true, "of it idle");
	if (has_lost)
		ADD_COLUMNS(&table, true, "Lost");
	ADD_COLUMNS(&table, true, "Mean delay", "Longest", "TID");
	ADD_COLUMNS(&table, false, "Thread");
	json_array_foreach(json_object_get(waits, "threads"), index, row) {
		const char *name = json_get_text(row, "thread");

		add_time(&table, row, "lifetime_ns");
		add_time(&table, row, "running_ns");
		add_time(&table, row, "runnable_ns");
		add_time(&table, row, "blocked_ns");
		if (has_idle)
			add_time(&table, row, "idle_ns");
		if (has_lost)
			add_time(&table, row, "unknown_ns");
		add_time(&table, row, "mean_delay_ns");
		add_time(&table, row, "longest_delay_ns");
		add_count(&table, row, "tid");
		text_table_add(&table, name ? name : "[unknown]");
	}
	print_table(&table, waits, "threads", "thread_count");
}

void wait_report_print_details(const json_t *waits)
{
	print_locks(waits);
	print_syscalls(waits);
	/* These are whole lifetimes, and a region has a table of its own threads. */
	if (!json_get_text(waits, "region"))
		print_threads(waits);
}

struct error *wait_report_print_brief(FILE *stream, const struct profile *profile)
{
	AUTO_JSON json_t *waits = NULL;
	const json_t *row;
	size_t index;

	if (profile_wait_metric(profile) == NO_INDEX)
		return NULL;
	TRY(query_waits(profile, &(struct waits_request){.limit = BRIEF_SITES}, &waits));
	json_array_foreach(json_object_get(waits, "sites"), index, row) {
		AUTO_FREE char *time = results_value(row, "total", "ns");
		AUTO_FREE char *site = site_text(row);
		AUTO_FREE char *printable = text_printable(site);

		fprintf(stream, "%-10s %s for %s in %s\n", index ? "" : "Waited", time,
			json_get_text(row, "reason"), printable);
	}

	AUTO_FREE char *idle = wait_report_idle_text(waits);

	if (idle)
		fprintf(stream, "%-10s %s\n", "Idle", idle);
	return NULL;
}
