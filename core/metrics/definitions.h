/*
 * Which metrics a task has on a CPU. The result is the run's fact `metrics`:
 *
 *   {"cpu": "AuthenticAMD-25-11" or null, "sets": ["Generic", "AMD Zen 4"],
 *    "categories": [{"name", "label", "meaning"}],
 *    "metrics": [{"name", "category", "label", "unit", "formula", "meaning", "better", "high",
 *                 "events": [NAME]}],
 *    "events": [{"name", "meaning", "encoding", "chosen"}]}
 *
 * A metric's `events` are to be counted as one group, led by the first. The last list has each of
 * those once, after the ones that the task has `chosen` by name. An event is opened by its
 * `encoding`, in perf's syntax, or where that is null by its name. It is stored under its name.
 */
#pragma once

#include "core/base/buffer.h"
#include "core/profile/task_spec.h"

/* All of it is borrowed, and all zeros asks for nothing of the generic set. */
struct metric_request {
	/* The CPU's ids, as a set's `cpus` names them. NULL is generic. */
	const struct text_list *cpu;
	const char *file_name; /* of the user's own file, or NULL */
	const struct buffer *file;

	/*
	 * Categories and single metrics. Without any, the metrics are those that `events` suffice
	 * for; without events either, and with `has_default`, those of the usual categories.
	 */
	const struct text_list *metrics;
	const struct text_list *events;
	bool has_default;
	bool wants_all; /* every metric and event that the sets have, whatever is named */
};

/* An error has the field "metrics" or "metric_file". The caller owns *out. */
struct error *metrics_define(const struct metric_request *request, json_t **out);
