#include "core/profile/run_cost.h"

#include "core/base/memory.h"

#define MIB(bytes) ((unsigned long long)((bytes) >> 20))
#define SHORTER_REMEDY "Record for a shorter time, or at a lower frequency."

enum {
	/* Rows that are restated cost time but no memory, so they get this many times the limit. */
	WORK_FACTOR = 8,
	CHUNK_WORK_BYTES = 4096,
	SMALLEST_ROW_BYTES = 48,
	/* A sample is added up once for each metric that is based on its own. */
	METRICS_PER_BASE_LIMIT = 8,
	COUNTER_NAME_LIMIT = 1024
};

/*
 * A row costs `bytes` with what queries keep for it. Answers list every row of some tables, or
 * do work for each pair of a row and a sample, so those have a limit of their own.
 */
static const struct {
	uint32_t bytes;
	uint32_t row_limit;
} prices[TABLE_COUNT] = {
	[TABLE_METRICS] = {.row_limit = 256},
	[TABLE_MODULES] = {.bytes = 512},
	[TABLE_FILES] = {.bytes = 512},
	[TABLE_FUNCTIONS] = {.bytes = 512},
	[TABLE_FRAMES] = {.bytes = 128},
	[TABLE_LOCATIONS] = {.bytes = 128},
	[TABLE_EXECUTIONS] = {.row_limit = 2000},
	[TABLE_THREADS] = {.bytes = 512},
	[TABLE_COUNTERS] = {.row_limit = 200000},
	[TABLE_SAMPLES] = {.bytes = sizeof(struct sample)},
	[TABLE_THREAD_TIMES] = {.bytes = sizeof(struct thread_time)},
	[TABLE_SERIES] = {.bytes = 512, .row_limit = 50000},
	[TABLE_PROCESSES] = {.bytes = 512},
	[TABLE_EVENT_COUNTS] = {.bytes = 128},
	[TABLE_REGIONS] = {.bytes = 256},
	[TABLE_ACCESSES] = {.bytes = 128},
	[TABLE_PATTERNS] = {.bytes = 256},
};

static uint64_t row_bytes(size_t table)
{
	return prices[table].bytes ? prices[table].bytes : SMALLEST_ROW_BYTES;
}

static bool has_blobs(const struct table *table)
{
	for (size_t i = 0; i < table->column_count; i++) {
		if (table->columns[i].type == COLUMN_BLOB)
			return true;
	}
	return false;
}

struct error *run_cost_add(struct run_cost *cost, const struct chunk *chunk)
{
	const struct table *table = chunk_table(chunk);
	size_t unpacked_bytes = 0;

	cost->work_bytes += CHUNK_WORK_BYTES;
	if (!table)
		return NULL;

	size_t id = (size_t)(table - profile_tables);

	TRY(chunk_measure(chunk, cost->rows[id], &unpacked_bytes));
	cost->rows[id] = chunk->first_row + chunk->row_count;
	cost->packed_bytes += chunk->data.left;
	cost->work_bytes += unpacked_bytes + chunk->row_count * table->row_size;
	if (has_blobs(table))
		cost->blob_bytes += unpacked_bytes;
	if (prices[id].row_limit && cost->rows[id] > prices[id].row_limit)
		return error_create(ERROR_TOO_LARGE, "Split the recording into several runs.",
				    "The run has more than %u %s", prices[id].row_limit,
				    table->name);
	return NULL;
}

static uint64_t memory_bytes(const struct run_cost *cost)
{
	uint64_t bytes = cost->blob_bytes;

	for (size_t i = 0; i < TABLE_COUNT; i++)
		bytes += cost->rows[i] * row_bytes(i);
	return bytes;
}

static struct error *check_expansion(const struct run_cost *cost, uint64_t bytes)
{
	uint64_t allowed = RUN_FREE_BYTES + RUN_EXPANSION_LIMIT * cost->packed_bytes;

	if (bytes <= allowed)
		return NULL;
	return error_create(ERROR_TOO_LARGE,
			    "No recording packs so tightly. Record it again, or get another copy.",
			    "The run's %llu bytes of data would unpack to %llu MiB, and the limit "
			    "for so few is %llu MiB",
			    (unsigned long long)cost->packed_bytes, MIB(bytes), MIB(allowed));
}

static struct error *check_memory(const struct run_cost *cost, uint64_t bytes)
{
	TRY(check_expansion(cost, bytes));
	if (!cost->limit_bytes || bytes <= cost->limit_bytes)
		return NULL;
	return error_create(ERROR_TOO_LARGE,
			    SHORTER_REMEDY " An admin can raise the server's --max-run-memory.",
			    "The run would take %llu MiB of memory, and the limit is %llu MiB",
			    MIB(bytes) + 1, MIB(cost->limit_bytes));
}

struct error *run_cost_check(const struct run_cost *cost)
{
	TRY(check_memory(cost, memory_bytes(cost)));
	TRY(check_expansion(cost, cost->work_bytes / 2));
	if (!cost->limit_bytes || cost->work_bytes / WORK_FACTOR <= cost->limit_bytes)
		return NULL;
	return error_create(ERROR_TOO_LARGE, SHORTER_REMEDY,
			    "Loading the run would unpack %llu MiB, and the limit is %llu MiB",
			    MIB(cost->work_bytes) + 1, MIB(WORK_FACTOR * cost->limit_bytes));
}

/* A call is a row of the call table, and a node of each call tree. */
static uint64_t inlined_call_bytes(const struct profile *profile)
{
	return (profile_count_calls(profile) - profile->stacks.count) * SMALLEST_ROW_BYTES;
}

static uint64_t text_size(const struct profile *profile, uint32_t string)
{
	return profile->strings.strings.items[string].size;
}

static uint64_t path_size(const struct profile *profile, uint32_t file)
{
	return file == NO_INDEX ? 0 : text_size(profile, profile->files.items[file].path);
}

static uint64_t linked_text_bytes(const struct profile *profile, const struct table *table)
{
	const struct any_vector *rows = table_rows(table, profile);
	uint64_t bytes = 0;

	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];

		if (column->type != COLUMN_LINK || column->bound != TABLE_STRINGS)
			continue;
		for (size_t row = 0; row < rows->count; row++)
			bytes += text_size(profile,
					   *(uint32_t *)table_cell(table, rows, row, column));
	}
	return bytes;
}

/* A string is stored once, but an answer spells it out for each row that leads to it. */
static uint64_t spelled_bytes(const struct profile *profile)
{
	uint64_t bytes = 0;

	for (size_t i = 0; i < TABLE_COUNT; i++)
		bytes += linked_text_bytes(profile, &profile_tables[i]);
	VECTOR_EACH(function, &profile->functions)
		bytes += text_size(profile, profile->modules.items[function->module].name) +
			 path_size(profile, function->file);
	VECTOR_EACH(frame, &profile->frames) {
		const struct function *function = &profile->functions.items[frame->function];

		bytes += text_size(profile, function->name) +
			 text_size(profile, function->signature) + path_size(profile, frame->file) +
			 text_size(profile, profile->modules.items[function->module].name);
	}
	return bytes;
}

static struct error *check_bases(const struct profile *profile)
{
	AUTO_FREE uint32_t *counts = NEW_ARRAY(uint32_t, profile->metrics.count);

	VECTOR_EACH(metric, &profile->metrics) {
		if (++counts[metric->base] > METRICS_PER_BASE_LIMIT)
			return error_create(ERROR_TOO_LARGE,
					    "Record it again, or get another copy.",
					    "The run has more than %d metrics of the same samples",
					    METRICS_PER_BASE_LIMIT);
	}
	return NULL;
}

/* Every summary has a row for each. */
static struct error *check_counter_names(const struct profile *profile)
{
	AUTO(map) struct map names = {0};

	VECTOR_EACH(counter, &profile->counters)
		map_put(&names, counter->name, 0);
	if (names.count <= COUNTER_NAME_LIMIT)
		return NULL;
	return error_create(ERROR_TOO_LARGE, "Record it again, or get another copy.",
			    "The run has more than %d kinds of counter", COUNTER_NAME_LIMIT);
}

struct error *run_cost_check_profile(const struct run_cost *cost, const struct profile *profile)
{
	uint64_t inlined_bytes = inlined_call_bytes(profile);

	TRY(check_bases(profile));
	TRY(check_counter_names(profile));
	TRY(check_expansion(cost, memory_bytes(cost) + inlined_bytes));
	/* Each on its own, or a run that was stopped at the limit could not be opened. */
	TRY(check_memory(cost, inlined_bytes));
	return check_memory(cost, spelled_bytes(profile));
}

struct error *run_cost_check_facts(size_t count, size_t size_bytes)
{
	if (count <= RUN_FACT_LIMIT && size_bytes <= RUN_FACTS_LIMIT_BYTES)
		return NULL;
	return error_create(ERROR_TOO_LARGE, "Record it again, with a shorter command line.",
			    "The run's settings and warnings are past the limit of %d facts and "
			    "%llu MiB",
			    RUN_FACT_LIMIT, MIB(RUN_FACTS_LIMIT_BYTES));
}
