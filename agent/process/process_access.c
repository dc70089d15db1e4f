#include "agent/process/process_access.h"

#include <pwd.h>
#include <sys/stat.h>

#include "agent/process/process_snapshot.h"

void process_access_init(struct process_access *access, const json_t *json,
			 const struct account *own)
{
	const json_t *names = json_object_get(json, "accounts");

	*access = (struct process_access){.is_everything = json_get_bool(json, "everything")};
	access->user = json_get_text(json, "user");
	VECTOR_PUSH(&access->uids, own->uid);
	for (size_t i = 0; i < json_array_size(names); i++) {
		const char *name = json_string_value(json_array_get(names, i));
		const struct passwd *entry = name ? getpwnam(name) : NULL;

		if (entry)
			VECTOR_PUSH(&access->uids, entry->pw_uid);
	}
}

void process_access_deinit(struct process_access *access)
{
	vector_deinit(&access->uids);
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

	if (stat(folder, &owner) != 0 || stat(file, &inspector) != 0)
		return false;
	if (access->is_everything)
		return true;
	/*
	 * The files in the folder go to root once the owner may not inspect the process. That also
	 * holds for a service that has dropped its privilege, which is what a grant is for.
	 */
	if (owner.st_uid == access->uids.items[0] && inspector.st_uid != owner.st_uid)
		return has_open_thread(pid, owner.st_uid);
	return number_list_has(&access->uids, owner.st_uid);
}
