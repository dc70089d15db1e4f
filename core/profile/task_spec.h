/* What a task asks for. task_options.h describes each member and fills it from users' input. */
#pragma once

#include "core/base/json.h"
#include "core/base/number_list.h"

enum analysis {
	ANALYSIS_HOTSPOT,
	ANALYSIS_WAIT,
	ANALYSIS_SYSTEM,
	ANALYSIS_COUNTERS,
	ANALYSIS_MEMORY,
	ANALYSIS_COUNT
};

enum call_stack {
	CALL_STACK_DWARF,
	CALL_STACK_FP,
	CALL_STACK_NONE,
	CALL_STACK_COUNT
};

enum sampling_range {
	RANGE_ALL,
	RANGE_USER,
	RANGE_KERNEL,
	RANGE_COUNT
};

enum target_kind {
	TARGET_LAUNCH, /* a program to start */
	TARGET_ATTACH, /* running processes: by id, name, container or unit */
	TARGET_SYSTEM, /* whatever runs: on all CPUs, on some, or in a cgroup */
	TARGET_KIND_COUNT
};

extern const char *const target_kind_names[TARGET_KIND_COUNT];

/* Text that was not given is NULL. Paths may be relative or start with `~`: the node decides. */
struct task_spec {
	char *name;
	int analysis; /* enum analysis */
	struct text_list command;
	char *arguments; /* further arguments, quoted as in a shell */
	struct number_list pids;
	char *process_name;
	char *container;
	char *unit;
	bool system;
	struct number_list cpus;
	char *cgroup;
	char *while_command; /* quoted as in a shell */
	char *working_dir;   /* of the command, or of the while-command; so is the environment */
	struct text_list environment; /* NAME=VALUE */
	double duration_s;	      /* 0: until the program ends */
	double delay_s;
	double repeat;	   /* how many executions; at least 1 */
	double work_count; /* in each execution; 0 if not known */
	char *work_unit;
	double frequency_hz;
	int call_stack;		  /* enum call_stack */
	int range;		  /* enum sampling_range */
	struct text_list events;  /* to sample, or in a counters analysis to count; as typed */
	struct text_list metrics; /* categories and single metrics */
	char *metric_file;
	bool simulate;
	char *source_dir;
	char *symbol_dir;
	double size_limit_mb;
	bool perf_maps;
	bool debuginfod;
};

/* Sets every default. */
void task_spec_init(struct task_spec *spec);
void task_spec_deinit(struct task_spec *spec);
DEFINE_AUTO_DEINIT(task_spec)

/* Fills a zeroed spec from API fields, and checks it. Errors name the field at fault. */
struct error *task_spec_from_json(const json_t *json, struct task_spec *spec);

/*
 * Resets the options that do not apply to the analysis. A system analysis without a command gets
 * the whole system as its target.
 */
void task_spec_fit_analysis(struct task_spec *spec);

/* Checks what no single option can: that there is a target, for one. */
struct error *task_spec_check(const struct task_spec *spec);

enum target_kind task_spec_target(const struct task_spec *spec);

/* The field that names the target of a checked task. */
const char *task_spec_target_field(const struct task_spec *spec);

/* The default of a memory analysis, which needs two samples from threads that live for 1 ms. */
#define MEMORY_FREQUENCY_HZ 1999

/* Whether it counts events on the real machine, and takes no samples. */
static inline bool task_spec_only_counts(const struct task_spec *spec)
{
	return spec->analysis == ANALYSIS_COUNTERS && !spec->simulate;
}

/* Whether the kernel samples its target. */
static inline bool task_spec_takes_samples(const struct task_spec *spec)
{
	return spec->analysis != ANALYSIS_SYSTEM && spec->analysis != ANALYSIS_COUNTERS &&
	       !spec->simulate;
}

/* Whether it looks at other users' processes too: a TARGET_SYSTEM task, or a system analysis. */
bool task_spec_is_system_wide(const struct task_spec *spec);

/* Fails with ERROR_FORBIDDEN for such a task, unless its user may sample everything. */
struct error *task_spec_check_reach(const struct task_spec *spec, bool may_sample_everything);

enum spec_secrecy {
	SPEC_WHOLE,
	SPEC_WITHOUT_SECRETS /* "environment" is replaced by "environment_names" */
};

/* With SPEC_WHOLE, task_spec_from_json() reads the result back. */
json_t *task_spec_to_json(const struct task_spec *spec, enum spec_secrecy secrecy);

/*
 * Appends the words to launch: the command and its arguments, or else any while-command. An
 * unquoted `~` in arguments becomes `home`, unless that is NULL.
 */
void task_spec_argv(const struct task_spec *spec, const char *home, struct text_list *argv);

/* The target in one line, quoted as in a shell. The caller frees it. */
char *task_spec_describe_target(const struct task_spec *spec);

/* The task's name, or else one made from its target. The caller frees it. */
char *task_spec_title(const struct task_spec *spec);

/* A run's "work": {"count", "unit"}, or null for a count of zero. `unit` may be NULL. */
json_t *work_to_json(double count, const char *unit);
