/* What a process is part of, as the path of its cgroup tells. Nothing here reads a file. */
#pragma once

#include <stdbool.h>

#include "core/base/scope.h"

/* Text that does not apply is NULL. Of nested containers and units, the outermost counts. */
struct membership {
	char *cgroup;
	char *container_id; /* 64 hex digits, or the name of an LXC or nspawn container */
	char *system_unit;
	char *user_unit;  /* within `system_unit`, which is then user@UID.service */
	long manager_uid; /* that UID, or -1 */
};

/* From the text of /proc/PID/cgroup, under cgroup v1, v2 or both. */
void membership_parse(const char *text, struct membership *out);
void membership_deinit(struct membership *membership);
DEFINE_AUTO_DEINIT(membership)

/* The unit that people would name, or NULL. */
static inline const char *membership_unit(const struct membership *membership)
{
	return membership->user_unit ? membership->user_unit : membership->system_unit;
}

/* Whether a container's id is a hash, and not its name. */
bool container_id_is_hash(const char *id);
