/* The folder in which a server keeps its catalog and its run files. Callers free the paths. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"

/* $XDG_DATA_HOME/perfboard, or ~/.local/share/perfboard. */
struct error *data_folder_default(char **out);

/* Creates the folder if need be, for this account alone. */
struct error *data_folder_create(const char *folder);

/*
 * Claims an existing folder for one server, until *lock_fd is closed, and readies it for runs.
 * Fails with ERROR_CONFLICT if another server has it.
 */
struct error *data_folder_claim(const char *folder, int *lock_fd);

char *data_folder_catalog_path(const char *folder);
char *data_folder_run_path(const char *folder, int64_t run_id);

/* Creates an empty file beside the runs. The caller removes it, or else the next server does. */
struct error *data_folder_create_draft(const char *folder, char **path, int *fd);

/* Removes a run's file, if it has one. */
struct error *data_folder_remove_run(const char *folder, int64_t run_id);
