#include "agent/process/file_owner.h"

#include <string.h>
#include <sys/fsuid.h>
#include <sys/syscall.h>

#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum {
	STATUS_LIMIT_BYTES = 1 << 20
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

/* The real id comes first. */
static bool read_effective_id(const char *field, uint32_t *out)
{
	char *second = NULL;
	char *end = NULL;

	(void)strtoul(field, &second, 10);
	*out = (uint32_t)strtoul(second, &end, 10);
	return end != second;
}

bool file_owner_from_status(struct file_owner *owner, const char *status)
{
	const char *field = status_field(status, "Groups");
	AUTO_FREE char *groups = memory_copy(field, strcspn(field, "\n"));

	if (!read_effective_id(status_field(status, "Uid"), &owner->uid) ||
	    !read_effective_id(status_field(status, "Gid"), &owner->gid))
		return false;
	number_list_parse(groups, &owner->groups);
	return true;
}

struct file_owner *file_owner_of_process(uint32_t pid)
{
	AUTO_FREE char *path = text_format("/proc/%u/status", pid);
	AUTO(buffer) struct buffer status = {0};
	AUTO_FREE struct file_owner *owner = NEW(struct file_owner);

	error_destroy(file_read(path, STATUS_LIMIT_BYTES, &status));
	return file_owner_from_status(owner, buffer_text(&status)) ? TAKE(owner) : NULL;
}

void file_owner_destroy(struct file_owner *owner)
{
	if (owner)
		file_owner_deinit(owner);
	free(owner);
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

void file_owner_deinit(struct file_owner *owner)
{
	vector_deinit(&owner->groups);
}

static bool take_ids(const struct file_owner *owner)
{
	/* The C library's setgroups() would change every thread. */
	bool has_groups = syscall(SYS_setgroups, owner->groups.count, owner->groups.items) == 0;

	setfsgid(owner->gid);
	setfsuid(owner->uid);
	/* These report no failure, only the id that they found. */
	return has_groups && (gid_t)setfsgid(owner->gid) == owner->gid &&
	       (uid_t)setfsuid(owner->uid) == owner->uid;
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
		take_ids(&rights->own);
	} else if (is_another(owner)) {
		file_owner_deinit(&rights->own);
		rights->own = file_owner_of_this_process();
	}
	rights->is_switched = is_another(owner) && take_ids(owner);
	rights->owner = owner;
	return before;
}

bool file_rights_are_owners(const struct file_rights *rights)
{
	return rights->is_switched || !is_another(rights->owner);
}

void file_rights_deinit(struct file_rights *rights)
{
	file_owner_deinit(&rights->own);
}
