#include "agent/recorder/owner_table.h"

#include <sys/stat.h>

#include "agent/process/mapped_file.h"
#include "agent/process/process_snapshot.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

/* Consumes `owner`. A machine has few. */
static uint32_t intern(struct owner_table *table, struct file_owner owner)
{
	for (uint32_t i = 0; i < table->owners.count; i++) {
		if (file_owner_equals(table->owners.items[i], &owner)) {
			file_owner_deinit(&owner);
			return i;
		}
	}
	return (uint32_t)VECTOR_PUSH(&table->owners, memory_copy(&owner, sizeof(owner)));
}

static const struct file_owner *owner_in_status(struct owner_table *table, const char *status)
{
	struct file_owner owner = {0};

	if (!file_owner_from_status(&owner, status))
		return NULL;

	uint32_t index = intern(table, owner);

	return table->owners.items[index];
}

static const struct file_owner *owner_of_account(struct owner_table *table, uid_t uid)
{
	if (map_get(&table->by_account, uid) == NO_INDEX)
		map_put(&table->by_account, uid, intern(table, file_owner_of_account(uid)));
	return table->owners.items[map_get(&table->by_account, uid)];
}

/*
 * An exec drops the mappings before it changes the ids. So ids that were read while the mapping
 * was still there are not those of a later program, nor of a later process of that number.
 */
static bool ask_thread(struct owner_table *table, struct known_owner *known, uint32_t tid,
		       const struct mapping_record *mapping)
{
	int64_t asked_ns = clock_monotonic_ns();
	AUTO_FREE char *status = process_read_status(tid);
	const struct file_owner *owner = owner_in_status(table, status);

	if (!owner)
		return false;
	/* Only root can have been someone else in between, and then have got its own ids back. */
	if (owner != known->owner || owner->uid == 0) {
		AUTO_FD int maps = mapped_file_open_maps(table->opener, tid);

		if (!process_maps_have(maps, mapping))
			return false;
	}
	*known = (struct known_owner){owner, asked_ns};
	return true;
}

static bool learn(struct owner_table *table, struct known_owner *known,
		  const struct perf_record *record)
{
	const struct mapping_record *mapping = &record->mapping;

	if (record->time_ns < known->holds_before_ns)
		return true;
	if (mapping->process_status) {
		*known = (struct known_owner){owner_in_status(table, mapping->process_status),
					      record->time_ns + 1};
		return known->owner;
	}
	return ask_thread(table, known, record->tid, mapping) ||
	       (record->tid != record->pid && ask_thread(table, known, record->pid, mapping));
}

static struct mapper mapper_of(uint32_t pid, const struct file_owner *owner)
{
	return (struct mapper){pid, owner->uid == 0 || owner->uid == geteuid() ? NULL : owner};
}

/* `earlier` is the last owner that is known of the process or its ancestors, or NULL. */
static struct mapper presume(struct owner_table *table, const struct file_owner *earlier,
			     const struct perf_record *record)
{
	bool was_ordinary = earlier && earlier->uid != 0;
	struct stat file;

	/* Events that follow a process end if it gains rights. Those of a CPU do not. */
	if (was_ordinary && table->target != TARGET_SYSTEM)
		return mapper_of(record->pid, earlier);
	if (stat(record->mapping.path, &file) != 0 ||
	    !(was_ordinary ? file.st_uid == earlier->uid : table->target == TARGET_LAUNCH))
		return mapper_of(record->pid, owner_of_account(table, STRANGER_ID));

	struct mapper mapper = mapper_of(
		record->pid, was_ordinary ? earlier : owner_of_account(table, file.st_uid));

	mapper.is_by_author = true;
	mapper.author = file.st_uid;
	return mapper;
}

/* Root's own file in root's own launch is root's whether or not that is proven, which is slow. */
static bool is_plainly_roots(const struct known_owner *known, const struct perf_record *record)
{
	AUTO_FREE char *folder = text_format("/proc/%u", record->pid);
	struct stat status;

	return (!known->owner || known->owner->uid == 0) &&
	       (stat(folder, &status) != 0 || status.st_uid == 0) &&
	       stat(record->mapping.path, &status) == 0 && status.st_uid == 0;
}

struct mapper owner_table_find(struct owner_table *table, struct known_owner *known,
			       const struct perf_record *record)
{
	if (table->target == TARGET_LAUNCH && geteuid() != 0)
		return (struct mapper){record->pid};
	if (table->target == TARGET_LAUNCH && is_plainly_roots(known, record))
		return (struct mapper){record->pid, .is_by_author = true};
	if (learn(table, known, record))
		return mapper_of(record->pid, known->owner);
	return presume(table, known->owner, record);
}

void owner_table_deinit(struct owner_table *table)
{
	VECTOR_EACH(owner, &table->owners) {
		file_owner_deinit(*owner);
		free(*owner);
	}
	vector_deinit(&table->owners);
	map_deinit(&table->by_account);
}
