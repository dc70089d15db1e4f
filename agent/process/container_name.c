#include "agent/process/container_name.h"

#include <glob.h>
#include <pwd.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/file.h"
#include "core/base/json.h"
#include "core/base/path.h"

#define FILE_LIMIT_BYTES (16U << 20)
#define ANY_OWNER (-1L)

/* A file in a user's home must be theirs: a link there could lead to one that they cannot read. */
static json_t *load_json(const char *path, long owner)
{
	AUTO_FD int fd = file_open_regular(path);
	AUTO(buffer) struct buffer text = {0};
	struct stat status;

	if (fd < 0 || fstat(fd, &status) != 0 || (owner != ANY_OWNER && status.st_uid != owner))
		return NULL;

	AUTO(error) struct error *error = file_read_fd(fd, path, FILE_LIMIT_BYTES, &text);

	return error ? NULL : json_loads(buffer_text(&text), JSON_DECODE_INT_AS_REAL, NULL);
}

static char *find_path(const char *pattern)
{
	glob_t found = {0};
	char *path = glob(pattern, 0, NULL, &found) == 0 ? text_copy(found.gl_pathv[0]) : NULL;

	globfree(&found);
	return path;
}

/* The kubelet links each container's log as POD_NAMESPACE_CONTAINER-ID.log, whatever runs it. */
static char *from_kubelet(const char *root, const char *id)
{
	AUTO_FREE char *pattern = text_format("%s/var/log/containers/*_*_*-%s.log", root, id);
	AUTO_FREE char *path = find_path(pattern);

	if (!path)
		return NULL;

	const char *pod = path_base(path);
	const char *container = strrchr(pod, '_') + 1;

	return text_format("%.*s/%.*s", (int)strcspn(pod, "_"), pod,
			   (int)(strrchr(container, '-') - container), container);
}

static char *from_docker_folder(const char *root, const char *folder, const char *id, long owner)
{
	AUTO_FREE char *path = text_format("%s%s/containers/%s/config.v2.json", root, folder, id);
	AUTO_JSON json_t *config = load_json(path, owner);
	const char *name = json_get_text(config, "Name");

	return name ? text_copy(name + (name[0] == '/')) : NULL;
}

static char *from_docker(const char *root, const char *id)
{
	AUTO_FREE char *path = text_format("%s/etc/docker/daemon.json", root);
	AUTO_JSON json_t *settings = load_json(path, ANY_OWNER);
	const char *folders[] = {json_get_text(settings, "data-root"), "/var/lib/docker",
				 "/var/snap/docker/common/var-lib-docker"};
	char *name = NULL;

	for (size_t i = 0; !name && i < ARRAY_LENGTH(folders); i++)
		name = folders[i] ? from_docker_folder(root, folders[i], id, ANY_OWNER) : NULL;
	return name;
}

/* The store of Podman and CRI-O. */
static char *from_storage(const char *root, const char *folder, const char *id, long owner)
{
	static const char *const drivers[] = {"overlay", "vfs", "btrfs", "zfs"};

	for (size_t i = 0; i < ARRAY_LENGTH(drivers); i++) {
		AUTO_FREE char *path =
			text_format("%s%s/containers/storage/%s-containers/containers.json", root,
				    folder, drivers[i]);
		AUTO_JSON json_t *containers = load_json(path, owner);
		size_t index;
		json_t *container;

		json_array_foreach(containers, index, container) {
			const json_t *names = json_object_get(container, "names");

			if (text_equals(json_get_text(container, "id"), id))
				return text_copy(json_string_value(json_array_get(names, 0)));
		}
	}
	return NULL;
}

static char *from_containerd(const char *root, const char *id)
{
	AUTO_FREE char *pattern = text_format(
		"%s/run/containerd/io.containerd.runtime.v2.task/*/%s/config.json", root, id);
	AUTO_FREE char *path = find_path(pattern);
	AUTO_JSON json_t *config = path ? load_json(path, ANY_OWNER) : NULL;
	const json_t *notes = json_object_get(config, "annotations");
	const char *pod = json_get_text(notes, "io.kubernetes.cri.sandbox-name");
	const char *container = json_get_text(notes, "io.kubernetes.cri.container-name");

	if (pod && container)
		return text_format("%s/%s", pod, container);
	return text_copy(json_get_text(notes, "nerdctl/name"));
}

static char *from_rootless(const char *root, const char *id, long owner)
{
	const struct passwd *entry = owner >= 0 ? getpwuid((uid_t)owner) : NULL;

	if (!entry)
		return NULL;

	AUTO_FREE char *data = text_format("%s/.local/share", entry->pw_dir);
	AUTO_FREE char *docker = text_format("%s/docker", data);
	char *name = from_storage(root, data, id, owner);

	return name ? name : from_docker_folder(root, docker, id, owner);
}

char *container_name_find(const char *root, const struct membership *membership)
{
	const char *id = membership->container_id;

	if (!id || !container_id_is_hash(id))
		return text_copy(id);

	char *name = from_kubelet(root, id);

	if (!name)
		name = from_docker(root, id);
	if (!name)
		name = from_containerd(root, id);
	if (!name)
		name = from_storage(root, "/var/lib", id, ANY_OWNER);
	return name ? name : from_rootless(root, id, membership->manager_uid);
}
