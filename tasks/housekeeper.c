#include "tasks/housekeeper.h"

#include <stdatomic.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "store/data_folder.h"
#include "tasks/log.h"
#include "tasks/ticker.h"

enum {
	SWEEP_INTERVAL_S = 60,
	STRAY_INTERVAL_S = 3600,
	/* The catalog is closed to others while these go. */
	REMOVED_AT_ONCE = 50
};

struct housekeeper {
	struct catalog *catalog;
	struct profile_cache *cache;
	const char *data_folder;
	struct ticker *ticker;
	atomic_bool wants_sweep;

	/* The ticker's own. */
	int64_t next_sweep_ns;
	int64_t next_strays_ns;
};

struct error *housekeeper_measure(struct housekeeper *keeper, int64_t *unfinished_bytes)
{
	AUTO_VECTOR struct run_size_list list = {0};
	bool has_final = false;

	*unfinished_bytes = 0;
	TRY(catalog_list_unmeasured_runs(keeper->catalog, &list));
	VECTOR_EACH(run, &list.runs) {
		run->bytes = data_folder_run_size(keeper->data_folder, run->run_id);
		has_final |= run->is_final;
		*unfinished_bytes += run->is_final ? 0 : run->bytes;
	}
	if (!has_final)
		return NULL;
	TRY(catalog_set_run_sizes(keeper->catalog, &list));
	keeper->wants_sweep = true;
	return NULL;
}

int64_t housekeeper_run_size(const struct housekeeper *keeper, const struct run *run)
{
	if (run->size_bytes >= 0)
		return run->size_bytes;
	return run->status.has_data ? data_folder_run_size(keeper->data_folder, run->id) : 0;
}

static void remove_file(struct housekeeper *keeper, int64_t run_id)
{
	log_and_destroy(data_folder_remove_run(keeper->data_folder, run_id));
	profile_cache_forget(keeper->cache, run_id);
}

struct error *housekeeper_delete_run(struct housekeeper *keeper, int64_t run_id, bool *took_task)
{
	TRY(catalog_remove_run(keeper->catalog, run_id, took_task));
	remove_file(keeper, run_id);
	return NULL;
}

static struct error *remove_strays(struct housekeeper *keeper)
{
	AUTO_VECTOR struct id_list ids = {0};

	TRY(data_folder_list_runs(keeper->data_folder, &ids));
	TRY(catalog_keep_removed_run_ids(keeper->catalog, &ids));
	VECTOR_EACH(id, &ids)
		remove_file(keeper, *id);
	return NULL;
}

static struct error *sweep(struct housekeeper *keeper, int64_t unfinished_bytes, bool *has_more)
{
	AUTO_VECTOR struct id_list removed = {0};

	TRY(catalog_apply_retention(keeper->catalog, unfinished_bytes, REMOVED_AT_ONCE, &removed));
	VECTOR_EACH(id, &removed)
		remove_file(keeper, *id);
	*has_more = removed.count == REMOVED_AT_ONCE;
	keeper->next_sweep_ns = *has_more ? 0 : clock_monotonic_ns() + SWEEP_INTERVAL_S * NS_PER_S;
	return NULL;
}

static struct error *keep_house(void *context, bool *has_more)
{
	struct housekeeper *keeper = context;
	int64_t now_ns = clock_monotonic_ns();
	int64_t unfinished_bytes = 0;

	if (now_ns >= keeper->next_strays_ns) {
		keeper->next_strays_ns = now_ns + STRAY_INTERVAL_S * NS_PER_S;
		log_and_destroy(remove_strays(keeper));
	}
	TRY(housekeeper_measure(keeper, &unfinished_bytes));
	if (!atomic_exchange(&keeper->wants_sweep, false) && now_ns < keeper->next_sweep_ns)
		return NULL;
	return sweep(keeper, unfinished_bytes, has_more);
}

void housekeeper_sweep_soon(struct housekeeper *keeper)
{
	keeper->wants_sweep = true;
	ticker_wake(keeper->ticker);
}

struct error *housekeeper_create(struct catalog *catalog, struct profile_cache *cache,
				 const char *data_folder, struct housekeeper **out)
{
	AUTO_FREE struct housekeeper *keeper = NEW(struct housekeeper);

	keeper->catalog = catalog;
	keeper->cache = cache;
	keeper->data_folder = data_folder;
	TRY(ticker_create(keep_house, keeper, &keeper->ticker));
	*out = TAKE(keeper);
	return NULL;
}

void housekeeper_destroy(struct housekeeper *keeper)
{
	if (!keeper)
		return;
	ticker_destroy(keeper->ticker);
	free(keeper);
}
