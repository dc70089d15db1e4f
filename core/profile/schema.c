#include "core/profile/schema.h"

/* Releases of clang-format disagree about this macro. */
/* clang-format off */
#define COLUMN(row, member, ...)                                                                   \
	{                                                                                          \
		.name = #member, .offset = offsetof(struct row, member), .type = __VA_ARGS__       \
	}
/* clang-format on */
#define STRING(row, member) COLUMN(row, member, COLUMN_LINK, TABLE_STRINGS)
#define RISING .is_rising = true

static const struct column string_columns[] = {
	{.name = "text", .type = COLUMN_BLOB, .bound = PROFILE_STRING_LIMIT_BYTES},
};

static const struct column metric_columns[] = {
	STRING(metric, name),
	STRING(metric, unit),
	COLUMN(metric, base, COLUMN_LINK, TABLE_METRICS),
	COLUMN(metric, source, COLUMN_ENUM, SOURCE_COUNT),
	COLUMN(metric, scale, COLUMN_REAL),
	COLUMN(metric, plus, COLUMN_LINK, TABLE_METRICS),
};

static const struct column module_columns[] = {
	STRING(module, name),
	STRING(module, path),
	STRING(module, build_id),
	COLUMN(module, kind, COLUMN_ENUM, MODULE_KIND_COUNT),
	COLUMN(module, names, COLUMN_ENUM, NAMES_COUNT),
	STRING(module, arch),
};

static const struct column file_columns[] = {
	STRING(source_file, path),
};

static const struct column source_columns[] = {
	COLUMN(source_text, file, COLUMN_LINK, TABLE_FILES),
	STRING(source_text, found_path),
	COLUMN(source_text, status, COLUMN_ENUM, SOURCE_TEXT_STATUS_COUNT),
	COLUMN(source_text, text, COLUMN_BLOB, PROFILE_BLOB_LIMIT_BYTES),
};

static const struct column function_columns[] = {
	COLUMN(function, name, COLUMN_LINK, TABLE_STRINGS, RISING),
	STRING(function, signature),
	COLUMN(function, module, COLUMN_LINK, TABLE_MODULES),
	COLUMN(function, file, COLUMN_OPTIONAL_LINK, TABLE_FILES),
	COLUMN(function, line, COLUMN_U32),
	COLUMN(function, flags, COLUMN_U32),
	COLUMN(function, unit, COLUMN_U32),
};

static const struct column frame_columns[] = {
	COLUMN(frame, function, COLUMN_LINK, TABLE_FUNCTIONS, RISING),
	COLUMN(frame, file, COLUMN_OPTIONAL_LINK, TABLE_FILES),
	COLUMN(frame, line, COLUMN_U32),
	COLUMN(frame, caller, COLUMN_CHAIN),
};

static const struct column location_columns[] = {
	COLUMN(location, module, COLUMN_LINK, TABLE_MODULES),
	COLUMN(location, frame, COLUMN_LINK, TABLE_FRAMES, RISING),
	COLUMN(location, address, COLUMN_I64),
	COLUMN(location, credited_address, COLUMN_I64),
	COLUMN(location, flags, COLUMN_U32),
};

static const struct column stack_columns[] = {
	COLUMN(stack, location, COLUMN_LINK, TABLE_LOCATIONS),
	COLUMN(stack, parent, COLUMN_CHAIN, RISING),
};

static const struct column code_columns[] = {
	COLUMN(code_range, module, COLUMN_LINK, TABLE_MODULES),
	COLUMN(code_range, address, COLUMN_I64),
	COLUMN(code_range, bytes, COLUMN_BLOB, PROFILE_BLOB_LIMIT_BYTES),
};

static const struct column code_line_columns[] = {
	COLUMN(code_line, module, COLUMN_LINK, TABLE_MODULES),
	COLUMN(code_line, frame, COLUMN_LINK, TABLE_FRAMES, RISING),
	COLUMN(code_line, address, COLUMN_I64, RISING),
};

static const struct column code_label_columns[] = {
	COLUMN(code_label, module, COLUMN_LINK, TABLE_MODULES),
	COLUMN(code_label, name, COLUMN_LINK, TABLE_STRINGS, RISING),
	COLUMN(code_label, address, COLUMN_I64),
};

static const struct column execution_columns[] = {
	COLUMN(execution, elapsed_ns, COLUMN_I64),
	COLUMN(execution, user_ns, COLUMN_I64),
	COLUMN(execution, system_ns, COLUMN_I64),
	COLUMN(execution, ending, COLUMN_ENUM, ENDING_COUNT),
	COLUMN(execution, status, COLUMN_U32),
};

static const struct column thread_columns[] = {
	COLUMN(thread, execution, COLUMN_LINK, TABLE_EXECUTIONS),
	COLUMN(thread, pid, COLUMN_U32, RISING),
	COLUMN(thread, tid, COLUMN_U32, RISING),
	STRING(thread, name),
	STRING(thread, process_name),
};

static const struct column label_set_columns[] = {
	STRING(label_set, key),
	STRING(label_set, value),
	COLUMN(label_set, rest, COLUMN_CHAIN),
};

static const struct column counter_columns[] = {
	COLUMN(counter, execution, COLUMN_LINK, TABLE_EXECUTIONS),
	STRING(counter, name),
	STRING(counter, unit),
	COLUMN(counter, source, COLUMN_ENUM, SOURCE_COUNT),
	STRING(counter, note),
	COLUMN(counter, value, COLUMN_I64),
};

static const struct column sample_columns[] = {
	COLUMN(sample, weight, COLUMN_I64, RISING),
	COLUMN(sample, time_ns, COLUMN_I64, RISING),
	COLUMN(sample, execution, COLUMN_LINK, TABLE_EXECUTIONS),
	COLUMN(sample, metric, COLUMN_LINK, TABLE_METRICS),
	COLUMN(sample, stack, COLUMN_LINK, TABLE_STACKS),
	COLUMN(sample, labels, COLUMN_OPTIONAL_LINK, TABLE_LABEL_SETS),
	COLUMN(sample, thread, COLUMN_OPTIONAL_LINK, TABLE_THREADS),
	COLUMN(sample, cpu, COLUMN_U32),
	COLUMN(sample, waits, COLUMN_U32),
};

static const struct column thread_time_columns[] = {
	COLUMN(thread_time, thread, COLUMN_LINK, TABLE_THREADS, RISING),
	COLUMN(thread_time, from_ns, COLUMN_I64),
	COLUMN(thread_time, to_ns, COLUMN_I64),
	COLUMN(thread_time, running_ns, COLUMN_I64),
	COLUMN(thread_time, runnable_ns, COLUMN_I64),
	COLUMN(thread_time, blocked_ns, COLUMN_I64),
	COLUMN(thread_time, delays, COLUMN_I64),
	COLUMN(thread_time, longest_delay_ns, COLUMN_I64),
};

static const struct column series_columns[] = {
	STRING(series, name),
	STRING(series, subject),
	STRING(series, unit),
	COLUMN(series, kind, COLUMN_ENUM, SERIES_KIND_COUNT),
	COLUMN(series, source, COLUMN_ENUM, SOURCE_COUNT),
	STRING(series, note),
};

static const struct column reading_columns[] = {
	COLUMN(series_reading, series, COLUMN_LINK, TABLE_SERIES, RISING),
	COLUMN(series_reading, execution, COLUMN_LINK, TABLE_EXECUTIONS),
	COLUMN(series_reading, time_ns, COLUMN_I64, RISING),
	COLUMN(series_reading, interval_ns, COLUMN_I64, RISING),
	COLUMN(series_reading, value, COLUMN_I64),
};

static const struct column process_use_columns[] = {
	COLUMN(process_use, execution, COLUMN_LINK, TABLE_EXECUTIONS),
	COLUMN(process_use, pid, COLUMN_U32),
	COLUMN(process_use, tid, COLUMN_U32),
	STRING(process_use, name),
	STRING(process_use, account),
	COLUMN(process_use, flags, COLUMN_U32),
	COLUMN(process_use, threads, COLUMN_U32),
	COLUMN(process_use, seen_ns, COLUMN_I64),
	COLUMN(process_use, user_ns, COLUMN_I64),
	COLUMN(process_use, system_ns, COLUMN_I64),
	COLUMN(process_use, runnable_ns, COLUMN_I64),
	COLUMN(process_use, resident_bytes, COLUMN_I64),
	COLUMN(process_use, read_bytes, COLUMN_I64),
	COLUMN(process_use, write_bytes, COLUMN_I64),
	COLUMN(process_use, minor_faults, COLUMN_I64),
	COLUMN(process_use, major_faults, COLUMN_I64),
	COLUMN(process_use, voluntary_switches, COLUMN_I64),
	COLUMN(process_use, involuntary_switches, COLUMN_I64),
};

static const struct column event_count_columns[] = {
	COLUMN(event_count, execution, COLUMN_LINK, TABLE_EXECUTIONS),
	STRING(event_count, event),
	COLUMN(event_count, group, COLUMN_U32),
	COLUMN(event_count, thread, COLUMN_OPTIONAL_LINK, TABLE_THREADS),
	STRING(event_count, region),
	STRING(event_count, unit),
	COLUMN(event_count, source, COLUMN_ENUM, SOURCE_COUNT),
	STRING(event_count, note),
	COLUMN(event_count, value, COLUMN_I64),
	COLUMN(event_count, coverage, COLUMN_REAL),
};

static const struct column region_columns[] = {
	COLUMN(region_time, execution, COLUMN_LINK, TABLE_EXECUTIONS),
	COLUMN(region_time, thread, COLUMN_OPTIONAL_LINK, TABLE_THREADS),
	STRING(region_time, region),
	STRING(region_time, parent),
	COLUMN(region_time, calls, COLUMN_I64),
	COLUMN(region_time, recursive_calls, COLUMN_I64),
	COLUMN(region_time, cut_calls, COLUMN_I64),
	COLUMN(region_time, wall_ns, COLUMN_I64),
	COLUMN(region_time, running_ns, COLUMN_I64),
	COLUMN(region_time, memory_stall_ns, COLUMN_I64),
	{"cpu_wait_ns", offsetof(struct region_time, waiting_ns[REASON_CPU]), COLUMN_I64},
	{"lock_wait_ns", offsetof(struct region_time, waiting_ns[REASON_LOCK]), COLUMN_I64},
	{"disk_wait_ns", offsetof(struct region_time, waiting_ns[REASON_DISK]), COLUMN_I64},
	{"network_wait_ns", offsetof(struct region_time, waiting_ns[REASON_NETWORK]), COLUMN_I64},
	{"pipe_wait_ns", offsetof(struct region_time, waiting_ns[REASON_PIPE]), COLUMN_I64},
	{"sleep_wait_ns", offsetof(struct region_time, waiting_ns[REASON_SLEEP]), COLUMN_I64},
	{"child_wait_ns", offsetof(struct region_time, waiting_ns[REASON_CHILD]), COLUMN_I64},
	{"condition_wait_ns", offsetof(struct region_time, waiting_ns[REASON_CONDITION]),
	 COLUMN_I64},
	{"memory_wait_ns", offsetof(struct region_time, waiting_ns[REASON_MEMORY]), COLUMN_I64},
	{"other_wait_ns", offsetof(struct region_time, waiting_ns[REASON_OTHER]), COLUMN_I64},
	{"unknown_wait_ns", offsetof(struct region_time, waiting_ns[REASON_UNKNOWN]), COLUMN_I64},
	COLUMN(region_time, time_source, COLUMN_ENUM, SOURCE_COUNT),
	STRING(region_time, time_note),
	COLUMN(region_time, stall_source, COLUMN_ENUM, SOURCE_COUNT),
	STRING(region_time, stall_note),
	COLUMN(region_time, wait_source, COLUMN_ENUM, SOURCE_COUNT),
	STRING(region_time, wait_note),
};

static const struct column access_columns[] = {
	COLUMN(data_access, weight, COLUMN_I64),
	COLUMN(data_access, time_ns, COLUMN_I64, RISING),
	COLUMN(data_access, address, COLUMN_I64, RISING),
	COLUMN(data_access, thread, COLUMN_LINK, TABLE_THREADS),
	COLUMN(data_access, location, COLUMN_LINK, TABLE_LOCATIONS),
	COLUMN(data_access, stack, COLUMN_LINK, TABLE_STACKS),
	COLUMN(data_access, labels, COLUMN_OPTIONAL_LINK, TABLE_LABEL_SETS),
	COLUMN(data_access, cpu, COLUMN_U32),
	COLUMN(data_access, size, COLUMN_U32),
	COLUMN(data_access, flags, COLUMN_U32),
	COLUMN(data_access, streak, COLUMN_U32, RISING),
	STRING(data_access, object),
	STRING(data_access, field),
	COLUMN(data_access, level, COLUMN_ENUM, LEVEL_COUNT),
	COLUMN(data_access, latency, COLUMN_U32),
};

static const struct column pattern_columns[] = {
	COLUMN(access_pattern, location, COLUMN_LINK, TABLE_LOCATIONS),
	COLUMN(access_pattern, stack, COLUMN_LINK, TABLE_STACKS),
	COLUMN(access_pattern, block_start, COLUMN_I64),
	COLUMN(access_pattern, block_end, COLUMN_I64),
	COLUMN(access_pattern, kind, COLUMN_ENUM, PATTERN_KIND_COUNT),
	COLUMN(access_pattern, flags, COLUMN_U32),
	COLUMN(access_pattern, size, COLUMN_U32),
	COLUMN(access_pattern, copies, COLUMN_U32),
	COLUMN(access_pattern, accesses, COLUMN_U32),
	STRING(access_pattern, object),
	COLUMN(access_pattern, stride_bytes, COLUMN_I64),
	COLUMN(access_pattern, used_bytes, COLUMN_REAL),
	COLUMN(access_pattern, new_line_share, COLUMN_REAL),
	COLUMN(access_pattern, miss_share, COLUMN_REAL),
};

/* Releases of clang-format disagree about this macro. */
/* clang-format off */
#define TABLE(table_name, member, row, column_list, bulk)                                          \
	{                                                                                          \
		.name = (table_name), .offset = offsetof(struct profile, member),                  \
		.row_size = sizeof(struct row), .columns = (column_list),                          \
		.column_count = ARRAY_LENGTH(column_list), .is_bulk = (bulk)                       \
	}
/* clang-format on */

const struct table profile_tables[TABLE_COUNT] = {
	[TABLE_STRINGS] = TABLE("strings", strings.strings, blob, string_columns, false),
	[TABLE_METRICS] = TABLE("metrics", metrics, metric, metric_columns, false),
	[TABLE_MODULES] = TABLE("modules", modules, module, module_columns, false),
	[TABLE_FILES] = TABLE("files", files, source_file, file_columns, false),
	[TABLE_SOURCES] = TABLE("sources", sources, source_text, source_columns, true),
	[TABLE_FUNCTIONS] = TABLE("functions", functions, function, function_columns, false),
	[TABLE_FRAMES] = TABLE("frames", frames, frame, frame_columns, false),
	[TABLE_LOCATIONS] = TABLE("locations", locations, location, location_columns, false),
	[TABLE_STACKS] = TABLE("stacks", stacks, stack, stack_columns, false),
	[TABLE_CODE] = TABLE("code", code, code_range, code_columns, true),
	[TABLE_CODE_LINES] = TABLE("code_lines", code_lines, code_line, code_line_columns, true),
	[TABLE_CODE_LABELS] =
		TABLE("code_labels", code_labels, code_label, code_label_columns, true),
	[TABLE_EXECUTIONS] = TABLE("executions", executions, execution, execution_columns, false),
	[TABLE_THREADS] = TABLE("threads", threads, thread, thread_columns, false),
	[TABLE_LABEL_SETS] = TABLE("label_sets", label_sets, label_set, label_set_columns, false),
	[TABLE_COUNTERS] = TABLE("counters", counters, counter, counter_columns, false),
	[TABLE_SAMPLES] = TABLE("samples", samples, sample, sample_columns, true),
	[TABLE_THREAD_TIMES] =
		TABLE("thread_times", thread_times, thread_time, thread_time_columns, true),
	[TABLE_SERIES] = TABLE("series", series, series, series_columns, false),
	[TABLE_READINGS] = TABLE("readings", readings, series_reading, reading_columns, true),
	[TABLE_PROCESSES] = TABLE("processes", processes, process_use, process_use_columns, false),
	[TABLE_EVENT_COUNTS] =
		TABLE("event_counts", event_counts, event_count, event_count_columns, false),
	[TABLE_REGIONS] = TABLE("regions", regions, region_time, region_columns, false),
	[TABLE_ACCESSES] = TABLE("accesses", accesses, data_access, access_columns, true),
	[TABLE_PATTERNS] = TABLE("patterns", patterns, access_pattern, pattern_columns, true),
};

void table_truncate(const struct table *table, struct profile *profile, size_t count)
{
	struct any_vector *rows = table_rows(table, profile);

	for (size_t i = 0; i < table->column_count; i++) {
		const struct column *column = &table->columns[i];

		for (size_t row = count; column->type == COLUMN_BLOB && row < rows->count; row++)
			free(((struct blob *)table_cell(table, rows, row, column))->bytes);
	}
	rows->count = count;
}
