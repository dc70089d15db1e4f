#include "tasks/run_figures.h"

#include "core/query/figures.h"
#include "store/catalog_runs.h"

struct error *run_figures_store(struct catalog *catalog, struct profile_cache *cache,
				int64_t run_id)
{
	AUTO(profile_lease) struct profile_lease lease = {0};
	AUTO(error) struct error *error = profile_cache_acquire(cache, run_id, &lease);

	if (error && error->kind != ERROR_NOT_FOUND && error->kind != ERROR_CORRUPT &&
	    error->kind != ERROR_TOO_LARGE)
		return TAKE(error);

	AUTO_JSON json_t *digest = error ? json_pack("{s:o}", "error", error_to_json(error))
					 : figures_digest(lease.profile);

	return catalog_set_run_figures(catalog, run_id, digest);
}
