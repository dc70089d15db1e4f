#include "tasks/profile_cache.h"

#include "core/base/lock.h"
#include "core/base/memory.h"
#include "store/data_folder.h"
#include "store/run_file.h"

struct cache_entry {
	int64_t run_id;
	uint64_t serial;
	struct profile *profile; /* both are NULL while it loads */
	json_t *error;
	size_t size_bytes;
	size_t reader_count;
	bool is_stale; /* new readers pass it by, and the last reader frees it */
	struct cache_entry *next;
};

struct profile_cache {
	char *data_folder;
	size_t budget_bytes;
	uint64_t run_limit_bytes;

	pthread_mutex_t lock; /* guards the list and its entries */
	pthread_cond_t loaded;
	uint64_t load_count;
	struct cache_entry *entries; /* the most recently used first */
};

struct profile_cache *profile_cache_create(const char *data_folder, size_t budget_bytes)
{
	struct profile_cache *cache = NEW(struct profile_cache);

	cache->data_folder = text_copy(data_folder);
	cache->budget_bytes = budget_bytes;
	pthread_mutex_init(&cache->lock, NULL);
	pthread_cond_init(&cache->loaded, NULL);
	return cache;
}

void profile_cache_set_run_limit(struct profile_cache *cache, uint64_t limit_bytes)
{
	cache->run_limit_bytes = limit_bytes;
}

uint64_t profile_cache_run_limit(const struct profile_cache *cache)
{
	return cache->run_limit_bytes;
}

static void remove_entry(struct cache_entry **place)
{
	struct cache_entry *entry = *place;

	*place = entry->next;
	profile_destroy(entry->profile);
	json_decref(entry->error);
	free(entry);
}

void profile_cache_destroy(struct profile_cache *cache)
{
	if (!cache)
		return;
	while (cache->entries)
		remove_entry(&cache->entries);
	pthread_cond_destroy(&cache->loaded);
	pthread_mutex_destroy(&cache->lock);
	free(cache->data_folder);
	free(cache);
}

/* With the lock held. */
static void trim(struct profile_cache *cache)
{
	size_t kept_bytes = 0;

	for (struct cache_entry **place = &cache->entries; *place;) {
		struct cache_entry *entry = *place;
		bool fits = kept_bytes + entry->size_bytes <= cache->budget_bytes;

		if (entry->reader_count == 0 && (entry->is_stale || !fits)) {
			remove_entry(place);
			continue;
		}
		kept_bytes += entry->size_bytes;
		place = &entry->next;
	}
}

/* With the lock held. Unlinks a run's entry and returns it, or NULL. */
static struct cache_entry *take_entry(struct profile_cache *cache, int64_t run_id)
{
	for (struct cache_entry **place = &cache->entries; *place; place = &(*place)->next) {
		struct cache_entry *entry = *place;

		if (entry->run_id == run_id && !entry->is_stale) {
			*place = entry->next;
			return entry;
		}
	}
	return NULL;
}

/* With the lock held, which it lets go of while it reads the file. */
static void load_entry(struct profile_cache *cache, struct cache_entry *entry)
{
	AUTO_FREE char *path = data_folder_run_path(cache->data_folder, entry->run_id);
	struct profile *profile = NULL;

	entry->serial = ++cache->load_count;
	pthread_mutex_unlock(&cache->lock);

	AUTO(error) struct error *error =
		run_file_load_within(path, cache->run_limit_bytes, &profile);
	size_t size_bytes = error ? 0 : profile_size_bytes(profile);

	pthread_mutex_lock(&cache->lock);
	entry->profile = profile;
	entry->size_bytes = size_bytes;
	if (error) {
		entry->error = error_to_json(error);
		entry->is_stale = true;
	}
	pthread_cond_broadcast(&cache->loaded);
	trim(cache);
}

struct error *profile_cache_acquire(struct profile_cache *cache, int64_t run_id,
				    struct profile_lease *out)
{
	LOCK_SCOPE(&cache->lock);
	struct cache_entry *cached = take_entry(cache, run_id);
	struct cache_entry *entry = cached ? cached : NEW(struct cache_entry);

	entry->run_id = run_id;
	entry->reader_count++;
	entry->next = cache->entries;
	cache->entries = entry;
	if (!cached)
		load_entry(cache, entry);
	while (!entry->profile && !entry->error)
		pthread_cond_wait(&cache->loaded, &cache->lock);
	if (entry->profile) {
		*out = (struct profile_lease){entry->profile, entry->serial, cache, entry};
		return NULL;
	}

	struct error *error = error_from_json(entry->error);

	entry->reader_count--;
	trim(cache);
	return error;
}

void profile_lease_deinit(struct profile_lease *lease)
{
	if (!lease->entry)
		return;

	LOCK_SCOPE(&lease->cache->lock);

	lease->entry->reader_count--;
	trim(lease->cache);
	*lease = (struct profile_lease){0};
}

void profile_cache_pin(struct profile_cache *cache, int64_t run_id, struct profile *profile)
{
	LOCK_SCOPE(&cache->lock);
	struct cache_entry *entry = NEW(struct cache_entry);

	*entry = (struct cache_entry){.run_id = run_id,
				      .serial = ++cache->load_count,
				      .profile = profile,
				      .reader_count = 1,
				      .next = cache->entries};
	cache->entries = entry;
}

void profile_cache_forget(struct profile_cache *cache, int64_t run_id)
{
	LOCK_SCOPE(&cache->lock);

	for (struct cache_entry *entry = cache->entries; entry; entry = entry->next) {
		if (entry->run_id == run_id)
			entry->is_stale = true;
	}
	trim(cache);
}
