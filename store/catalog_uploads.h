/* Runs that were recorded elsewhere, the series that gather them, and finding runs by label. */
#pragma once

#include "store/catalog_tasks.h"

/* A run that has been checked, and is ready to be listed. */
struct upload_entry {
	const struct user *user;
	const char *series;	      /* the series to join or to start, or NULL */
	const struct task_spec *spec; /* with the task's name */
	const json_t *figures;
	const char *data_folder;
	const char *draft_path; /* of its file, which is moved to its place */
};

/*
 * Adds `run`, with its status, upload and remarks, and sets its id and its task's. A series takes
 * on the settings of its latest run. Fails with ERROR_FORBIDDEN as catalog_check_series() does.
 */
struct error *catalog_add_upload(struct catalog *catalog, const struct upload_entry *entry,
				 struct run *run);

/* Only its owner and admins add to a series, as others compare against it. Any case will do. */
struct error *catalog_check_series(struct catalog *catalog, const char *series,
				   const struct user *user);

/* The names of the series that a user may add to, the latest first. */
struct error *catalog_list_series(struct catalog *catalog, const struct user *user,
				  struct text_list *out);

/* A member that is NULL, zero or empty lets every run through. */
struct run_filter {
	const char *series;
	struct text_list labels; /* all of them */
	const char *state;
	int64_t task_id;
	int64_t node_id;
	int64_t offset;
	int64_t limit;
};

static inline void run_filter_deinit(struct run_filter *filter)
{
	text_list_deinit(&filter->labels);
}
DEFINE_AUTO_DEINIT(run_filter)

/* Lists the newest first, and counts all that pass the filter. */
struct error *catalog_find_runs(struct catalog *catalog, const struct run_filter *filter,
				struct run_list *out, int64_t *total);

/* Appends the labels of each of a task's runs, from the latest run on. */
struct error *catalog_list_labels(struct catalog *catalog, int64_t task_id, struct text_list *out);
