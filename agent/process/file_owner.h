/*
 * A file that a sampled process names, through its debug info or a perf map, is opened with the
 * rights of that process's owner. Otherwise it could have a root recorder read any file for it.
 */
#pragma once

#include <sys/types.h>

#include "core/base/number_list.h"

/* The user and group id of someone who owns nothing, and so may read only what everyone may. */
#define STRANGER_ID (UINT32_MAX - 1)

struct file_owner {
	uid_t uid;
	gid_t gid;
	struct number_list groups;
};

/* The text of /proc/ID/status, or NULL if that is gone. The caller frees it. */
char *process_read_status(uint32_t id);

/* The text of a /proc/PID/status from just after "`name`:" on, or "" if it has no such line. */
const char *status_field(const char *status, const char *name);

/*
 * The owner in the text of a /proc/PID/status: whoever started the process, also if it is a setuid
 * one, or the account that root has it act as. Returns false if the text has no ids.
 */
bool file_owner_from_status(struct file_owner *owner, const char *status);

/* With the groups that a login would give. An id without an account has none. */
struct file_owner file_owner_of_account(uid_t uid);

struct file_owner file_owner_of_this_process(void);
struct file_owner file_owner_copy(const struct file_owner *owner);
bool file_owner_equals(const struct file_owner *left, const struct file_owner *right);
void file_owner_deinit(struct file_owner *owner);
DEFINE_AUTO_DEINIT(file_owner)

/* Whose rights one thread has. All zeros is a thread with those of its process. */
struct file_rights {
	const struct file_owner *owner;
	struct file_owner own;
};

/*
 * Has the calling thread open files as `owner`, which it borrows, or as itself for NULL. Returns
 * the owner before. Only root can, so open what the owner names with owned_path.h all the same.
 */
const struct file_owner *file_rights_use(struct file_rights *rights,
					 const struct file_owner *owner);

void file_rights_deinit(struct file_rights *rights);
