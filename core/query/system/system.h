/* Questions about a system run, as the JSON of docs/system.md. The rules of query.h hold. */
#pragma once

#include "core/query/query.h"
#include "core/query/system/machine_use.h"

/* In a digest, the kind of a figure that no scale divides. */
#define SYSTEM_FIGURE_KIND "system"

struct system_request {
	/* The one whose figures to give in place of the machine's; ERROR_NOT_FOUND if unknown. */
	const char *devices[RESOURCE_COUNT];
};

/* A run of another analysis has few of the figures, and no processes. */
struct error *query_system(const struct profile *profile, const struct system_request *request,
			   json_t **out);

struct processes_request {
	const char *by;	 /* "process" or "thread" */
	const char *pid; /* keeps one process, or its threads */
	const char *search;
	const char *sort; /* a member of a row; "-cpu_share" by default */
	size_t offset;
	size_t limit; /* all rows by default */
};

struct error *query_processes(const struct profile *profile,
			      const struct processes_request *request, json_t **out);

/* A report's "system": both of those, with the request's choice of rows. */
struct error *system_report_to_json(const struct profile *profile,
				    const struct report_request *request, json_t **out);

/* The "figures" of a system run's figures_digest(): a few means, named as "cpu.busy" is. */
json_t *system_trend_figures(const struct profile *profile);

/* Fails for a system run, on behalf of something that needs samples. */
struct error *system_refuse(const struct profile *profile);

/* {"name", "label", "aspect", "unit", "like"} */
json_t *figure_type_to_json(const struct figure_type *type);

/* A figure's value in each bucket. */
json_t *machine_figure_values_to_json(const struct machine_use *use,
				      const struct machine_figure *figure);

/* Sets "duration_ns" and "bucket_ns". */
void machine_use_set_axis(json_t *json, const struct machine_use *use);

/* To six digits or a whole number, which keeps long answers short. */
json_t *rounded_figure_to_json(double value);
