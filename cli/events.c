#include <stdio.h>
#include <string.h>

#include "agent/analyses/counters/countable.h"
#include "cli/commands.h"
#include "cli/results.h"
#include "cli/table.h"
#include "core/base/buffer.h"
#include "core/base/name_list.h"

struct listing {
	const struct text_list *words;
	bool wants_all;
	struct text_list reasons; /* each is printed once, as a numbered note */
	size_t shown;
	size_t hidden;
};

static bool has_word(const json_t *row, const char *word)
{
	static const char *const members[] = {"name", "category", "label", "kind", "meaning"};

	for (size_t i = 0; i < ARRAY_LENGTH(members); i++) {
		if (json_get_text(row, members[i]) &&
		    strcasestr(json_get_text(row, members[i]), word))
			return true;
	}
	return false;
}

static bool matches(const json_t *row, const struct text_list *words)
{
	VECTOR_EACH(word, words) {
		if (!has_word(row, *word))
			return false;
	}
	return true;
}

static void keep_matches(json_t *rows, const struct text_list *words)
{
	for (size_t i = json_array_size(rows); i-- > 0;) {
		if (!matches(json_array_get(rows, i), words))
			json_array_remove(rows, i);
	}
}

static char *describe_state(struct listing *listing, const json_t *row)
{
	struct text_list *reasons = &listing->reasons;
	const char *reason = json_get_text(row, "reason");

	if (!reason)
		return text_copy(text_equals(json_get_text(row, "kind"), "vendor") ? "not tried"
										   : "yes");
	if (!name_list_has(reasons, reason))
		text_list_add(reasons, reason);
	return text_format("%s [%d]", json_get_bool(row, "can_simulate") ? "simulated only" : "no",
			   text_index(reason, (const char *const *)reasons->items, reasons->count) +
				   1);
}

static bool is_shown(const struct listing *listing, const json_t *row)
{
	if (listing->wants_all || listing->words->count || json_object_get(row, "formula"))
		return true;
	return (json_get_bool(row, "available") || json_get_bool(row, "can_simulate")) &&
	       !text_equals(json_get_text(row, "kind"), "vendor");
}

/* Each column is a title and the member that it shows. The state comes second. */
static void print_rows(struct listing *listing, const json_t *rows, const char *const columns[3][2])
{
	AUTO(text_table) struct text_table table = {0};

	text_table_add_column(&table, columns[0][0], false);
	text_table_add_column(&table, "Counted", false);
	text_table_add_column(&table, columns[1][0], false);
	text_table_add_column(&table, columns[2][0], false);
	for (size_t i = 0; i < json_array_size(rows); i++) {
		const json_t *row = json_array_get(rows, i);

		listing->hidden += !is_shown(listing, row);
		if (!is_shown(listing, row))
			continue;
		listing->shown++;
		text_table_add(&table, json_get_text(row, columns[0][1]));
		text_table_adopt(&table, describe_state(listing, row));
		text_table_add(&table, json_get_text(row, columns[1][1]));
		text_table_add(&table, json_get_text(row, columns[2][1]));
	}
	if (!table.cells.count)
		return;
	putchar('\n');
	text_table_print(&table);
}

static void print_head(const json_t *result)
{
	const json_t *sets = json_object_get(result, "sets");
	const json_t *simulation = json_object_get(result, "simulation");
	AUTO(buffer) struct buffer labels = {0};

	for (size_t i = 0; i < json_array_size(sets); i++)
		buffer_format(&labels, "%s%s", i ? ", " : "",
			      json_string_value(json_array_get(sets, i)));
	results_print_field("Sets", "%s", buffer_text(&labels));
	results_print_field(
		"Counters", "%s, in %s",
		json_get_bool(result, "has_pmu") ? "hardware and software" : "software only",
		json_get_bool(result, "counts_kernel") ? "user and kernel mode" : "user mode");
	if (json_get_bool(simulation, "available"))
		results_print_field("Simulation", "available with --simulate");
	else if (json_get_text(simulation, "reason"))
		results_print_field("Simulation", "%s", json_get_text(simulation, "reason"));
}

static void print_result(const json_t *result, struct listing *listing)
{
	static const char *const metric_columns[3][2] = {
		{"Metric", "name"}, {"Category", "category"}, {"Formula", "formula"}};
	static const char *const event_columns[3][2] = {
		{"Event", "name"}, {"Kind", "kind"}, {"Meaning", "meaning"}};

	print_head(result);
	print_rows(listing, json_object_get(result, "metrics"), metric_columns);
	print_rows(listing, json_object_get(result, "events"), event_columns);
	if (listing->reasons.count)
		putchar('\n');
	for (size_t i = 0; i < listing->reasons.count; i++)
		results_print_paragraph(printf("[%zu] ", i + 1), listing->reasons.items[i]);
	if (listing->hidden)
		printf("\n--all adds %zu events: those that cannot be counted, and any of the "
		       "CPU's "
		       "manual.\n",
		       listing->hidden);
	if (!listing->shown)
		puts("\nNo metric or event has those words.");
	text_list_deinit(&listing->reasons);
}

static struct error *run_events(int argc, char **argv, int *status)
{
	const char *json = NULL;
	const char *all = NULL;
	const char *metric_file = NULL;
	const struct flag flags[] = {
		{"all", 0, NULL, "Also list what cannot be counted, and the CPU manual's events.",
		 &all},
		{"metric-file", 0, "FILE", "Also list the metrics of this file.", &metric_file},
		results_json_flag(&json),
		{0},
	};
	const struct usage usage = {
		.synopsis = "events [OPTIONS] [WORD...]",
		.description =
			"Lists the metrics and events for `perfboard record`, and tries which of "
			"them\nthis machine and account can count. Words narrow the list.",
		.examples = "  perfboard events\n  perfboard events cache miss",
		.flags = flags,
	};
	AUTO(text_list) struct text_list words = {0};
	AUTO(account) struct account account = {0};
	AUTO(task_spec) struct task_spec spec = {0};
	AUTO_JSON json_t *result = json_object();
	const struct job job = {&spec, &account, &(struct process_access){.is_everything = true},
				.is_in_terminal = true};

	(void)status;
	TRY(flags_parse(&usage, argc, argv, &words));
	account_current(&account);
	spec.metric_file = metric_file ? flag_path(metric_file) : NULL;
	TRY(countable_list(&job, result));
	keep_matches(json_object_get(result, "metrics"), &words);
	keep_matches(json_object_get(result, "events"), &words);
	if (json)
		results_print_json(result);
	else
		print_result(result, &(struct listing){&words, all});
	return NULL;
}

const struct command events_command = {
	"events", "List the metrics and events that can be counted here", run_events};
