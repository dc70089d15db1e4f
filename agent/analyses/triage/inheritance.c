#include "agent/analyses/triage/inheritance.h"

enum {
	/* Its parent may have been read just before it reaped, so a second look must tell. */
	LOOKS_TO_FIND_HEIR = 2
};

/* No process runs without page faults, so theirs show whose books a child's figures went to. */
static bool claim_faults(struct followed_process *heir, int64_t faults)
{
	int64_t *inherited = heir->inherited_faults;

	if (heir->looks_missed || inherited[0] + inherited[1] < faults)
		return false;
	inherited[1] -= faults;
	if (inherited[1] < 0) {
		inherited[0] += inherited[1];
		inherited[1] = 0;
	}
	return true;
}

/* Its parent, or whoever has reaped that too, or has taken it in as an orphan. */
static struct followed_process *find_heir(const struct target_watch *watch,
					  const struct followed_process *process)
{
	struct followed_process *heir = target_watch_find(watch, process->stat.parent);

	if (heir && heir->stat.ignores_children && heir->role != ROLE_REAPER)
		return NULL;
	/* Ids are reused, so a chain of parents could be a ring. */
	for (size_t steps = 0; heir && steps < watch->processes.count; steps++) {
		if (claim_faults(heir, process->usage.of[USAGE_MINOR_FAULTS]))
			return heir;
		heir = target_watch_find(watch, heir->stat.parent);
	}
	return NULL;
}

/* Takes a process that is gone out of the total if its heir has it now. False if that is open. */
static bool settle_estate(struct target_watch *watch, struct followed_process *process)
{
	const struct followed_process *heir =
		process->role == ROLE_IGNORED ? NULL : find_heir(watch, process);
	bool is_member = process->role == ROLE_MEMBER;

	if (!heir && process->looks_missed < LOOKS_TO_FIND_HEIR)
		return false;
	if (!heir || heir->role == ROLE_BYSTANDER) {
		watch->has_lost_ends |= is_member;
		return true;
	}
	if (heir->is_io_closed) {
		watch->has_lost_io = true;
		for (int item = USAGE_FIRST_IO; item < USAGE_COUNT; item++)
			process->usage.of[item] = 0;
	}
	watch->has_reaped_bystander |= !is_member && process->stat.state != 'Z';
	usage_add(&watch->total, &process->usage, -1);
	return true;
}

static void remove_settled(struct target_watch *watch, const struct map *settled)
{
	size_t kept = 0;

	VECTOR_EACH(process, &watch->processes) {
		pid_t *parent = &(*process)->stat.parent;

		for (size_t steps = 0;
		     steps < settled->count && map_get(settled, (uint64_t)*parent) != NO_INDEX;
		     steps++)
			*parent = (pid_t)map_get(settled, (uint64_t)*parent);
	}
	VECTOR_EACH(process, &watch->processes) {
		uint64_t pid = (uint64_t)(*process)->stat.pid;

		if (map_get(settled, pid) != NO_INDEX) {
			map_remove(&watch->by_pid, pid);
			followed_process_destroy(*process, &watch->files);
			continue;
		}
		map_put(&watch->by_pid, pid, (uint32_t)kept);
		watch->processes.items[kept++] = *process;
	}
	watch->processes.count = kept;
}

void inheritance_settle(struct target_watch *watch)
{
	AUTO(map) struct map settled = {0}; /* with their parents */

	VECTOR_EACH(slot, &watch->processes) {
		struct followed_process *process = *slot;

		if (process->looks_missed && settle_estate(watch, process))
			map_put(&settled, (uint64_t)process->stat.pid,
				(uint32_t)process->stat.parent);
	}
	if (settled.count)
		remove_settled(watch, &settled);
}
