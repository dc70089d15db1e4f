/*
 * The one model between everything that makes a profile and everything that reads one.
 *
 * It is a set of tables linked by 32-bit indexes, where NO_INDEX means "none". A column marked
 * "string" indexes `strings`, and string 0 is "". A row that links to its own table links to an
 * earlier row, so chains end. A loaded profile is validated, immutable and safe to share.
 */
#pragma once

#include <stdbool.h>

#include "core/base/json.h"
#include "core/base/string_pool.h"
#include "core/profile/accesses.h"
#include "core/profile/waiting.h"

/* Stands as the root of a stack whose outer frames are not known. */
#define TRUNCATED_NAME "[truncated]"

/* The module of generated code from no known runtime. Those that are known have their own. */
#define JIT_MODULE_NAME "[jit]"

#define CPU_TIME_METRIC "cpu-time"

enum value_source {
	SOURCE_MEASURED,
	SOURCE_ESTIMATED,
	SOURCE_SIMULATED,
	SOURCE_UNAVAILABLE,
	SOURCE_COUNT
};

/*
 * A metric's value is `scale` times the weights of the samples of metric `base`. Most metrics are
 * their own base; where cycles were sampled, cpu-time is based on them. `plus` adds the value of
 * another, without that one's own `plus`: wall-time is based on wait-time, plus cpu-time.
 */
struct metric {
	uint32_t name; /* string */
	uint32_t unit; /* string: "ns", "count", "bytes", ... */
	uint32_t base;
	uint32_t source; /* enum value_source */
	double scale;
	uint32_t plus; /* a later metric, or 0 for none */
};

enum module_kind {
	MODULE_FILE,	  /* an executable or a shared library */
	MODULE_KERNEL,	  /* the kernel or one of its modules */
	MODULE_VDSO,	  /* the kernel's code in each process */
	MODULE_JIT,	  /* executable memory without a file */
	MODULE_SYNTHETIC, /* holds markers such as [truncated] and [unknown] */
	MODULE_KIND_COUNT
};

/* The best source of names that a module had. */
enum module_names {
	NAMES_NONE,	/* its file or symbols could not be read */
	NAMES_EXPORTED, /* stripped: exported symbols only */
	NAMES_SYMBOLS,	/* every function, but no lines */
	NAMES_DEBUG,	/* lines and inlined functions */
	NAMES_COUNT
};

struct module {
	uint32_t name;	   /* string: "libc.so.6", "[kernel]" */
	uint32_t path;	   /* string */
	uint32_t build_id; /* string: hexadecimal, or "" */
	uint32_t kind;	   /* enum module_kind */
	uint32_t names;	   /* enum module_names */
	uint32_t arch;	   /* string: of its code, as uname gives it; "" if none can be kept */
};

struct source_file {
	uint32_t path; /* string, as the debug info has it */
};

enum source_status {
	SOURCE_TEXT_FOUND,
	SOURCE_TEXT_NEWER,     /* found, but changed after the binary was built */
	SOURCE_TEXT_MISSING,   /* `text` is empty from here on */
	SOURCE_TEXT_AMBIGUOUS, /* several files in the source directory fit equally well */
	SOURCE_TEXT_TOO_LARGE,
	SOURCE_TEXT_STATUS_COUNT
};

/* What was found for a source file: at most one row each. No row means missing. */
struct source_text {
	uint32_t file;
	uint32_t found_path; /* string */
	uint32_t status;     /* enum source_status */
	struct blob text;    /* the file's bytes, in whatever encoding it has */
};

enum function_flag {
	FUNCTION_UNNAMED = 1, /* no symbol was known: the name is "module+0x1a40" or "[kernel]" */
	FUNCTION_MARKER = 2,  /* not code: [truncated] */
};

/* A function of the source. Its inlined and out-of-line copies in one module share the row. */
struct function {
	uint32_t name;	    /* string: demangled, without parameters */
	uint32_t signature; /* string: with parameters, or "" if there is no more to say */
	uint32_t module;
	uint32_t file;	/* where it is declared, or NO_INDEX */
	uint32_t line;	/* 0 if unknown */
	uint32_t flags; /* enum function_flag */
	uint32_t unit;	/* of a local symbol without debug info: its object file's number; else 0 */
};

/* A line in a function. If that function was inlined here, `caller` is the line that called it. */
struct frame {
	uint32_t function;
	uint32_t file; /* or NO_INDEX */
	uint32_t line; /* 0 if unknown */
	uint32_t caller;
};

enum location_flag {
	/* An interrupt landed here, and `credited_address` is not moved back yet; see skid.h. */
	LOCATION_HAS_SKID = 1,
	/* Its debug info says that its unit was compiled without optimisation. */
	LOCATION_UNOPTIMISED = 2,
};

/*
 * A place in a module's code. `address` is as sampled, in the module's own (ELF) address space.
 * `credited_address` is in the instruction that bears the cost, and is what `frame` describes:
 * the call before a return address, or the instruction before the one where an interrupt landed.
 */
struct location {
	uint32_t module;
	uint32_t frame; /* the innermost */
	uint64_t address;
	uint64_t credited_address;
	uint32_t flags; /* enum location_flag */
};

/* A location and the stack that called it, or NO_INDEX at the root. */
struct stack {
	uint32_t location;
	uint32_t parent;
};

/* The machine code of a sampled function or of a caller, or of one part of it. */
struct code_range {
	uint32_t module;
	uint64_t address;
	struct blob bytes;
};

/*
 * The innermost frame of the code from `address` to the next such row, or to the end of its range.
 * A range has none of these, or has them from its start on and has labels too.
 */
struct code_line {
	uint32_t module;
	uint32_t frame;
	uint64_t address;
};

/* The name of a range's start, or of an address outside it that it calls or jumps to. */
struct code_label {
	uint32_t module;
	uint32_t name; /* string: "memcpy@plt", "parse.cold+0x1c" */
	uint64_t address;
};

/* A thread. One that calls exec goes on as a new row. */
struct thread {
	uint32_t execution;
	uint32_t pid;
	uint32_t tid;	       /* 0 if it is not known */
	uint32_t name;	       /* string */
	uint32_t process_name; /* string */
};

/* A set of labels: this one, and the set `rest` unless that is NO_INDEX. */
struct label_set {
	uint32_t key;	/* string */
	uint32_t value; /* string */
	uint32_t rest;
};

enum ending {
	ENDING_NONE,	    /* still being recorded, or the recording was interrupted */
	ENDING_EXITED,	    /* by itself, with `status` as its exit code */
	ENDING_SIGNALLED,   /* by signal number `status`, which Perfboard did not send */
	ENDING_DURATION,    /* cut short when the duration was up */
	ENDING_STOPPED,	    /* cut short by the user */
	ENDING_SIZE_LIMIT,  /* cut short when the run reached its size limit */
	ENDING_TARGET_GONE, /* the attached processes all ended, with a status that is not known */
	ENDING_WHILE_DONE,  /* the while-command ended, with `status` as a shell would give it */
	ENDING_IMPORTED,    /* another tool recorded it, and does not say */
	ENDING_COUNT
};

/* One start of the program. Times cover its whole process tree, from the end of any delay. */
struct execution {
	int64_t elapsed_ns;
	int64_t user_ns;   /* -1 if unknown */
	int64_t system_ns; /* -1 if unknown */
	uint32_t ending;   /* enum ending */
	uint32_t status;
};

/* Whether it ended as planned: by itself and well, or when its duration was up. */
static inline bool execution_is_whole(const struct execution *execution)
{
	return execution->ending == ENDING_DURATION || execution->ending == ENDING_IMPORTED ||
	       (execution->status == 0 &&
		(execution->ending == ENDING_EXITED || execution->ending == ENDING_WHILE_DONE));
}

struct counter {
	uint32_t execution;
	uint32_t name;	 /* string: perf's name */
	uint32_t unit;	 /* string */
	uint32_t source; /* enum value_source */
	uint32_t note;	 /* string: why it is unavailable or estimated, or what it leaves out */
	int64_t value;
};

/* Such a counter is a high-water mark: it neither adds up, nor has a rate. */
static inline bool counter_is_peak(const char *name)
{
	return text_starts_with(name, "peak-");
}

/*
 * What one event counted, in full. The rows without a thread and a region are of the whole target,
 * and `counters` repeats those by name. An event has a row for each group that it was counted in.
 */
struct event_count {
	uint32_t execution;
	uint32_t event;	 /* string: perf's name, or a metric set's */
	uint32_t group;	 /* events with one number were counted over the very same time */
	uint32_t thread; /* or NO_INDEX for all */
	uint32_t region; /* string: the name of a marked region, or "" */
	uint32_t unit;	 /* string */
	uint32_t source; /* enum value_source: estimated if it was scaled up */
	uint32_t note;	 /* string: why it is unavailable or estimated, or what it leaves out */
	int64_t value;	 /* scaled up to the whole time */
	double coverage; /* the share of the time in which it had a counter: 1 unless multiplexed */
};

/*
 * Samples are in no particular order. One of waiting is a span: it starts at `time_ns` and lasts
 * for its weight. Short waits that are alike and close together may share a sample.
 */
struct sample {
	int64_t weight;
	int64_t time_ns; /* since its execution began, or -1 */
	uint32_t execution;
	uint32_t metric;
	uint32_t stack;
	uint32_t labels; /* or NO_INDEX */
	uint32_t thread; /* or NO_INDEX */
	uint32_t cpu;	 /* or NO_INDEX */
	uint32_t waits;	 /* how many began in it: 0 if it continues one, or is no wait */
};

/* How a thread spent its time, in a wait analysis. The rows of one thread add up. */
struct thread_time {
	uint32_t thread;
	int64_t from_ns; /* since its execution began */
	int64_t to_ns;
	int64_t running_ns;
	int64_t runnable_ns;
	int64_t blocked_ns; /* what the three leave of the span is not known, as records were lost
			     */
	int64_t delays;	    /* how often it waited for a CPU */
	int64_t longest_delay_ns;
};

/* A sample has one such label for each marked region that was open on its thread, innermost first.
 */
#define REGION_LABEL "region"

/*
 * A marked region on one thread, with the regions inside it. Time in which it was open more than
 * once counts once. `running_ns` and all of `waiting_ns` add up to `wall_ns`.
 */
struct region_time {
	uint32_t execution;
	uint32_t
		thread; /* or NO_INDEX for threads without a row; it is never a sum of other rows */
	uint32_t region; /* string: its name */
	uint32_t parent; /* string: the region that it was first seen inside, or "" */
	int64_t calls;
	int64_t recursive_calls; /* of those, begun while it was open already */
	int64_t cut_calls; /* of those, open when the recording began or ended, or at an exit */
	int64_t wall_ns;
	int64_t running_ns;
	int64_t memory_stall_ns; /* a part of the running time; 0 if it is unavailable */
	int64_t waiting_ns[REASON_COUNT];

	/* Each is an enum value_source, and a string that says why it is not measured. */
	uint32_t time_source; /* of `wall_ns` and `running_ns` */
	uint32_t time_note;
	uint32_t stall_source;
	uint32_t stall_note;
	uint32_t wait_source; /* of how the time off the CPU is split among the reasons */
	uint32_t wait_note;
};

enum series_kind {
	SERIES_AMOUNT, /* a reading is what was added in its interval */
	SERIES_LEVEL,  /* a reading is how things stood at the end of its interval */
	SERIES_KIND_COUNT
};

/* A quantity over time. An unavailable one has no readings, and its note says why. */
struct series {
	uint32_t name;	  /* string: "target.user-time", "disk.read-bytes" */
	uint32_t subject; /* string: which CPU, disk, interface or reason; or "" */
	uint32_t unit;	  /* string */
	uint32_t kind;	  /* enum series_kind */
	uint32_t source;  /* enum value_source */
	uint32_t note;	  /* string */
};

/* Those of one series and execution are in order of time. A gap between two is not known. */
struct series_reading {
	uint32_t series;
	uint32_t execution;
	int64_t time_ns; /* the end of its interval, since its execution began */
	int64_t interval_ns;
	int64_t value;
};

/* What a process or one of its threads used while a system analysis saw it. -1 is not known. */
struct process_use {
	uint32_t execution;
	uint32_t pid;
	uint32_t tid;	  /* 0 for the whole process */
	uint32_t name;	  /* string; never its arguments, which may hold secrets */
	uint32_t account; /* string */
	uint32_t flags;	  /* enum process_flag */
	uint32_t threads; /* the most that it had */
	int64_t seen_ns;  /* for how much of the execution */
	int64_t user_ns;
	int64_t system_ns;
	int64_t runnable_ns;
	int64_t resident_bytes; /* the most that was seen */
	int64_t read_bytes;	/* from storage */
	int64_t write_bytes;
	int64_t minor_faults;
	int64_t major_faults;
	int64_t voluntary_switches;
	int64_t involuntary_switches;
};

enum process_flag {
	PROCESS_ENDED = 1,
	PROCESS_OF_KERNEL = 2,
};

struct profile {
	json_t *facts; /* an object: settings, machine and warnings; see docs/run-file.md */
	struct string_pool strings;
	VECTOR(struct metric) metrics;
	VECTOR(struct module) modules;
	VECTOR(struct source_file) files;
	VECTOR(struct source_text) sources;
	VECTOR(struct function) functions;
	VECTOR(struct frame) frames;
	VECTOR(struct location) locations;
	VECTOR(struct stack) stacks;
	VECTOR(struct code_range) code;
	VECTOR(struct code_line) code_lines;
	VECTOR(struct code_label) code_labels;
	VECTOR(struct execution) executions;
	VECTOR(struct thread) threads;
	VECTOR(struct label_set) label_sets;
	VECTOR(struct counter) counters;
	VECTOR(struct sample) samples;
	VECTOR(struct thread_time) thread_times;
	VECTOR(struct series) series;
	VECTOR(struct series_reading) readings;
	VECTOR(struct process_use) processes;
	VECTOR(struct event_count) event_counts;
	VECTOR(struct region_time) regions;
	VECTOR(struct data_access) accesses;
	VECTOR(struct access_pattern) patterns;

	struct call_table *call_table; /* NULL until it is arranged; see arrange.h */
	struct wait_index *wait_index; /* the same, and in a run without waits; see wait_index.h */
};

/* Frames of all stacks together, each stack counting only those of its own location. */
#define PROFILE_CALL_LIMIT (1U << 28)

/* The longest chain of inlined frames at one location. */
#define PROFILE_INLINE_DEPTH_LIMIT 1024

/* The most frames in one stack, inlined ones included. The recorder stops at 8192 calls. */
#define PROFILE_STACK_DEPTH_LIMIT 65536

/* The most labels in one set. */
#define PROFILE_LABEL_LIMIT 256

/* One name or path; and one source text or range of code. */
#define PROFILE_STRING_LIMIT_BYTES (1U << 20)
#define PROFILE_BLOB_LIMIT_BYTES (16U << 20)

struct profile *profile_create(void);
void profile_destroy(struct profile *profile);
DEFINE_AUTO_DESTROY(profile)

static inline const char *profile_string(const struct profile *profile, uint32_t index)
{
	return string_pool_get(&profile->strings, index);
}

/* NULL is taken as "". */
static inline uint32_t profile_intern(struct profile *profile, const char *text)
{
	return text ? string_pool_intern(&profile->strings, text) : 0;
}

/* Checks every index and enumeration, so that readers need not. */
struct error *profile_validate(const struct profile *profile);

/* The frames of all stacks of a valid profile, as PROFILE_CALL_LIMIT counts them. */
uint64_t profile_count_calls(const struct profile *profile);

/* About how much memory the profile holds. */
size_t profile_size_bytes(const struct profile *profile);

/* How enumerations are spelled in JSON. */
extern const char *const value_source_names[SOURCE_COUNT];
extern const char *const ending_names[ENDING_COUNT];

/* Whether the code is the distribution's or the kernel's, which users do not build themselves. */
bool module_is_system(const struct profile *profile, const struct module *module);
