#include "core/profile/profile.h"

#include <math.h>

#include "core/base/memory.h"
#include "core/profile/arrange.h"
#include "core/profile/schema.h"
#include "core/profile/wait_index.h"

#define DAMAGED_REMEDY "Record the run again, or restore the file from a copy."

enum {
	/* So many rows stay in the cache while each of their columns is checked. */
	BLOCK_ROWS = 4096,
	/* About how much more memory parsed JSON takes than its text. */
	JSON_EXPANSION = 16
};

const char *const value_source_names[SOURCE_COUNT] = {
	[SOURCE_MEASURED] = "measured",
	[SOURCE_ESTIMATED] = "estimated",
	[SOURCE_SIMULATED] = "simulated",
	[SOURCE_UNAVAILABLE] = "unavailable",
};

const char *const ending_names[ENDING_COUNT] = {
	[ENDING_NONE] = "none",
	[ENDING_EXITED] = "exited",
	[ENDING_SIGNALLED] = "signalled",
	[ENDING_DURATION] = "duration",
	[ENDING_STOPPED] = "stopped",
	[ENDING_SIZE_LIMIT] = "size-limit",
	[ENDING_TARGET_GONE] = "target-gone",
	[ENDING_WHILE_DONE] = "while-done",
	[ENDING_IMPORTED] = "imported",
};

struct profile *profile_create(void)
{
	struct profile *profile = NEW(struct profile);

	profile->facts = json_object();
	string_pool_intern(&profile->strings, "");
	return profile;
}

void profile_destroy(struct profile *profile)
{
	if (!profile)
		return;
	for (size_t i = 0; i < TABLE_COUNT; i++) {
		table_truncate(&profile_tables[i], profile, 0);
		vector_deinit(table_rows(&profile_tables[i], profile));
	}
	call_table_destroy(profile->call_table);
	wait_index_destroy(profile->wait_index);
	string_pool_deinit(&profile->strings);
	json_decref(profile->facts);
	free(profile);
}

static bool cell_is_valid(const struct column *column, const void *cell, size_t row, size_t bound)
{
	switch (column->type) {
	case COLUMN_ENUM:
	case COLUMN_LINK:
		return *(const uint32_t *)cell < bound;
	case COLUMN_OPTIONAL_LINK:
		return *(const uint32_t *)cell < bound || *(const uint32_t *)cell == NO_INDEX;
	case COLUMN_CHAIN:
		return *(const uint32_t *)cell < row || *(const uint32_t *)cell == NO_INDEX;
	case COLUMN_REAL:
		return isfinite(*(const double *)cell);
	case COLUMN_BLOB:
		return ((const struct blob *)cell)->bytes != NULL;
	default:
		return true;
	}
}

static struct error *validate_column(const struct profile *profile, const struct table *table,
				     const struct column *column, size_t first)
{
	const struct any_vector *rows = table_rows(table, profile);
	size_t end = rows->count - first > BLOCK_ROWS ? first + BLOCK_ROWS : rows->count;
	size_t bound = column->bound;

	if (column->type == COLUMN_U32 || column->type == COLUMN_I64)
		return NULL;
	if (column->type == COLUMN_LINK || column->type == COLUMN_OPTIONAL_LINK)
		bound = table_rows(&profile_tables[column->bound], profile)->count;
	for (size_t row = first; row < end; row++) {
		const void *cell = table_cell(table, rows, row, column);

		if (column->type == COLUMN_BLOB && ((const struct blob *)cell)->size > bound)
			return error_create(ERROR_TOO_LARGE, DAMAGED_REMEDY,
					    "One of the run's %s is over the limit of %zu MiB",
					    table->name, bound >> 20);
		if (!cell_is_valid(column, cell, row, bound))
			return error_create(ERROR_CORRUPT, DAMAGED_REMEDY,
					    "The run is damaged: %s.%s is invalid in row %zu",
					    table->name, column->name, row);
	}
	return NULL;
}

/* For each frame, how many it stands for with those that it is inlined into. */
static uint32_t *inline_depths(const struct profile *profile)
{
	uint32_t *depths = NEW_ARRAY(uint32_t, profile->frames.count);

	for (size_t i = 0; i < profile->frames.count; i++) {
		uint32_t caller = profile->frames.items[i].caller;

		depths[i] = caller == NO_INDEX ? 1 : depths[caller] + 1;
	}
	return depths;
}

uint64_t profile_count_calls(const struct profile *profile)
{
	AUTO_FREE uint32_t *depths = inline_depths(profile);
	uint64_t calls = 0;

	VECTOR_EACH(stack, &profile->stacks)
		calls += depths[profile->locations.items[stack->location].frame];
	return calls;
}

static struct error *too_deep(const char *what, int limit)
{
	return error_create(ERROR_CORRUPT, DAMAGED_REMEDY,
			    "The run is damaged: %s is over %d levels deep", what, limit);
}

static struct error *validate_stack_depths(const struct profile *profile)
{
	AUTO_FREE uint32_t *own_depths = inline_depths(profile);
	AUTO_FREE uint32_t *depths = NEW_ARRAY(uint32_t, profile->stacks.count);
	uint64_t calls = 0;

	for (size_t i = 0; i < profile->frames.count; i++) {
		if (own_depths[i] > PROFILE_INLINE_DEPTH_LIMIT)
			return too_deep("inlining", PROFILE_INLINE_DEPTH_LIMIT);
	}
	for (size_t i = 0; i < profile->stacks.count; i++) {
		const struct stack *stack = &profile->stacks.items[i];
		uint32_t own_depth = own_depths[profile->locations.items[stack->location].frame];

		calls += own_depth;
		depths[i] = own_depth + (stack->parent == NO_INDEX ? 0 : depths[stack->parent]);
		if (depths[i] > PROFILE_STACK_DEPTH_LIMIT)
			return too_deep("a stack", PROFILE_STACK_DEPTH_LIMIT);
	}
	if (calls > PROFILE_CALL_LIMIT)
		return error_create(ERROR_TOO_LARGE, "Record a shorter run.",
				    "The run's stacks have more than %u distinct frames",
				    PROFILE_CALL_LIMIT);
	return NULL;
}

static struct error *validate_label_sets(const struct profile *profile)
{
	AUTO_FREE uint32_t *sizes = NEW_ARRAY(uint32_t, profile->label_sets.count);

	for (size_t i = 0; i < profile->label_sets.count; i++) {
		uint32_t rest = profile->label_sets.items[i].rest;

		sizes[i] = rest == NO_INDEX ? 1 : sizes[rest] + 1;
		if (sizes[i] > PROFILE_LABEL_LIMIT)
			return too_deep("a set of labels", PROFILE_LABEL_LIMIT);
	}
	return NULL;
}

struct error *profile_validate(const struct profile *profile)
{
	for (size_t i = 0; i < TABLE_COUNT; i++) {
		const struct table *table = &profile_tables[i];

		for (size_t first = 0; first < table_rows(table, profile)->count;
		     first += BLOCK_ROWS) {
			for (size_t column = 0; column < table->column_count; column++)
				TRY(validate_column(profile, table, &table->columns[column],
						    first));
		}
	}
	TRY(validate_label_sets(profile));
	return validate_stack_depths(profile);
}

size_t profile_size_bytes(const struct profile *profile)
{
	size_t size = sizeof(*profile) + JSON_EXPANSION * json_dumpb(profile->facts, NULL, 0, 0);

	for (size_t i = 0; i < TABLE_COUNT; i++)
		size += table_rows(&profile_tables[i], profile)->count * profile_tables[i].row_size;
	if (profile->call_table)
		size += profile->call_table->calls.count * sizeof(struct call) +
			profile->stacks.count * sizeof(uint32_t);
	if (profile->wait_index)
		size += profile->samples.count * sizeof(bool) +
			profile->label_sets.count * sizeof(struct wait_labels);
	VECTOR_EACH(string, &profile->strings.strings)
		size += string->size;
	VECTOR_EACH(source, &profile->sources)
		size += source->text.size;
	VECTOR_EACH(range, &profile->code)
		size += range->bytes.size;
	return size;
}

bool module_is_system(const struct profile *profile, const struct module *module)
{
	static const char *const folders[] = {
		"/usr/lib/",  "/usr/lib32/", "/usr/lib64/", "/usr/libexec/", "/usr/bin/",
		"/usr/sbin/", "/lib/",	     "/lib64/",	    "/bin/",	     "/sbin/"};
	const char *path = profile_string(profile, module->path);

	for (size_t i = 0; i < ARRAY_LENGTH(folders); i++) {
		if (text_starts_with(path, folders[i]))
			return true;
	}
	return module->kind == MODULE_KERNEL || module->kind == MODULE_VDSO;
}
