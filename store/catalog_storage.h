/* What runs take on disk, and which of them retention lets go. */
#pragma once

#include "store/catalog_runs.h"

/* Zero turns a rule off. */
struct retention {
	int64_t max_age_days;
	int64_t max_size_bytes;
	int64_t clock_seen_at; /* the latest date that is believed; setting the rules renews it */
};

#define RETENTION_LEAP_DAYS 7

/* Whether the age rule rests, since the date is over RETENTION_LEAP_DAYS past `clock_seen_at`. */
bool retention_is_age_held(const struct retention *retention);

struct error *catalog_get_retention(struct catalog *catalog, struct retention *out);
struct error *catalog_set_retention(struct catalog *catalog, const struct retention *retention);

struct error *catalog_pin_run(struct catalog *catalog, int64_t run_id, bool is_pinned);

struct run_size {
	int64_t run_id;
	bool is_final; /* the run has ended */
	int64_t bytes;
};

struct run_size_list {
	VECTOR(struct run_size) runs;
};

/* Runs that have a file and no size yet. Their `bytes` are for the caller to fill in. */
struct error *catalog_list_unmeasured_runs(struct catalog *catalog, struct run_size_list *out);

/* Stores those that are final. */
struct error *catalog_set_run_sizes(struct catalog *catalog, const struct run_size_list *list);

/* Of the runs whose size is stored; `run_count` is of all. */
struct disk_use {
	char *project_name; /* NULL for the tasks in none */
	int64_t run_count;
	int64_t bytes;
	int64_t pinned_count;
	int64_t pinned_bytes;
};

struct disk_use_list {
	VECTOR(struct disk_use) projects; /* largest first */
};

void disk_use_list_deinit(struct disk_use_list *list);
DEFINE_AUTO_DEINIT(disk_use_list)

struct error *catalog_get_disk_use(struct catalog *catalog, struct disk_use_list *out);

/* Takes out of `ids` all but those that once were runs and have been removed. */
struct error *catalog_keep_removed_run_ids(struct catalog *catalog, struct id_list *ids);

/*
 * Removes a run that has ended, but not its file. Its task goes with its last run; if that has a
 * schedule with turns to come, this fails with ERROR_CONFLICT instead.
 */
struct error *catalog_remove_run(struct catalog *catalog, int64_t run_id, bool *took_task);

struct expired_run {
	int64_t id;
	int64_t number;
	int64_t task_id;
	char *task_name;
	int64_t ended_at;
	int64_t bytes;
	bool is_too_old; /* else it goes to make room */
	bool takes_task; /* it is the last of its task to go, and none stays */
};

struct retention_plan {
	VECTOR(struct expired_run) runs; /* oldest first */
	int64_t kept_bytes;		 /* once all of them are gone */
};

void retention_plan_deinit(struct retention_plan *plan);
DEFINE_AUTO_DEINIT(retention_plan)

/*
 * What `retention` would remove now. It spares runs that are pinned or unfinished, and the latest
 * on each node of a task whose schedule has turns to come. `unmeasured_bytes` count as in use.
 */
struct error *catalog_plan_retention(struct catalog *catalog, const struct retention *retention,
				     int64_t unmeasured_bytes, struct retention_plan *out);

/*
 * Plans with the stored rules, and removes and audits the first `limit` runs, with the catalog held
 * throughout: a pin or a changed rule is never too late. Their files are the caller's to remove.
 */
struct error *catalog_apply_retention(struct catalog *catalog, int64_t unmeasured_bytes,
				      size_t limit, struct id_list *removed);
