/* What a perf.data file says about its records: their events, its binaries and its machine. */
#pragma once

#include <linux/perf_event.h>

#include "agent/import/input.h"
#include "core/base/json.h"
#include "core/base/string_pool.h"

/* The records that perf itself writes, and those of the kernel that older headers lack. */
enum {
	FILE_RECORD_KERNEL_SYMBOL = 17,
	FILE_RECORD_ATTR = 64,
	FILE_RECORD_TRACING_DATA = 66,
	FILE_RECORD_BUILD_ID = 67,
	FILE_RECORD_FINISHED_ROUND = 68,
	FILE_RECORD_AUXTRACE = 71,
	FILE_RECORD_EVENT_UPDATE = 78,
	FILE_RECORD_FEATURE = 80,
	FILE_RECORD_COMPRESSED = 81,
	FILE_RECORD_COMPRESSED2 = 83,
};

struct file_event {
	struct perf_event_attr attr;
	char *name; /* or NULL */
};

struct perf_file {
	VECTOR(struct file_event) events;
	struct map event_by_id;
	json_t *build_ids; /* by path */
	json_t *machine;   /* as the fact of a run */
	char *command;	   /* or NULL */
	struct cursor records;
	bool is_cut;
	bool is_folder; /* its records are in other files */
	bool has_hardware_trace;
};

/* It may replace the input's bytes with unpacked records. Needs deinit even if it fails. */
struct error *perf_file_open(struct perf_file *file, struct input *input);
void perf_file_deinit(struct perf_file *file);
DEFINE_AUTO_DEINIT(perf_file)

/* Takes one record, with its header. Returns false, and leaves `rest` alone, if none is whole. */
bool perf_file_take_record(struct cursor *rest, struct cursor *record, uint32_t *type);

/* Reads one of the optional sections, by its bit's number. */
void perf_file_read_feature(struct perf_file *file, uint64_t feature, struct cursor body);
void perf_file_read_build_id(struct perf_file *file, struct cursor record);
