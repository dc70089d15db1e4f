/* The folder in which a server keeps its catalog and its run files. Callers free the paths. */
#pragma once

#include <stdint.h>

#include "store/catalog.h"

#define CATALOG_NAME "catalog.db"
#define CATALOG_LOG_NAME CATALOG_NAME "-wal"
#define RUNS_NAME "runs"
#define TLS_NAME "tls"
#define RESTORE_NAME "restoring" /* a checked backup, while it is moved into place */

/* The files of a generated TLS key and its certificate. Ends in NULL. */
extern const char *const data_folder_key_names[];

/* $XDG_DATA_HOME/perfboard, or ~/.local/share/perfboard. */
struct error *data_folder_default(char **out);

/* Creates the folder if need be, for this account alone. */
struct error *data_folder_create(const char *folder);

/*
 * Claims an existing folder for one server, until *lock_fd is closed, and readies it for runs.
 * Fails with ERROR_CONFLICT if another server has it.
 */
struct error *data_folder_claim(const char *folder, int *lock_fd);

/* The claim alone, which changes nothing in the folder but its lock file. */
struct error *data_folder_lock(const char *folder, int *lock_fd);

/* Fails if a restore was interrupted while the folder had no catalog. */
struct error *data_folder_check_not_restoring(const char *folder);

/* For a `folder` of NULL, these are relative. */
char *data_folder_catalog_path(const char *folder);
char *data_folder_run_path(const char *folder, int64_t run_id);

/* Creates an empty file beside the runs. The caller removes it, or else the next server does. */
struct error *data_folder_create_draft(const char *folder, char **path, int *fd);

/* Removes a run's file, if it has one. */
struct error *data_folder_remove_run(const char *folder, int64_t run_id);

/* The size of a run's file, or zero if it has none. */
int64_t data_folder_run_size(const char *folder, int64_t run_id);

/* Appends the ids of the runs that have a file or a journal there. */
struct error *data_folder_list_runs(const char *folder, struct id_list *out);

struct folder_space {
	int64_t catalog_bytes;
	int64_t free_bytes; /* for an account that is not root */
	int64_t disk_bytes; /* zero if the file system does not say */
};

struct folder_space data_folder_space(const char *folder);
