/*
 * A file that a sampled process names, through its debug info or a perf map, is opened with the
 * rights of that process's owner. Otherwise it could have a root recorder read any file for it.
 */
#pragma once

#include <sys/types.h>

#include "core/base/number_list.h"

struct file_owner {
	uid_t uid;
	gid_t gid;
	struct number_list groups;
};

/* The text of /proc/ID/status, or NULL if that is gone. The caller frees it. */
char *process_read_status(uint32_t id);

/* The text of a /proc/PID/status from just after "`name`:" on, or "" if it has no such line. */
const char *status_field(const char *status, const char *name);

/* The effective ids in the text of a /proc/PID/status. Returns false if there are none. */
bool file_owner_from_status(struct file_owner *owner, const char *status);

/* Returns NULL if the process is gone. */
struct file_owner *file_owner_of_process(uint32_t pid);
void file_owner_destroy(struct file_owner *owner);

struct file_owner file_owner_of_this_process(void);
struct file_owner file_owner_copy(const struct file_owner *owner);
void file_owner_deinit(struct file_owner *owner);

/* Whose rights one thread has. All zeros is a thread with those of its process. */
struct file_rights {
	const struct file_owner *owner;
	bool is_switched;
	struct file_owner own;
};

/*
 * Has the calling thread open files as `owner`, which it borrows, or as itself for NULL. Returns
 * the owner before. Only root can: see file_rights_are_owners().
 */
const struct file_owner *file_rights_use(struct file_rights *rights,
					 const struct file_owner *owner);

/* False while the thread has rights that the owner in use may lack. */
bool file_rights_are_owners(const struct file_rights *rights);

void file_rights_deinit(struct file_rights *rights);
