/*
 * Loaded runs, shared between threads. Those that nobody is reading are dropped, least recently
 * used first, while the cache is over its budget.
 */
#pragma once

#include "core/profile/profile.h"

struct profile_cache;

struct profile_cache *profile_cache_create(const char *data_folder, size_t budget_bytes);

/* The most memory that one run may take, or zero. It is set before any is loaded or written. */
void profile_cache_set_run_limit(struct profile_cache *cache, uint64_t limit_bytes);
uint64_t profile_cache_run_limit(const struct profile_cache *cache);

/* Every lease must have been released. */
void profile_cache_destroy(struct profile_cache *cache);

/* Keeps a profile alive and unchanged, whatever happens to its run meanwhile. */
struct profile_lease {
	const struct profile *profile;
	uint64_t serial; /* no other profile of this cache ever has the same */
	struct profile_cache *cache;
	struct cache_entry *entry;
};

/* Loads the run unless it is in the cache. Threads that want the same run share one load. */
struct error *profile_cache_acquire(struct profile_cache *cache, int64_t run_id,
				    struct profile_lease *out);
void profile_lease_deinit(struct profile_lease *lease);
DEFINE_AUTO_DEINIT(profile_lease)

/* Takes over a run that has no file in the data folder, and keeps it for good. */
void profile_cache_pin(struct profile_cache *cache, int64_t run_id, struct profile *profile);

/* To be called after a run's file has grown or been removed. */
void profile_cache_forget(struct profile_cache *cache, int64_t run_id);
