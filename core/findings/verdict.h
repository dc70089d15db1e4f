/* What kind of problem a run has, judged from where its time went. See docs/triage.md. */
#pragma once

#include "core/findings/finding.h"
#include "core/findings/triage_time.h"

enum verdict_kind {
	VERDICT_CPU_BOUND,
	VERDICT_KERNEL_HEAVY,
	VERDICT_WAIT_BOUND,
	VERDICT_CPU_STARVED,
	VERDICT_MEMORY_SHORT,
	/* From here on they say why there is no verdict, and are no findings. */
	VERDICT_MIXED,
	VERDICT_IDLE,
	VERDICT_TOO_SHORT,
	VERDICT_NO_DATA,
	VERDICT_KIND_COUNT
};

enum memory_sign {
	MEMORY_FINE,
	MEMORY_KILLED,
	MEMORY_THRASHING, /* it reads again what its cgroup's limit evicted */
	MEMORY_SWAPPING,
	MEMORY_STALLING, /* the kernel says that it waits for memory */
};

/* Whether the threads of a CPU-bound program share about one CPU, as they do behind a lock. */
enum turns {
	TURNS_NONE,
	TURNS_UNEXPLAINED,   /* a wait analysis can tell why */
	TURNS_OF_GOROUTINES, /* it cannot, as one that waits blocks no thread */
};

struct verdict {
	struct triage_figures figures;
	struct time_division time; /* all zeros where there is no data */
	enum verdict_kind kind;
	size_t cause; /* the largest part of a wait-bound or starved run */
	enum memory_sign memory;
	enum turns turns;
	double share; /* that the sentence speaks of, or NAN */
};

/* Returns NULL for a run that has no target to judge. The caller frees it. */
struct verdict *verdict_reach(const struct profile *profile);

/* Sets a finding's title, text, evidence and advice. */
void verdict_explain(const struct verdict *verdict, struct finding *finding);
void verdict_add_evidence(const struct verdict *verdict, struct finding *finding);

/* The name and the label of an enum time_part. */
const char *time_part_name(size_t part);
const char *time_part_label(size_t part);

/* Sets a finding's link and its next analysis. */
void verdict_point_onward(const struct survey *survey, struct finding *finding);

/* {"analysis", "label", "changes", "command"}, or null for a NULL analysis. */
json_t *next_analysis_to_json(const struct profile *profile, const char *analysis);

/* The same for a hotspot task that samples `event` on the run's target, or CPU time if it is NULL.
 */
json_t *next_hotspot_to_json(const struct profile *profile, const char *event);

/* A report's "triage": the verdict or why there is none, and where the time went. */
json_t *triage_to_json(const struct survey *survey);
