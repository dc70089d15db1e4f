/* The kernel's perf records, parsed. Parsing does no I/O, and the result borrows the bytes. */
#pragma once

#include <linux/perf_event.h>

#include "core/base/cursor.h"

/* Whose records a ring holds. All zeros for the clock of CPU time. */
struct record_origin {
	uint8_t event;	 /* among those that are sampled by name, from 1 */
	bool takes_each; /* a sample is one occurrence, at its exact address */
	bool is_spare;	 /* see occurrences.h */
};

/* What an event's attributes say about the shape of its records. */
struct record_layout {
	uint64_t sample_type;
	uint64_t register_mask;
	bool samples_switches;	   /* its samples are taken as a thread leaves the CPU */
	uint32_t woken_tid_offset; /* in the raw data, if its samples are of wake-ups; else 0 */
	struct record_origin origin;

	/* Only to skip those parts of a file's samples. */
	uint64_t read_format;
	uint64_t branch_sample_type;
};

enum record_kind {
	RECORD_IGNORED,
	RECORD_SAMPLE,
	RECORD_MAPPING,
	RECORD_NAME,
	RECORD_FORK,
	RECORD_EXIT,
	RECORD_LOST_SAMPLES,
	RECORD_LOST_CHANGES, /* mappings, names, forks or exits were lost */
	RECORD_THROTTLE,

	/* Of a wait analysis. */
	RECORD_SWITCH_SAMPLE, /* just before the thread's RECORD_SWITCH_OUT */
	RECORD_SWITCH_OUT,
	RECORD_SWITCH_IN,
	RECORD_WAKEUP, /* of thread `tid`, whose `pid` is not given */
	RECORD_LOST_SWITCH_SAMPLES,
	RECORD_LOST_SWITCHES, /* or wake-ups; from `time_ns` to `gap_end_ns`, unless that is 0 */
};

struct sample_record {
	uint64_t ip;
	uint64_t period;
	uint32_t cpu;
	bool is_kernel;		 /* not in the user mode of this machine */
	bool is_guest;		 /* in a virtual machine, whose addresses mean nothing here */
	bool is_exact;		 /* `ip` has no skid */
	uint64_t register_abi;	 /* PERF_SAMPLE_REGS_ABI_* */
	struct cursor callchain; /* 64-bit addresses and PERF_CONTEXT_* markers, leaf first */
	struct cursor registers; /* of user mode */
	struct cursor stack;	 /* the valid bytes from the user stack pointer up */

	struct cursor counts; /* of PERF_SAMPLE_READ, without a group's size */

	/* Of a load or a store that the PMU has followed. Otherwise 0. */
	uint64_t data_address;
	uint64_t data_source; /* union perf_mem_data_src */
	uint64_t latency;     /* in cycles */
};

/* Executable memory. A file is identified by its build id if that has bytes, else by its inode. */
struct mapping_record {
	uint64_t start;
	uint64_t size;
	uint64_t file_offset;
	uint64_t device;
	uint64_t inode;
	struct cursor build_id;
	const char *path;
	bool is_of_kernel; /* only a perf.data file has these two kinds */
	bool is_of_data;
	const char *process_status; /* /proc/PID/status as it was then; the kernel gives none */
};

struct perf_record {
	enum record_kind kind;
	uint32_t pid;
	uint32_t tid;
	int64_t time_ns;
	bool is_preempted; /* the thread is known to leave the CPU while it could go on */
	struct record_origin origin;
	union {
		struct sample_record sample;
		struct mapping_record mapping;
		struct {
			const char *text;
			bool is_exec;
		} name;
		struct {
			uint32_t pid;
			uint32_t tid;
		} parent;
		struct {
			uint64_t lost_count;
			int64_t gap_end_ns;
			uint32_t lost_cpu;
		};
	};
};

/* Parses one whole record, from its header on. One that is malformed is RECORD_IGNORED. */
void perf_record_parse(const struct record_layout *layout, struct cursor bytes,
		       struct perf_record *out);

/* Where records come from, in the order of their times. */
struct record_source {
	/* Gives the next record, valid until the next call. False if there is none for now. */
	bool (*next)(struct record_source *source, struct perf_record *out);

	/* The record that probably follows the one given, or NULL. Its memory is worth fetching. */
	const struct perf_record *upcoming;
};
