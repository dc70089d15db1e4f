#include "agent/process/file_owner.h"

#include <linux/capability.h>
#include <pwd.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>

#include "agent/process/account.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum {
	ACCOUNT_ENTRY_BYTES = 16 * 1024
};

char *process_read_status(uint32_t id)
{
	AUTO_FREE char *path = text_format("/proc/%u/status", id);

	return file_read_setting(path);
}

const char *status_field(const char *status, const char *name)
{
	AUTO_FREE char *label = text_format("\n%s:", name);
	const char *found = status ? strstr(status, label) : NULL;

	return found ? found + strlen(label) : "";
}

/* The real id comes first, and then the effective one. */
static bool read_id(const char *field, bool takes_effective, uint32_t *out)
{
	char *end = NULL;

	*out = (uint32_t)strtoul(field, &end, 10);
	if (takes_effective)
		*out = (uint32_t)strtoul(end, NULL, 10);
	return end != field;
}

bool file_owner_from_status(struct file_owner *owner, const char *status)
{
	const char *field = status_field(status, "Groups");
	AUTO_FREE char *groups = memory_copy(field, strcspn(field, "\n"));
	uint32_t real_uid = 0;

	if (!read_id(status_field(status, "Uid"), false, &real_uid) ||
	    !read_id(status_field(status, "Uid"), real_uid == 0, &owner->uid) ||
	    !read_id(status_field(status, "Gid"), real_uid == 0, &owner->gid))
		return false;
	number_list_parse(groups, &owner->groups);
	return true;
}

struct file_owner file_owner_of_account(uid_t uid)
{
	struct file_owner owner = {.uid = uid, .gid = STRANGER_ID};
	AUTO_FREE char *room = NEW_ARRAY(char, ACCOUNT_ENTRY_BYTES);
	struct passwd *found = NULL;
	struct passwd entry;

	if (uid != STRANGER_ID && getpwuid_r(uid, &entry, room, ACCOUNT_ENTRY_BYTES, &found) == 0 &&
	    found) {
		owner.gid = entry.pw_gid;
		account_read_groups(entry.pw_name, entry.pw_gid, &owner.groups);
	}
	return owner;
}

struct file_owner file_owner_of_this_process(void)
{
	struct file_owner owner = {.uid = geteuid(), .gid = getegid()};
	int count = getgroups(0, NULL);

	if (count > 0) {
		VECTOR_RESIZE(&owner.groups, (size_t)count);
		if (getgroups(count, owner.groups.items) != count)
			owner.groups.count = 0;
	}
	return owner;
}

struct file_owner file_owner_copy(const struct file_owner *owner)
{
	struct file_owner copy = {.uid = owner->uid, .gid = owner->gid};

	VECTOR_EACH(group, &owner->groups)
		VECTOR_PUSH(&copy.groups, *group);
	return copy;
}

bool file_owner_equals(const struct file_owner *left, const struct file_owner *right)
{
	size_t count = left->groups.count;

	return left->uid == right->uid && left->gid == right->gid && count == right->groups.count &&
	       (!count || memcmp(left->groups.items, right->groups.items,
				 count * sizeof(*left->groups.items)) == 0);
}

void file_owner_deinit(struct file_owner *owner)
{
	vector_deinit(&owner->groups);
}

/* setfsuid() leaves this capability, which opens every process's /proc/PID/root, cwd and fd. */
static bool set_right_to_inspect(bool is_wanted)
{
	struct __user_cap_header_struct header = {_LINUX_CAPABILITY_VERSION_3};
	struct __user_cap_data_struct sets[_LINUX_CAPABILITY_U32S_3] = {0};
	struct __user_cap_data_struct *set = &sets[CAP_TO_INDEX(CAP_SYS_PTRACE)];

	if (syscall(SYS_capget, &header, sets) != 0)
		return false;
	set->effective &= ~CAP_TO_MASK(CAP_SYS_PTRACE);
	if (is_wanted)
		set->effective |= set->permitted & CAP_TO_MASK(CAP_SYS_PTRACE);
	return syscall(SYS_capset, &header, sets) == 0;
}

/* The user id comes last, since by that owned_path.h tells whether all of this has worked. */
static void take_ids(const struct file_owner *owner)
{
	/* The C library's setgroups() would change every thread. */
	if (!set_right_to_inspect(false) ||
	    syscall(SYS_setgroups, owner->groups.count, owner->groups.items) != 0)
		return;
	setfsgid(owner->gid);
	/* It reports no failure, only the id that it found. */
	if ((gid_t)setfsgid(owner->gid) == owner->gid)
		setfsuid(owner->uid);
}

static void take_own_ids(const struct file_owner *own)
{
	setfsuid(own->uid);
	setfsgid(own->gid);
	syscall(SYS_setgroups, own->groups.count, own->groups.items);
	set_right_to_inspect(true);
}

static bool is_another(const struct file_owner *owner)
{
	return owner && owner->uid != geteuid();
}

const struct file_owner *file_rights_use(struct file_rights *rights, const struct file_owner *owner)
{
	const struct file_owner *before = rights->owner;

	if (owner == before || geteuid() != 0) {
		rights->owner = owner;
		return before;
	}
	if (is_another(before)) {
		take_own_ids(&rights->own);
	} else if (is_another(owner)) {
		file_owner_deinit(&rights->own);
		rights->own = file_owner_of_this_process();
	}
	if (is_another(owner))
		take_ids(owner);
	rights->owner = owner;
	return before;
}

void file_rights_deinit(struct file_rights *rights)
{
	file_owner_deinit(&rights->own);
}
