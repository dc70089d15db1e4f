#include "core/query/compare_rows.h"

#include <string.h>
#include <strings.h>

#include "core/base/memory.h"
#include "core/query/presence.h"
#include "core/query/rows.h"
#include "core/query/units.h"

/* Functions without a match are mentioned from this share of a run. */
#define LEAST_UNMATCHED_SHARE 0.02

/* The first two are in the order of enum cost_kind. */
enum row_class {
	CLASS_SIGNIFICANT,
	CLASS_TOTAL_SIGNIFICANT,
	CLASS_NEW,
	CLASS_VANISHED,
	CLASS_COUNT
};

/* Each order by a number is followed by the same for totals. */
enum order {
	BY_CHANGE,
	BY_TOTAL_CHANGE,
	BY_DIFFERENCE,
	BY_TOTAL_DIFFERENCE,
	BY_BASELINE,
	BY_BASELINE_TOTAL,
	BY_CANDIDATE,
	BY_CANDIDATE_TOTAL,
	BY_NAME,
	BY_MODULE_NAME,
	BY_FILE_PATH,
	ORDER_COUNT
};

struct table {
	const struct pairing *pairing;
	struct noise_model model;
	bool has_noise[COST_KIND_COUNT];
	struct function_cost *costs[SIDE_COUNT];
	enum presence *presences;
	enum order order;
	bool falls;
	enum row_class only; /* CLASS_COUNT for all rows */
};

static void table_deinit(struct table *table)
{
	for (enum side side = 0; side < SIDE_COUNT; side++)
		free(table->costs[side]);
	free(table->presences);
}
DEFINE_AUTO_DEINIT(table)

static struct error *read_choices(struct table *table, const struct compare_request *request)
{
	static const char *const orders[ORDER_COUNT] = {
		"change",   "total_change",   "difference", "total_difference",
		"baseline", "baseline_total", "candidate",  "candidate_total",
		"name",	    "module",	      "file"};
	static const char *const classes[CLASS_COUNT] = {"significant", "total-significant", "new",
							 "vanished"};
	const char *sort = request->sort && *request->sort ? request->sort : "-change";
	int order = text_index(sort + (*sort == '-'), orders, ORDER_COUNT);
	int only = request->only && *request->only ? text_index(request->only, classes, CLASS_COUNT)
						   : CLASS_COUNT;

	if (order < 0)
		return error_with_field(
			error_create(ERROR_INVALID,
				     "Choose one of: change, total_change, difference, "
				     "total_difference, "
				     "baseline, baseline_total, candidate, candidate_total, name, "
				     "module, file. Put - before it for a falling order.",
				     "Cannot sort by \"%.80s\"", sort),
			"sort");
	if (only < 0)
		return error_with_field(
			error_create(
				ERROR_INVALID,
				"Choose one of: significant, total-significant, new, vanished.",
				"No rows are called \"%.80s\"", request->only),
			"only");
	table->order = (enum order)order;
	table->falls = *sort == '-';
	table->only = (enum row_class)only;
	return NULL;
}

static double value_of(const struct table *table, uint32_t number, enum side side,
		       enum cost_kind kind)
{
	return table->costs[side][number].kinds[kind].estimate.value;
}

/* Without a match there is no difference to speak of. */
static bool has_noise(const struct table *table, uint32_t number, enum cost_kind kind)
{
	return table->has_noise[kind] && table->presences[number] != PRESENCE_UNMATCHED;
}

static bool is_in_class(const struct table *table, uint32_t number, enum row_class class)
{
	if (class == CLASS_NEW || class == CLASS_VANISHED)
		return table->presences[number] ==
		       (class == CLASS_NEW ? PRESENCE_NEW : PRESENCE_VANISHED);

	enum cost_kind kind = class == CLASS_SIGNIFICANT ? COST_SELF : COST_TOTAL;
	struct contrast contrast =
		function_costs_contrast(&table->model, table->costs, number, kind);

	return has_noise(table, number, kind) && contrast_is_significant(&contrast);
}

/* `order` is one of those by text. */
static const char *text_of(const struct table *table, uint32_t number, enum order order)
{
	enum side side = pairing_naming_side(table->pairing, number);
	const struct profile *profile = table->pairing->runs[side].profile;
	const struct function *function =
		&profile->functions.items[table->pairing->functions[side][number]];

	if (order == BY_FILE_PATH)
		return function->file == NO_INDEX ? "" : file_path(profile, function->file);
	return profile_string(profile, order == BY_NAME ? function->name
							: function_module(profile, function)->name);
}

static bool has_word(const struct table *table, uint32_t number, const char *word)
{
	for (enum order order = BY_NAME; order < ORDER_COUNT; order++) {
		if (strcasestr(text_of(table, number, order), word))
			return true;
	}
	return false;
}

static bool fits_search(const struct table *table, uint32_t number, const struct text_list *words)
{
	VECTOR_EACH(word, words) {
		if (!has_word(table, number, *word))
			return false;
	}
	return true;
}

static double key_of(const struct table *table, uint32_t number, enum order order)
{
	enum cost_kind kind = order % 2 ? COST_TOTAL : COST_SELF;
	double baseline = value_of(table, number, BASELINE, kind);
	double candidate = value_of(table, number, CANDIDATE, kind);

	if (order < BY_BASELINE)
		return order < BY_DIFFERENCE ? fabs(candidate - baseline) : candidate - baseline;
	return order < BY_CANDIDATE ? baseline : candidate;
}

static int compare_rows(const void *left_row, const void *right_row, void *context)
{
	static const enum order ties[] = {BY_CHANGE, BY_BASELINE, BY_TOTAL_CHANGE};
	const struct table *table = context;
	uint32_t left = *(const uint32_t *)left_row;
	uint32_t right = *(const uint32_t *)right_row;
	enum order order = table->order;
	int sign = order >= BY_NAME
			   ? strcasecmp(text_of(table, left, order), text_of(table, right, order))
			   : COMPARE(key_of(table, left, order), key_of(table, right, order));

	if (sign)
		return table->falls ? -sign : sign;
	for (size_t i = 0; i < ARRAY_LENGTH(ties) && !sign; i++)
		sign = COMPARE(key_of(table, right, ties[i]), key_of(table, left, ties[i]));
	return sign ? sign : COMPARE(left, right);
}

static void set_costs(json_t *json, const struct table *table, uint32_t number, enum cost_kind kind)
{
	static const char *const keys[COST_KIND_COUNT][4] = {
		{"baseline", "candidate", "noise", "significant"},
		{"baseline_total", "candidate_total", "total_noise", "total_significant"},
	};
	struct contrast contrast =
		function_costs_contrast(&table->model, table->costs, number, kind);
	double margin = has_noise(table, number, kind) ? contrast_margin(&contrast) : NAN;

	json_set_quantity(json, keys[kind][0], contrast.sides[BASELINE].value);
	json_set_quantity(json, keys[kind][1], contrast.sides[CANDIDATE].value);
	json_set_quantity(json, keys[kind][2], margin);
	json_set_bool(json, keys[kind][3], fabs(contrast_difference(&contrast)) > margin);
}

static json_t *row_to_json(const struct table *table, uint32_t number)
{
	static const char *const id_keys[SIDE_COUNT] = {"baseline_id", "candidate_id"};
	json_t *json = json_object();

	pairing_set_names(json, table->pairing, number);
	set_costs(json, table, number, COST_SELF);
	set_costs(json, table, number, COST_TOTAL);
	json_set_text(json, "status", presence_names[table->presences[number]]);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		json_object_set_new(json, id_keys[side],
				    function_was_sampled(&table->costs[side][number])
					    ? json_integer(table->pairing->functions[side][number])
					    : json_null());
	return json;
}

static void set_rows(json_t *json, struct table *table, const struct compare_request *request)
{
	static const char *const count_keys[CLASS_COUNT] = {"significant", "total_significant",
							    "new", "vanished"};
	AUTO_VECTOR VECTOR(uint32_t) numbers = {0};
	AUTO(text_list) struct text_list words = split_search(request->search);
	int64_t counts[CLASS_COUNT] = {0};
	json_t *counts_json = json_object();
	json_t *rows = json_array();

	for (uint32_t i = 0; i < table->pairing->matching.count; i++) {
		bool is_kept = !request->has_id || i == request->id;

		if (!function_was_sampled(&table->costs[BASELINE][i]) &&
		    !function_was_sampled(&table->costs[CANDIDATE][i]))
			continue;
		for (enum row_class class = 0; class < CLASS_COUNT; class ++) {
			bool is_member = is_in_class(table, i, class);

			counts[class] += is_member;
			is_kept &= is_member || class != table->only;
		}
		if (is_kept && fits_search(table, i, &words))
			VECTOR_PUSH(&numbers, i);
	}
	json_set_integer(json, "row_count", (int64_t)numbers.count);
	for (enum row_class class = 0; class < CLASS_COUNT; class ++)
		json_set_integer(counts_json, count_keys[class], counts[class]);
	json_object_set_new(json, "counts", counts_json);

	VECTOR_KEEP_FIRST(&numbers, request->limit, compare_rows, table);
	VECTOR_EACH(number, &numbers)
		json_array_append_new(rows, row_to_json(table, *number));
	json_object_set_new(json, "rows", rows);
}

static void note_unmatched(struct text_list *notes, const struct table *table)
{
	double largest = 0;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		double samples = 0;

		for (size_t i = 0; i < table->pairing->matching.count; i++) {
			if (table->presences[i] == PRESENCE_UNMATCHED)
				samples += (double)table->costs[side][i].kinds[COST_SELF].samples;
		}
		largest = fmax(largest, samples / (double)table->pairing->runs[side].total.samples);
	}

	AUTO_FREE char *percent = units_format_share(largest);

	if (largest >= LEAST_UNMATCHED_SHARE)
		text_list_adopt(notes,
				text_format("%s of a run's samples are in functions that cannot "
					    "be matched between the builds. Keep the symbols, "
					    "and build with -g",
					    percent));
}

static void cost_side(void *context, enum side side)
{
	struct table *table = context;

	table->costs[side] = function_costs_find(&table->model, side);
}

struct error *compare_rows_set(json_t *json, struct trial *trial,
			       const struct compare_request *request)
{
	const struct pairing *pairing = trial->pairing;
	bool is_fair = trial_is_fair(trial) && pairing_has_one_metric(pairing);
	AUTO(table) struct table table = {
		.pairing = pairing,
		.model = noise_model_of(pairing, pairing->divisor),
		.has_noise = {[COST_SELF] = is_fair,
			      [COST_TOTAL] = is_fair && trial_has_like_totals(trial)},
	};

	TRY(read_choices(&table, request));
	sides_run(cost_side, &table, pairing_size(pairing));
	table.presences = presence_find(&table.model, table.costs);
	set_rows(json, &table, request);
	note_unmatched(&trial->notes, &table);
	return NULL;
}
