#include "agent/process/file_permission.h"

#include <endian.h>
#include <errno.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "core/base/text.h"

enum {
	USER_BITS_SHIFT = 6,
	GROUP_BITS_SHIFT = 3,
	/* A longer list does not fit, and then permits nothing. */
	ACCESS_ENTRY_LIMIT = 256
};

struct access_list {
	struct posix_acl_xattr_header header;
	struct posix_acl_xattr_entry entries[ACCESS_ENTRY_LIMIT];
};

static bool is_in_group(const struct file_owner *owner, gid_t group)
{
	return owner->gid == group || number_list_has(&owner->groups, group);
}

/* As acl(5) has it. The mode's group bits are the mask, and users come before groups. */
static bool list_permits(const struct access_list *list, size_t count, const struct stat *file,
			 const struct file_owner *owner, unsigned what)
{
	unsigned mask = file->st_mode >> GROUP_BITS_SHIFT;
	bool has_group = false;

	for (size_t i = 0; i < count; i++) {
		unsigned tag = le16toh(list->entries[i].e_tag);
		uint32_t id = tag == ACL_GROUP_OBJ ? file->st_gid : le32toh(list->entries[i].e_id);
		bool permits = le16toh(list->entries[i].e_perm) & mask & what;

		if (tag == ACL_USER && id == owner->uid)
			return permits;
		if ((tag != ACL_GROUP && tag != ACL_GROUP_OBJ) || !is_in_group(owner, id))
			continue;
		if (permits)
			return true;
		has_group = true;
	}
	return !has_group && (file->st_mode & what);
}

bool file_permits(int fd, const struct file_owner *owner, unsigned what)
{
	struct access_list list;
	struct stat file;

	if (!owner || owner->uid == 0)
		return true;
	if (fstat(fd, &file) != 0)
		return false;
	if (file.st_uid == owner->uid)
		return file.st_mode >> USER_BITS_SHIFT & what;

	/* fgetxattr() takes no O_PATH descriptor. */
	AUTO_FREE char *path = text_format("/proc/self/fd/%d", fd);
	ssize_t size = getxattr(path, "system.posix_acl_access", &list, sizeof(list));

	/* The kernel too passes over a list whose mask is empty. */
	if (size > (ssize_t)sizeof(list.header) && (file.st_mode & S_IRWXG))
		return list_permits(&list,
				    ((size_t)size - sizeof(list.header)) / sizeof(list.entries[0]),
				    &file, owner, what);
	if (size < 0 && errno != ENODATA && errno != ENOTSUP)
		return false;
	return file.st_mode >> (is_in_group(owner, file.st_gid) ? GROUP_BITS_SHIFT : 0) & what;
}
