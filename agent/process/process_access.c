#include "agent/process/process_access.h"

#include <pwd.h>
#include <string.h>
#include <sys/stat.h>

#include "agent/process/account_list.h"
#include "agent/process/file_owner.h"
#include "agent/process/process_snapshot.h"
#include "core/base/file.h"
#include "core/base/memory.h"

enum {
	/* The real, the effective and the saved one. */
	USER_ID_COUNT = 3
};

void process_access_init(struct process_access *access, const json_t *json,
			 const struct account *own)
{
	const json_t *names = json_object_get(json, "accounts");

	*access = (struct process_access){.is_admin = json_get_bool(json, "everything")};
	access->is_everything = access->is_admin;
	access->user = json_get_text(json, "user");
	VECTOR_PUSH(&access->uids, own->uid);
	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));
		const struct passwd *entry = name ? getpwnam(name) : NULL;

		if (entry)
			VECTOR_PUSH(&access->uids, entry->pw_uid);
	}
}

void process_access_fence(struct process_access *access, const struct text_list *accounts,
			  char *fence_remedy, char *system_remedy)
{
	access->is_everything = false;
	access->fence = accounts;
	access->fence_remedy = fence_remedy;
	access->system_remedy = system_remedy;
	access->is_inside_by_uid = NEW(struct map);
}

void process_access_deinit(struct process_access *access)
{
	vector_deinit(&access->uids);
	free(access->fence_remedy);
	free(access->system_remedy);
	if (access->is_inside_by_uid)
		map_deinit(access->is_inside_by_uid);
	free(access->is_inside_by_uid);
}

static bool is_inside_fence(const struct process_access *access, uid_t uid)
{
	if (geteuid() != 0)
		return uid == geteuid();
	/* Each look-up may go to a directory server. */
	if (map_get(access->is_inside_by_uid, uid) == NO_INDEX)
		map_put(access->is_inside_by_uid, uid, account_list_has_uid(access->fence, uid));
	return map_get(access->is_inside_by_uid, uid);
}

/* Every id counts, since a process can go back to any of them. */
bool process_access_fences_off(const struct process_access *access, pid_t pid, uid_t *uid)
{
	if (!access->fence)
		return false;

	AUTO_FREE char *status = process_read_status((uint32_t)pid);
	char *next = (char *)status_field(status, "Uid");

	/* A process that is gone has no ids, which reads as root's. */
	for (int i = 0; i < USER_ID_COUNT; i++) {
		*uid = (uid_t)strtoul(next, &next, 10);
		if (!is_inside_fence(access, *uid))
			return true;
	}
	return false;
}

/* A main thread that has exited has no memory left to inspect, so the newest thread is asked. */
static bool has_open_thread(pid_t pid, uid_t owner)
{
	AUTO_VECTOR struct number_list tids = {0};
	struct stat inspector;

	process_list_threads(pid, &tids);
	if (tids.count < 2)
		return false;

	AUTO_FREE char *file = text_format("/proc/%d/task/%u/maps", pid, VECTOR_LAST(&tids));

	return stat(file, &inspector) == 0 && inspector.st_uid == owner;
}

bool process_access_allows(const struct process_access *access, pid_t pid)
{
	AUTO_FREE char *folder = text_format("/proc/%d", pid);
	AUTO_FREE char *file = text_format("/proc/%d/maps", pid);
	struct stat owner;
	struct stat inspector;
	uid_t outsider = 0;

	if (stat(folder, &owner) != 0 || stat(file, &inspector) != 0 ||
	    process_access_fences_off(access, pid, &outsider))
		return false;
	if (access->is_everything || access->is_admin)
		return true;
	/*
	 * The files in the folder go to root once the owner may not inspect the process. That also
	 * holds for a service that has dropped its privilege, which is what a grant is for.
	 */
	if (owner.st_uid == access->uids.items[0] && inspector.st_uid != owner.st_uid)
		return has_open_thread(pid, owner.st_uid);
	return number_list_has(&access->uids, owner.st_uid);
}

bool process_access_hides_others(void)
{
	AUTO(buffer) struct buffer mounts = {0};
	AUTO(error) struct error *error = file_read("/proc/self/mounts", SIZE_MAX, &mounts);

	return error || strstr(buffer_text(&mounts), "hidepid=");
}
