#include "agent/process/owned_path.h"

#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <string.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include "agent/process/file_permission.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/path.h"
#include "core/base/text.h"

#define FOLDER_FLAGS (O_PATH | O_DIRECTORY | O_CLOEXEC)

enum {
	/* The kernel's own. */
	LINK_LIMIT = 40
};

struct walk {
	int root;
	int folder;
	char *text; /* holds `rest` */
	char *rest; /* the parts still to walk; NULL after the last */
	int link_count;
	uid_t actor;

	/* Those whose rights the kernel does not check for us. */
	VECTOR(struct file_owner) witnesses;
};

static void walk_deinit(struct walk *walk)
{
	fd_close(&walk->root);
	fd_close(&walk->folder);
	free(walk->text);
	VECTOR_EACH(witness, &walk->witnesses)
		file_owner_deinit(witness);
	vector_deinit(&walk->witnesses);
}
DEFINE_AUTO_DEINIT(walk)

static bool enter(struct walk *walk, int owned_folder)
{
	fd_close(&walk->folder);
	walk->folder = owned_folder;
	return owned_folder >= 0;
}

/* Puts `path` before the parts that are left. */
static void prepend(struct walk *walk, const char *path)
{
	text_replace(&walk->text,
		     walk->rest ? text_format("%s/%s", path, walk->rest) : text_copy(path));
	walk->rest = walk->text;
	if (path[0] == '/')
		enter(walk, fcntl(walk->root, F_DUPFD_CLOEXEC, 0));
}

static void walk_init(struct walk *walk, const struct file_owner *owner, const char *root,
		      const char *path)
{
	bool is_inside = root && text_starts_with(path, root) && path[strlen(root)] == '/';
	AUTO_FREE char *here = path[0] == '/' ? NULL : getcwd(NULL, 0);
	AUTO_FREE char *whole = path_join(here, is_inside ? path + strlen(root) : path);
	/* An id that cannot be set only reads the present one. */
	uid_t thread_uid = (uid_t)setfsuid((uid_t)-1);

	*walk = (struct walk){
		.root = open(is_inside ? root : "/", FOLDER_FLAGS),
		.folder = -1,
		.actor = owner ? owner->uid : thread_uid,
	};
	if (walk->actor != thread_uid)
		VECTOR_PUSH(&walk->witnesses, file_owner_copy(owner));
	prepend(walk, whole);
}

static bool all_may(const struct walk *walk, int fd, unsigned what)
{
	VECTOR_EACH(witness, &walk->witnesses) {
		if (!file_permits(fd, witness, what))
			return false;
	}
	return true;
}

/* People name a container's files by /proc/PID/root, whose text says only "/". */
static bool is_root_of_process(int link, const char *name)
{
	struct statfs mount;

	return text_equals(name, "root") && fstatfs(link, &mount) == 0 &&
	       mount.f_type == PROC_SUPER_MAGIC;
}

static bool follow(struct walk *walk, int link, uid_t maker, const char *name)
{
	char target[PATH_MAX + 1] = {0};

	if (++walk->link_count > LINK_LIMIT)
		return false;
	if (is_root_of_process(link, name))
		return !walk->witnesses.count &&
		       enter(walk, openat(walk->folder, name, FOLDER_FLAGS));
	if (readlinkat(link, "", target, PATH_MAX) <= 0)
		return false;
	if (maker != 0 && maker != walk->actor)
		VECTOR_PUSH(&walk->witnesses, file_owner_of_account(maker));
	prepend(walk, target);
	return true;
}

/* Passes a folder or a link. For anything else it returns false, with that in *status. */
static bool step(struct walk *walk, const char *name, struct stat *status)
{
	*status = (struct stat){0};
	if (!name[0] || (text_equals(name, "..") && file_is_same(walk->folder, walk->root)))
		return true;
	if (!all_may(walk, walk->folder, X_OK))
		return false;

	/* Only with O_DIRECTORY is an automatic mount made. */
	AUTO_FD int next = openat(walk->folder, name, FOLDER_FLAGS | O_NOFOLLOW);

	if (next >= 0)
		return enter(walk, fd_take(&next));
	next = openat(walk->folder, name, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	return fstat(next, status) == 0 && S_ISLNK(status->st_mode) &&
	       follow(walk, next, status->st_uid, name);
}

/* Returns the name that it could not pass, or NULL if the whole path is a folder. */
static const char *walk_to_end(struct walk *walk, struct stat *status)
{
	for (const char *name; (name = strsep(&walk->rest, "/"));) {
		if (!step(walk, name, status))
			return name;
	}
	return NULL;
}

static const char *only_folder;

void owned_path_confine(const char *folder)
{
	only_folder = folder;
}

bool owned_path_is_confined(void)
{
	return only_folder;
}

static bool is_out_of_bounds(const char *path)
{
	return only_folder && (!text_starts_with(path, only_folder) ||
			       path[strlen(only_folder)] != '/' || strstr(path, "/../"));
}

int owned_path_open(const struct file_owner *owner, const char *root, const char *path)
{
	if (is_out_of_bounds(path))
		return -1;

	AUTO(walk) struct walk walk;
	struct stat status;

	walk_init(&walk, owner, root, path);

	const char *name = walk_to_end(&walk, &status);

	/* Opening a device can have effects, so look first; then again, as the name may move. */
	if (!name || walk.rest || !S_ISREG(status.st_mode))
		return -1;

	AUTO_FD int fd = openat(walk.folder, name,
				O_RDONLY | O_NOFOLLOW | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fstat(fd, &status) != 0 || !S_ISREG(status.st_mode) || !all_may(&walk, fd, R_OK))
		return -1;
	return fd_take(&fd);
}

int owned_path_open_folder(const struct file_owner *owner, const char *root, const char *path)
{
	AUTO(walk) struct walk walk;
	struct stat status;

	walk_init(&walk, owner, root, path);
	return walk_to_end(&walk, &status) ? -1 : fd_take(&walk.folder);
}
