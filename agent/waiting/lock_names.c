#include "agent/waiting/lock_names.h"

#include <inttypes.h>

/* It has no padding. */
struct lock_key {
	uint64_t address; /* or the index of its title */
	uint32_t pid;
	uint32_t execution;
};

static bool claim(struct lock_names *names, const char *name, uint32_t execution, uint32_t pid)
{
	uint64_t key = map_pair_key(string_pool_intern(&names->taken, name), execution);

	if (map_get(&names->pid_by_claim, key) != NO_INDEX)
		return false;
	map_put(&names->pid_by_claim, key, pid);
	return true;
}

/* The first lock of an execution to want a name gets it plain. */
static char *distinct_name(struct lock_names *names, const struct lock_key *lock, const char *name)
{
	if (claim(names, name, lock->execution, lock->pid))
		return text_copy(name);

	uint64_t key = map_pair_key(string_pool_intern(&names->taken, name), lock->execution);
	AUTO_FREE char *with_pid = text_format("%s (pid %u)", name, lock->pid);

	if (map_get(&names->pid_by_claim, key) != lock->pid &&
	    claim(names, with_pid, lock->execution, lock->pid))
		return TAKE(with_pid);
	return text_format("%s (pid %u, 0x%" PRIx64 ")", name, lock->pid, lock->address);
}

bool type_is_lock(const char *name)
{
	static const char *const types[] = {
		"pthread_mutex_t", "pthread_rwlock_t",	 "sem_t",	"mtx_t",
		"mutex",	   "recursive_mutex",	 "timed_mutex", "recursive_timed_mutex",
		"shared_mutex",	   "shared_timed_mutex", "once_flag",
	};

	return text_index(name, types, ARRAY_LENGTH(types)) >= 0 ||
	       text_starts_with(name, "Mutex<") || text_starts_with(name, "RwLock<") ||
	       text_starts_with(name, "atomic<");
}

static char *plain_name(const struct lock_names *names, const struct clue *clue, uint32_t offset)
{
	if (clue->region == REGION_STATIC)
		return names->statics.name(names->statics.context, clue->module,
					   clue->elf_addr - offset, type_is_lock);
	return text_format("%s 0x%" PRIx64, clue->region == REGION_STACK ? "stack" : "heap",
			   clue->futex_addr - offset);
}

const char *lock_names_of_futex(struct lock_names *names, const struct clue *clue, uint32_t offset)
{
	const struct lock_key lock = {clue->futex_addr - offset, clue->pid, clue->execution};

	if (!clue->futex_addr)
		return OTHER_LOCKS_NAME;

	uint32_t index = string_pool_intern_bytes(&names->locks, &lock, sizeof(lock));

	if (index == names->names.count) {
		AUTO_FREE char *name = plain_name(names, clue, offset);

		text_list_adopt(&names->names, distinct_name(names, &lock, name));
	}
	return names->names.items[index];
}

const char *lock_names_of_title(struct lock_names *names, const struct clue *clue,
				const char *title)
{
	const struct lock_key lock = {string_pool_intern(&names->taken, title), clue->pid,
				      clue->execution};
	uint32_t index = string_pool_intern_bytes(&names->locks, &lock, sizeof(lock));

	if (index == names->names.count)
		text_list_adopt(&names->names, distinct_name(names, &lock, title));
	return names->names.items[index];
}

void lock_names_deinit(struct lock_names *names)
{
	string_pool_deinit(&names->locks);
	text_list_deinit(&names->names);
	string_pool_deinit(&names->taken);
	map_deinit(&names->pid_by_claim);
}
