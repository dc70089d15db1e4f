#include "core/query/compare/compare_rows.h"

#include <string.h>
#include <strings.h>

#include "core/query/rows.h"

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
	const struct compared_function *rows;
	enum order order;
	bool falls;
	enum row_class only; /* CLASS_COUNT for all rows */
};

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

static bool is_in_class(const struct compared_function *row, enum row_class class)
{
	if (class == CLASS_NEW || class == CLASS_VANISHED)
		return row->presence == (class == CLASS_NEW ? PRESENCE_NEW : PRESENCE_VANISHED);
	return row->is_significant[class == CLASS_SIGNIFICANT ? COST_SELF : COST_TOTAL];
}

/* `order` is one of those by text. */
static const char *text_of(const struct compared_function *row, enum order order)
{
	if (order == BY_FILE_PATH)
		return row->names.file ? row->names.file : "";
	return order == BY_NAME ? row->names.function : row->names.module;
}

static bool has_word(const struct compared_function *row, const char *word)
{
	for (enum order order = BY_NAME; order < ORDER_COUNT; order++) {
		if (strcasestr(text_of(row, order), word))
			return true;
	}
	return false;
}

static bool fits_search(const struct compared_function *row, const struct text_list *words)
{
	VECTOR_EACH(word, words) {
		if (!has_word(row, *word))
			return false;
	}
	return true;
}

static double key_of(const struct compared_function *row, enum order order)
{
	const struct contrast *cost = &row->costs[order % 2 ? COST_TOTAL : COST_SELF];

	if (order < BY_BASELINE)
		return order < BY_DIFFERENCE ? fabs(contrast_difference(cost))
					     : contrast_difference(cost);
	return cost->sides[order < BY_CANDIDATE ? BASELINE : CANDIDATE].value;
}

static int compare_rows(const void *left_index, const void *right_index, void *context)
{
	static const enum order ties[] = {BY_CHANGE, BY_BASELINE, BY_TOTAL_CHANGE};
	const struct table *table = context;
	const struct compared_function *left = &table->rows[*(const uint32_t *)left_index];
	const struct compared_function *right = &table->rows[*(const uint32_t *)right_index];
	enum order order = table->order;
	int sign = order >= BY_NAME ? strcasecmp(text_of(left, order), text_of(right, order))
				    : COMPARE(key_of(left, order), key_of(right, order));

	if (sign)
		return table->falls ? -sign : sign;
	for (size_t i = 0; i < ARRAY_LENGTH(ties) && !sign; i++)
		sign = COMPARE(key_of(right, ties[i]), key_of(left, ties[i]));
	return sign ? sign : COMPARE(left->names.id, right->names.id);
}

static void set_costs(json_t *json, const struct compared_function *row, enum cost_kind kind)
{
	static const char *const keys[COST_KIND_COUNT][4] = {
		{"baseline", "candidate", "noise", "significant"},
		{"baseline_total", "candidate_total", "total_noise", "total_significant"},
	};
	const struct contrast *cost = &row->costs[kind];

	json_set_quantity(json, keys[kind][0], cost->sides[BASELINE].value);
	json_set_quantity(json, keys[kind][1], cost->sides[CANDIDATE].value);
	json_set_quantity(json, keys[kind][2], row->has_noise[kind] ? contrast_margin(cost) : NAN);
	json_set_bool(json, keys[kind][3], row->is_significant[kind]);
}

static json_t *row_to_json(const struct compared_function *row)
{
	static const char *const id_keys[SIDE_COUNT] = {"baseline_id", "candidate_id"};
	json_t *json = json_object();

	paired_names_set(json, row->names);
	set_costs(json, row, COST_SELF);
	set_costs(json, row, COST_TOTAL);
	json_set_text(json, "status", presence_names[row->presence]);
	for (enum side side = 0; side < SIDE_COUNT; side++)
		json_object_set_new(json, id_keys[side],
				    row->own_ids[side] == NO_INDEX
					    ? json_null()
					    : json_integer(row->own_ids[side]));
	return json;
}

static json_t *counts_to_json(const struct compared_functions *functions)
{
	static const char *const keys[CLASS_COUNT] = {"significant", "total_significant", "new",
						      "vanished"};
	int64_t counts[CLASS_COUNT] = {0};
	json_t *json = json_object();

	VECTOR_EACH(row, &functions->rows) {
		for (size_t i = 0; i < CLASS_COUNT; i++)
			counts[i] += is_in_class(row, (enum row_class)i);
	}
	for (size_t i = 0; i < CLASS_COUNT; i++)
		json_set_integer(json, keys[i], counts[i]);
	return json;
}

struct error *compare_rows_set(json_t *json, const struct compared_functions *functions,
			       const struct compare_request *request)
{
	struct table table = {functions->rows.items};

	TRY(read_choices(&table, request));

	AUTO_VECTOR VECTOR(uint32_t) kept = {0};
	AUTO(text_list) struct text_list words = split_search(request->search);
	json_t *rows = json_array();

	for (uint32_t i = 0; i < functions->rows.count; i++) {
		const struct compared_function *row = &table.rows[i];

		if ((!request->has_id || row->names.id == request->id) &&
		    (table.only == CLASS_COUNT || is_in_class(row, table.only)) &&
		    (!request->only_own || row->is_own) && fits_search(row, &words))
			VECTOR_PUSH(&kept, i);
	}
	json_set_integer(json, "row_count", (int64_t)kept.count);
	json_object_set_new(json, "counts", counts_to_json(functions));

	VECTOR_KEEP_FIRST(&kept, request->limit, compare_rows, &table);
	VECTOR_EACH(index, &kept)
		json_array_append_new(rows, row_to_json(&table.rows[*index]));
	json_object_set_new(json, "rows", rows);
	return NULL;
}
