#include "core/query/rows.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/query/describe.h"
#include "core/query/ownership.h"

struct row {
	struct cost cost;
	uint32_t member;   /* its last frame, thread, CPU or set of labels */
	bool has_own_code; /* not only inlined copies */
	double key;	   /* its cell in the column that it is sorted by */
};

struct listing {
	const struct profile *profile;
	const struct row_choice *choice;
	struct groups groups;
	VECTOR(struct row) rows; /* by group, until they are chosen and sorted */
};

/* What a row is searched and sorted by. Each is "" where the grouping has none. */
struct row_texts {
	const char *name;
	const char *module;
	const char *file;
	uint32_t number; /* a line, a TID, a PID or a CPU */
};

static void listing_deinit(struct listing *listing)
{
	groups_deinit(&listing->groups);
	vector_deinit(&listing->rows);
}
DEFINE_AUTO_DEINIT(listing)

static void weigh_frames(struct listing *listing, const struct weighing *weighing)
{
	const struct groups *groups = &listing->groups;
	AUTO_FREE struct cost *costs = tally_frames(weighing, groups->of_member, groups->count);

	for (size_t i = 0; i < groups->count; i++)
		listing->rows.items[i].cost = costs[i];
	for (uint32_t i = 0; i < groups->member_count; i++)
		listing->rows.items[groups->of_member[i]].has_own_code |=
			listing->profile->frames.items[i].caller == NO_INDEX;
}

static inline uint32_t member_of(const struct filter *filter, enum grouping grouping,
				 const struct sample *sample)
{
	if (grouping_is_of_labels(grouping))
		return label_member(sample, filter->wait_metric);
	return grouping == BY_CPU ? cpu_member(sample) : thread_member(filter->run, sample);
}

static void weigh_samples(struct listing *listing, const struct weighing *weighing)
{
	enum grouping grouping = listing->choice->grouping;

	VECTOR_EACH(sample, &listing->profile->samples) {
		uint32_t member = member_of(&weighing->filter, grouping, sample);

		if (weighing_takes(weighing, sample))
			amount_add(
				&listing->rows.items[listing->groups.of_member[member]].cost.self,
				(struct amount){weighing_value(weighing, sample), 1});
	}
	VECTOR_EACH(row, &listing->rows)
		row->cost.total = row->cost.self;
}

struct grouper {
	const struct weighing *weighing;
	enum grouping grouping;
	struct groups groups;
};

static uint64_t group_of_sample(const void *context, const struct sample *sample)
{
	const struct grouper *grouper = context;
	const struct weighing *weighing = grouper->weighing;
	uint32_t member = grouping_is_of_frames(grouper->grouping)
				  ? stack_frame(weighing->profile, weighing_stack(weighing, sample))
				  : member_of(&weighing->filter, grouper->grouping, sample);

	return grouper->groups.of_member[member];
}

void rows_fill_sheet(struct sheet *sheet, enum grouping grouping)
{
	if (sheet->columns.events.count == 0)
		return;

	struct grouper grouper = {sheet->weighing, grouping,
				  groups_create(sheet->weighing->profile, grouping)};

	sheet->minds_skid = grouping == BY_LINE;
	sheet_fill(sheet, group_of_sample, &grouper);
	groups_deinit(&grouper.groups);
}

static struct listing listing_create(const struct weighing *weighing,
				     const struct row_choice *choice)
{
	struct listing listing = {weighing->profile, choice,
				  groups_create(weighing->profile, choice->grouping)};

	VECTOR_RESIZE(&listing.rows, listing.groups.count);
	for (uint32_t i = 0; i < listing.groups.member_count; i++)
		listing.rows.items[listing.groups.of_member[i]].member = i;
	if (grouping_is_of_frames(choice->grouping))
		weigh_frames(&listing, weighing);
	else
		weigh_samples(&listing, weighing);
	return listing;
}

static struct row_texts frame_texts(const struct profile *profile, enum grouping grouping,
				    uint32_t member)
{
	const struct frame *frame = &profile->frames.items[member];
	const struct function *function = frame_function(profile, member);
	const char *name = profile_string(profile, function->name);
	const char *module = profile_string(profile, function_module(profile, function)->name);
	const char *file =
		file_path(profile, grouping == BY_FUNCTION ? function->file : frame->file);

	if (grouping == BY_MODULE || (grouping == BY_FILE && !file))
		return (struct row_texts){module, module, ""};
	if (grouping == BY_FILE)
		return (struct row_texts){file, "", file};
	return (struct row_texts){name, module, file ? file : "",
				  grouping == BY_LINE ? frame->line : function->line};
}

static struct row_texts row_texts(const struct listing *listing, const struct row *row)
{
	const struct profile *profile = listing->profile;
	enum grouping grouping = listing->choice->grouping;

	if (grouping_is_of_frames(grouping))
		return frame_texts(profile, grouping, row->member);
	if (grouping_is_of_labels(grouping)) {
		const char *name = listing->groups.names[row->member];

		return (struct row_texts){name ? name : "", "", "", NO_INDEX - 1};
	}
	if (grouping == BY_CPU || row->member == profile->threads.count)
		return (struct row_texts){"", "", "", row->member};

	const struct thread *thread = &profile->threads.items[row->member];
	const char *process = profile_string(profile, thread->process_name);

	if (grouping == BY_PROCESS)
		return (struct row_texts){process, "", "", thread->pid};
	return (struct row_texts){profile_string(profile, thread->name), process, "", thread->tid};
}

static bool has_word(const struct listing *listing, const struct row *row, const char *word)
{
	struct row_texts texts = row_texts(listing, row);

	return strcasestr(texts.name, word) || strcasestr(texts.module, word) ||
	       strcasestr(texts.file, word) ||
	       (!grouping_is_of_frames(listing->choice->grouping) &&
		selection_index(word, NO_INDEX) == texts.number);
}

static bool fits_search(const struct listing *listing, const struct row *row,
			const struct text_list *words)
{
	VECTOR_EACH(word, words) {
		if (!has_word(listing, row, *word))
			return false;
	}
	return true;
}

static bool fits_owner(const struct listing *listing, const struct row *row)
{
	const struct profile *profile = listing->profile;

	return !listing->choice->only_own || listing->choice->grouping > BY_LINE ||
	       function_ownership(profile, profile->frames.items[row->member].function) ==
		       OWNED_BY_USER;
}

struct text_list split_search(const char *search)
{
	AUTO_FREE char *text = text_trim(search ? search : "");
	struct text_list words = {0};
	char *rest = NULL;

	for (char *word = strtok_r(text, " \t", &rest); word; word = strtok_r(NULL, " \t", &rest))
		text_list_add(&words, word);
	return words;
}

static int compare_texts(const struct listing *listing, const struct row *left_row,
			 const struct row *right_row)
{
	struct row_texts left = row_texts(listing, left_row);
	struct row_texts right = row_texts(listing, right_row);

	if (listing->choice->order == ORDER_MODULE)
		return strcasecmp(left.module, right.module);

	int order = listing->choice->order == ORDER_FILE
			    ? strcasecmp(basename(left.file), basename(right.file))
			    : strcasecmp(left.name, right.name);

	return order ? order : COMPARE(left.number, right.number);
}

static int compare_as_chosen(const struct listing *listing, const struct row *left,
			     const struct row *right)
{
	switch (listing->choice->order) {
	case ORDER_SELF:
		return COMPARE(left->cost.self.value, right->cost.self.value);
	case ORDER_TOTAL:
		return COMPARE(left->cost.total.value, right->cost.total.value);
	case ORDER_SAMPLES:
		return COMPARE(left->cost.self.samples, right->cost.self.samples);
	case ORDER_COLUMN:
		return COMPARE(left->key, right->key);
	default:
		return compare_texts(listing, left, right);
	}
}

static int compare_rows(const void *left_row, const void *right_row, void *context)
{
	const struct listing *listing = context;
	const struct row *left = left_row;
	const struct row *right = right_row;
	const uint32_t *groups = listing->groups.of_member;
	int order = compare_as_chosen(listing, left, right);

	if (order)
		return listing->choice->rises ? order : -order;
	if (left->cost.self.value != right->cost.self.value)
		return COMPARE(right->cost.self.value, left->cost.self.value);
	if (left->cost.total.value != right->cost.total.value)
		return COMPARE(right->cost.total.value, left->cost.total.value);
	return COMPARE(groups[left->member], groups[right->member]);
}

static struct error *unknown_order(const struct columns *columns, const char *text)
{
	AUTO_FREE char *more = columns_list(columns);
	AUTO_FREE char *remedy =
		text_format("Choose one of: self, total, samples, name, module, file%s%s. Put - "
			    "before it for a falling order.",
			    *more ? ", " : "", more);

	return error_with_field(
		error_create(ERROR_INVALID, remedy, "Cannot sort by \"%.80s\"", text), "sort");
}

struct error *row_choice_read_order(struct row_choice *choice, const char *text)
{
	static const char *const names[ORDER_COLUMN] = {"self", "total",  "samples",
							"name", "module", "file"};
	struct columns *columns = &choice->sheet->columns;

	if (!text || !*text)
		return NULL;

	const char *name = text + (text[0] == '-');
	int index = text_index(name, names, ORDER_COLUMN);

	choice->column = columns_find(columns, name);
	if (index < 0 && choice->column == NO_INDEX)
		return unknown_order(columns, text);
	if (index < 0)
		columns_show(columns, choice->column);
	choice->order = index < 0 ? ORDER_COLUMN : (enum row_order)index;
	choice->rises = text[0] != '-';
	return NULL;
}

static void describe_frames(json_t *json, const struct listing *listing, const struct row *row)
{
	const struct profile *profile = listing->profile;
	const struct frame *frame = &profile->frames.items[row->member];
	enum grouping grouping = listing->choice->grouping;

	if (grouping == BY_FUNCTION || grouping == BY_LINE) {
		describe_function(json, profile, frame->function);
		json_set_bool(json, "inlined", !row->has_own_code);
	} else if (grouping == BY_MODULE || frame->file == NO_INDEX) {
		json_set_text(json, "module", row_texts(listing, row).module);
	}
	if (grouping == BY_LINE || grouping == BY_FILE)
		describe_place(json, profile, frame->file, grouping == BY_LINE ? frame->line : 0);
}

static json_t *cost_to_json(const struct cost *cost)
{
	return json_pack("{sn sn sn sn so so sI sn sn sb}", "function", "module", "file", "line",
			 "self", json_quantity(cost->self.value), "total",
			 json_quantity(cost->total.value), "samples",
			 (json_int_t)cost->self.samples, "function_id", "signature", "inlined",
			 false);
}

static json_t *row_to_json(const struct listing *listing, const struct row *row)
{
	enum grouping grouping = listing->choice->grouping;
	AUTO_FREE char *key = groups_key(&listing->groups, grouping, row->member);
	json_t *json = cost_to_json(&row->cost);

	if (grouping_is_of_frames(grouping))
		describe_frames(json, listing, row);
	else if (grouping == BY_THREAD)
		describe_thread(json, listing->profile, row->member);
	else if (grouping == BY_PROCESS)
		describe_process(json, listing->profile, row->member);
	else if (grouping_is_of_labels(grouping))
		json_set_text(json, grouping_names[grouping], listing->groups.names[row->member]);
	else
		json_set_quantity(json, "cpu", row->member < CPU_LIMIT ? (double)row->member : NAN);
	json_set_text(json, "within", key);
	if (listing->choice->sheet)
		sheet_set_values(json, listing->choice->sheet,
				 listing->groups.of_member[row->member]);
	return json;
}

static bool has_cost(const struct listing *listing, uint32_t group)
{
	const struct sheet *sheet = listing->choice->sheet;

	return listing->rows.items[group].cost.total.samples ||
	       (sheet && sheet->weighing->total.samples && sheet_has_group(sheet, group));
}

/* A cell without a value comes last in either order. */
static double key_of(const struct row_choice *choice, uint32_t group)
{
	if (choice->order != ORDER_COLUMN)
		return 0;

	double value =
		sheet_cell(choice->sheet, sheet_amounts(choice->sheet, group), choice->column)
			.value;

	if (isnan(value))
		return choice->rises ? INFINITY : -INFINITY;
	return value;
}

json_t *rows_to_json(const struct weighing *weighing, const struct row_choice *choice,
		     size_t *row_count)
{
	AUTO(listing) struct listing listing = listing_create(weighing, choice);
	AUTO(text_list) struct text_list words = split_search(choice->search);
	json_t *array = json_array();
	size_t kept = 0;

	for (uint32_t group = 0; group < listing.rows.count; group++) {
		struct row *row = &listing.rows.items[group];

		if (!has_cost(&listing, group) || !fits_search(&listing, row, &words) ||
		    !fits_owner(&listing, row))
			continue;
		row->key = key_of(choice, group);
		listing.rows.items[kept++] = *row;
	}
	listing.rows.count = kept;
	*row_count = kept;
	VECTOR_KEEP_FIRST(&listing.rows, choice->limit, compare_rows, &listing);
	VECTOR_EACH(row, &listing.rows)
		json_array_append_new(array, row_to_json(&listing, row));
	return array;
}

json_t *function_row_to_json(const struct weighing *weighing, uint32_t function)
{
	const struct profile *profile = weighing->profile;
	AUTO_FREE uint32_t *groups = NEW_ARRAY(uint32_t, profile->frames.count);
	bool has_own_code = false;

	for (uint32_t i = 0; i < profile->frames.count; i++) {
		groups[i] = profile->frames.items[i].function == function ? 0 : NO_INDEX;
		has_own_code |= groups[i] == 0 && profile->frames.items[i].caller == NO_INDEX;
	}

	AUTO_FREE struct cost *cost = tally_frames(weighing, groups, 1);
	json_t *json = cost_to_json(cost);

	describe_function(json, profile, function);
	json_set_bool(json, "inlined", !has_own_code);
	return json;
}
