/* The few figures of a run that the catalog keeps, so that a trend need not open its file. */
#pragma once

#include "store/catalog.h"
#include "tasks/profile_cache.h"

/*
 * Loads a run whose file is complete, and stores its figures_digest(). For a file that is gone or
 * damaged it stores {"error"}, so that it is not tried again.
 */
struct error *run_figures_store(struct catalog *catalog, struct profile_cache *cache,
				int64_t run_id);
