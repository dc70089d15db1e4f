/*
 * Looks after the run files: it stores their sizes, applies retention, and clears away files whose
 * runs are gone. Any thread may call it.
 *
 * A run always leaves the catalog before its file goes. Whoever has the file open reads on, and a
 * crash in between leaves a spare file rather than a broken run.
 */
#pragma once

#include "store/catalog_storage.h"
#include "tasks/profile_cache.h"

struct housekeeper;

/* The arguments are borrowed for its life. */
struct error *housekeeper_create(struct catalog *catalog, struct profile_cache *cache,
				 const char *data_folder, struct housekeeper **out);
void housekeeper_destroy(struct housekeeper *keeper);

/* Has retention applied soon, without waiting for it. */
void housekeeper_sweep_soon(struct housekeeper *keeper);

/* Stores the sizes of the runs that have ended, and gives what the others take by now. */
struct error *housekeeper_measure(struct housekeeper *keeper, int64_t *unfinished_bytes);

/* From the catalog, or else from the file of a run that is not measured yet. */
int64_t housekeeper_run_size(const struct housekeeper *keeper, const struct run *run);

/* As catalog_remove_run(), with the file. */
struct error *housekeeper_delete_run(struct housekeeper *keeper, int64_t run_id, bool *took_task);
