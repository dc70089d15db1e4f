#include "core/query/compare/matching.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/query/compare/lambdas.h"
#include "core/query/weighing.h"

/* How much of their place two functions must share. The strictest is tried first. */
enum closeness {
	SAME_LINE,
	SAME_PATH,
	SAME_TWO_FOLDERS, /* the path's last two, as when the source directory has moved */
	SAME_FOLDER,
	SAME_FILE_NAME,
	RENAMED_FILE,
	CLOSENESS_COUNT
};

/* A function of either run. Texts are indexes into one pool, so they compare as numbers. */
struct entry {
	struct {
		uint32_t name;
		uint32_t signature;
		uint32_t module;
		uint32_t unit;	   /* only while clones are joined */
		uint32_t place[3]; /* depends on the closeness being tried */
	} key;
	enum side side;
	uint32_t function;
	uint32_t signature; /* NO_INDEX if it has none */
	uint32_t path;	    /* these two are NO_INDEX if it has no file */
	uint32_t file_name;
	uint32_t line;
	uint32_t unit;
	uint64_t address; /* the lowest, to order namesakes that have no lines */
	bool file_is_in_both;
	bool is_clone;
	bool is_settled;
};

struct matcher {
	const struct profile *const *profiles;
	struct string_pool texts;
	struct map module_names[SIDE_COUNT];
	struct map file_names[SIDE_COUNT];
	VECTOR(struct entry) entries;
	struct lambda_renames lambdas;
	struct matching result;
};

static uint32_t intern_stem(struct matcher *matcher, enum side side, const char *name)
{
	AUTO_FREE char *renamed =
		side == CANDIDATE ? lambda_renames_apply(&matcher->lambdas, name) : NULL;

	if (renamed)
		name = renamed;
	return string_pool_intern_bytes(&matcher->texts, name, symbol_stem_length(name));
}

static void note_names(struct matcher *matcher, enum side side)
{
	const struct profile *profile = matcher->profiles[side];

	VECTOR_EACH(module, &profile->modules)
		map_put(&matcher->module_names[side],
			string_pool_intern(&matcher->texts, profile_string(profile, module->name)),
			0);
	for (uint32_t i = 0; i < profile->files.count; i++)
		map_put(&matcher->file_names[side],
			string_pool_intern(&matcher->texts, path_base(file_path(profile, i))), 0);
}

static bool is_in_both(const struct map names[SIDE_COUNT], uint32_t name)
{
	return map_get(&names[BASELINE], name) != NO_INDEX &&
	       map_get(&names[CANDIDATE], name) != NO_INDEX;
}

static void set_identity(struct matcher *matcher, struct entry *entry)
{
	const struct profile *profile = matcher->profiles[entry->side];
	const struct function *function = &profile->functions.items[entry->function];
	const struct module *module = function_module(profile, function);
	const char *name = profile_string(profile, function->name);
	const char *signature = profile_string(profile, function->signature);
	const char *offset = strrchr(name, '+');

	entry->is_clone = symbol_is_clone(name);
	entry->key.name = intern_stem(matcher, entry->side, name);
	entry->signature = *signature ? intern_stem(matcher, entry->side, signature) : NO_INDEX;
	entry->key.signature = entry->signature;
	entry->key.module =
		string_pool_intern(&matcher->texts, profile_string(profile, module->name));
	if (function->flags & FUNCTION_UNNAMED && offset) {
		/* An offset means the same only in the same build, whatever the file is called. */
		bool is_same =
			matcher->result.counterparts[entry->side][function->module].is_same_build;
		AUTO_FREE char *place =
			is_same || module->build_id
				? text_format("%s%s", profile_string(profile, module->build_id),
					      offset)
				: text_format("%d %s", entry->side, name);

		entry->key.name = string_pool_intern(&matcher->texts, place);
	}
	/* Files that only one run has may be each other under new names. */
	if (module->kind == MODULE_FILE && !is_in_both(matcher->module_names, entry->key.module))
		entry->key.module = NO_INDEX;
}

/* For each function, the lowest address that was sampled in it. */
static uint64_t *lowest_addresses(const struct profile *profile)
{
	uint64_t *addresses = NEW_ARRAY(uint64_t, profile->functions.count);

	VECTOR_EACH(location, &profile->locations) {
		uint64_t *lowest = &addresses[profile->frames.items[location->frame].function];

		if (*lowest == 0 || location->address < *lowest)
			*lowest = location->address;
	}
	return addresses;
}

static void add_entries(struct matcher *matcher, enum side side)
{
	const struct profile *profile = matcher->profiles[side];
	AUTO_FREE uint64_t *addresses = lowest_addresses(profile);

	matcher->result.numbers[side] = NEW_ARRAY(uint32_t, profile->functions.count);
	for (uint32_t i = 0; i < profile->functions.count; i++) {
		const char *path = file_path(profile, profile->functions.items[i].file);
		struct entry entry = {
			.side = side,
			.function = i,
			.path = path ? string_pool_intern(&matcher->texts, path) : NO_INDEX,
			.file_name = path ? string_pool_intern(&matcher->texts, path_base(path))
					  : NO_INDEX,
			.line = profile->functions.items[i].line,
			.unit = profile->functions.items[i].unit,
			.address = addresses[i],
		};

		entry.file_is_in_both = is_in_both(matcher->file_names, entry.file_name);
		set_identity(matcher, &entry);
		matcher->result.numbers[side][i] = (uint32_t)VECTOR_PUSH(&matcher->entries, entry);
	}
}

static uint32_t *number_of(const struct matcher *matcher, const struct entry *entry)
{
	return &matcher->result.numbers[entry->side][entry->function];
}

static int compare_keys(const struct entry *left, const struct entry *right)
{
	return memcmp(&left->key, &right->key, sizeof(left->key));
}

static int compare_entries(const void *left_entry, const void *right_entry)
{
	const struct entry *left = left_entry;
	const struct entry *right = right_entry;
	const int orders[] = {
		compare_keys(left, right),
		COMPARE(left->side, right->side),
		COMPARE(left->is_clone, right->is_clone),
		COMPARE(left->line, right->line),
		COMPARE(left->address, right->address),
	};

	for (size_t i = 0; i < ARRAY_LENGTH(orders); i++) {
		if (orders[i])
			return orders[i];
	}
	return COMPARE(left->function, right->function);
}

/* Calls `settle` on each set of entries with one key, and drops the entries that it settles. */
static void settle_by_key(struct matcher *matcher,
			  void (*settle)(struct matcher *, struct entry *, size_t))
{
	struct entry *entries = matcher->entries.items;
	size_t count = matcher->entries.count;
	size_t kept = 0;

	VECTOR_SORT(&matcher->entries, compare_entries);
	for (size_t start = 0, end = 0; start < count; start = end) {
		while (end < count && compare_keys(&entries[start], &entries[end]) == 0)
			end++;
		settle(matcher, entries + start, end - start);
	}
	for (size_t i = 0; i < count; i++) {
		if (!entries[i].is_settled)
			entries[kept++] = entries[i];
	}
	matcher->entries.count = kept;
}

static const char *full_name(const struct matcher *matcher, const struct entry *entry)
{
	const struct profile *profile = matcher->profiles[entry->side];
	const struct function *function = &profile->functions.items[entry->function];

	return profile_string(profile, function->signature ? function->signature : function->name);
}

/* One function never has two copies of one name, so those are of namesakes. */
static bool has_twin_clones(struct matcher *matcher, const struct entry *entries, size_t count)
{
	AUTO(map) struct map seen = {0};

	for (size_t i = 0; i < count; i++)
		map_put(&seen, string_pool_intern(&matcher->texts, full_name(matcher, &entries[i])),
			0);
	return seen.count < count;
}

static bool is_from_elsewhere(const struct entry *clone, const struct entry *original)
{
	if (clone->path != NO_INDEX)
		return clone->path != original->path;
	return clone->unit && original->unit && clone->unit != original->unit;
}

/* A clone joins its original, or the first clone, unless there are several that it could be of. */
static void join_clones(struct matcher *matcher, struct entry *entries, size_t count)
{
	if (count < 2 || !entries[1].is_clone ||
	    (entries[0].path == NO_INDEX && has_twin_clones(matcher, entries, count)))
		return;
	for (size_t i = 1; i < count; i++) {
		if (is_from_elsewhere(&entries[i], &entries[0]))
			continue;
		*number_of(matcher, &entries[i]) = *number_of(matcher, &entries[0]);
		entries[i].is_settled = true;
	}
}

static bool are_overloads(const struct entry *left, const struct entry *right)
{
	return left->signature != right->signature && left->signature != NO_INDEX &&
	       right->signature != NO_INDEX;
}

/* Namesakes pair off in their order in the source, if both runs have equally many. */
static void pair_sides(struct matcher *matcher, struct entry *entries, size_t count)
{
	size_t half = count / 2;

	if (count % 2 || entries[half - 1].side != BASELINE || entries[half].side != CANDIDATE)
		return;
	for (size_t i = 0; i < half; i++) {
		if (are_overloads(&entries[i], &entries[half + i]))
			continue;
		*number_of(matcher, &entries[half + i]) = *number_of(matcher, &entries[i]);
		entries[i].is_settled = true;
		entries[half + i].is_settled = true;
	}
}

/* Namesakes from different files have no order to go by. */
static void pair_sides_if_alone(struct matcher *matcher, struct entry *entries, size_t count)
{
	if (count == SIDE_COUNT)
		pair_sides(matcher, entries, count);
}

/* The end of a path: its file's name and so many folders. */
static uint32_t intern_path_end(struct matcher *matcher, uint32_t path, int folders)
{
	if (path == NO_INDEX)
		return NO_INDEX;

	AUTO_FREE char *text = text_copy(string_pool_get(&matcher->texts, path));
	const char *end = text + strlen(text);

	while (end > text && (end[-1] != '/' || folders-- > 0))
		end--;
	return string_pool_intern(&matcher->texts, end);
}

static void set_place(struct matcher *matcher, struct entry *entry, enum closeness closeness)
{
	entry->key.place[0] = closeness <= SAME_PATH ? entry->path : entry->file_name;
	if (closeness == SAME_TWO_FOLDERS || closeness == SAME_FOLDER)
		entry->key.place[0] =
			intern_path_end(matcher, entry->path, closeness == SAME_FOLDER ? 1 : 2);
	entry->key.place[2] = 0;
	entry->key.place[1] = closeness == SAME_LINE ? entry->line : 0;
	/* A file that both runs know was not renamed: a namesake elsewhere is another function. */
	if (closeness == RENAMED_FILE && !entry->file_is_in_both)
		entry->key.place[0] = NO_INDEX;
}

static void pair_closest_first(struct matcher *matcher)
{
	for (enum closeness closeness = 0; closeness < CLOSENESS_COUNT; closeness++) {
		VECTOR_EACH(entry, &matcher->entries)
			set_place(matcher, entry, closeness);
		settle_by_key(matcher,
			      closeness == RENAMED_FILE ? pair_sides_if_alone : pair_sides);
	}
}

/* Of what is left, a lambda that is alone of its kind in each run has only been renumbered. */
static void pair_renumbered(struct matcher *matcher)
{
	VECTOR_EACH(entry, &matcher->entries) {
		AUTO_FREE char *erased =
			lambda_numbers_erase(string_pool_get(&matcher->texts, entry->key.name));

		if (!erased)
			continue;
		entry->key.name = string_pool_intern(&matcher->texts, erased);
		entry->key.place[0] = entry->file_name;
		entry->signature = NO_INDEX;
	}
	settle_by_key(matcher, pair_sides_if_alone);
}

/* Namesakes in both runs that are left over, with no files or signatures to tell them apart. */
static void mark_ambiguous(struct matcher *matcher, struct entry *entries, size_t count)
{
	bool lacks_file = false;

	if (entries[0].side == entries[count - 1].side ||
	    are_overloads(&entries[0], &entries[count - 1]))
		return;
	for (size_t i = 0; i < count; i++)
		lacks_file |= entries[i].path == NO_INDEX;
	for (size_t i = 0; i < count; i++)
		matcher->result.is_ambiguous[*number_of(matcher, &entries[i])] = lacks_file;
}

static void settle_rest(struct matcher *matcher)
{
	matcher->result.is_ambiguous = NEW_ARRAY(bool, matcher->result.count);
	pair_renumbered(matcher);
	VECTOR_EACH(entry, &matcher->entries)
		entry->key.place[0] = 0;
	settle_by_key(matcher, mark_ambiguous);
}

static uint32_t intern_static_number(struct matcher *matcher, const char *name)
{
	const char *digits = symbol_static_number(name);

	return digits ? string_pool_intern_bytes(&matcher->texts, digits,
						 strspn(digits, "0123456789"))
		      : NO_INDEX;
}

/* Clones belong to one run and one module, and first look for an original in their own file. */
static void join_all_clones(struct matcher *matcher, bool by_path)
{
	VECTOR_EACH(entry, &matcher->entries) {
		const struct profile *profile = matcher->profiles[entry->side];
		uint32_t module = profile->functions.items[entry->function].module;

		entry->key.place[0] = by_path ? entry->path : 0;
		entry->key.unit = by_path ? entry->unit : 0;
		entry->key.place[1] = module * SIDE_COUNT + entry->side;
		entry->key.place[2] =
			entry->is_clone ? intern_static_number(matcher, full_name(matcher, entry))
					: NO_INDEX;
	}
	settle_by_key(matcher, join_clones);
}

/* A function's number is that of the entry that it joined, which may have joined another since. */
static void follow_joins(struct matcher *matcher)
{
	struct matching *result = &matcher->result;
	size_t baseline_count = matcher->profiles[BASELINE]->functions.count;

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		for (size_t i = 0; i < matcher->profiles[side]->functions.count; i++) {
			uint32_t *number = &result->numbers[side][i];

			for (uint32_t last = NO_INDEX; *number != last;) {
				last = *number;
				*number =
					last < baseline_count
						? result->numbers[BASELINE][last]
						: result->numbers[CANDIDATE][last - baseline_count];
			}
		}
	}
}

struct matching matching_find(const struct profile *const profiles[SIDE_COUNT])
{
	struct matcher matcher = {.profiles = profiles, .lambdas = lambda_renames_find(profiles)};

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		matcher.result.counterparts[side] = binaries_find_counterparts(profiles, side);
		note_names(&matcher, side);
	}
	add_entries(&matcher, BASELINE);
	add_entries(&matcher, CANDIDATE);
	matcher.result.count = matcher.entries.count;

	join_all_clones(&matcher, true);
	join_all_clones(&matcher, false);
	pair_closest_first(&matcher);
	/* A build may lack signatures: gcc's debug info has none for static functions. */
	VECTOR_EACH(entry, &matcher.entries)
		entry->key.signature = NO_INDEX;
	pair_closest_first(&matcher);
	settle_rest(&matcher);
	follow_joins(&matcher);

	for (enum side side = 0; side < SIDE_COUNT; side++) {
		map_deinit(&matcher.module_names[side]);
		map_deinit(&matcher.file_names[side]);
	}
	string_pool_deinit(&matcher.texts);
	lambda_renames_deinit(&matcher.lambdas);
	vector_deinit(&matcher.entries);
	return matcher.result;
}

void matching_deinit(struct matching *matching)
{
	for (enum side side = 0; side < SIDE_COUNT; side++) {
		free(TAKE(matching->numbers[side]));
		free(TAKE(matching->counterparts[side]));
	}
	free(TAKE(matching->is_ambiguous));
}
