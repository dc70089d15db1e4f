#include "agent/recorder/binary_set.h"

#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <time.h>

#include "agent/binary/vdso.h"
#include "agent/process/file_permission.h"
#include "agent/process/mapped_file.h"
#include "agent/process/owned_path.h"
#include "agent/process/process_snapshot.h"
#include "core/base/file.h"
#include "core/base/memory.h"

struct known_binary {
	struct binary *binary;
	struct timespec modified; /* to notice a file that is rewritten in place */
};

struct binary_set {
	const struct debug_search *search;
	struct owner_table owners;
	int opener;
	time_t created_at;
	VECTOR(struct binary *) binaries;
	struct string_pool keys;
	VECTOR(struct known_binary) by_key;
	VECTOR(int) root_fds;
	struct string_pool root_keys;
};

struct binary_set *binary_set_create(enum target_kind target, const struct debug_search *search,
				     int opener)
{
	struct binary_set *set = NEW(struct binary_set);

	*set = (struct binary_set){
		.search = search,
		.owners = {target, opener},
		.opener = opener,
		.created_at = time(NULL),
	};
	return set;
}

static void binary_destroy(struct binary *binary)
{
	frame_info_destroy(binary->frame_info);
	elf_file_destroy(binary->file);
	map_deinit(&binary->locations);
	free(binary->path);
	free(binary->build_id);
	free(binary->root);
	free(binary);
}

void binary_set_destroy(struct binary_set *set)
{
	if (!set)
		return;
	VECTOR_EACH(binary, &set->binaries)
		binary_destroy(*binary);
	VECTOR_EACH(fd, &set->root_fds)
		fd_close(fd);
	vector_deinit(&set->binaries);
	string_pool_deinit(&set->keys);
	vector_deinit(&set->by_key);
	vector_deinit(&set->root_fds);
	string_pool_deinit(&set->root_keys);
	owner_table_deinit(&set->owners);
	free(set);
}

/* The pointer is valid until the next call. */
static struct known_binary *lookup(struct binary_set *set, const char *key)
{
	uint32_t index = string_pool_intern(&set->keys, key);

	if (index == set->by_key.count)
		VECTOR_PUSH(&set->by_key, (struct known_binary){0});
	return &set->by_key.items[index];
}

static struct binary *add_binary(struct binary_set *set, enum module_kind kind, const char *path)
{
	struct binary *binary = NEW(struct binary);

	*binary = (struct binary){.kind = kind, .path = text_copy(path), .module = NO_INDEX};
	VECTOR_PUSH(&set->binaries, binary);
	return binary;
}

static void give_file(const struct binary_set *set, struct binary *binary, struct elf_file *file)
{
	if (!file)
		return;
	binary->file = file;
	text_replace(&binary->build_id, text_copy(file->build_id));
	binary->frame_info = frame_info_create(
		file, (struct binary_place){binary->path, binary->root, binary->owner},
		set->search);
}

struct binary *binary_set_named(struct binary_set *set, enum module_kind kind, const char *name)
{
	struct known_binary *known = lookup(set, name);

	if (!known->binary)
		known->binary = add_binary(set, kind, name);
	return known->binary;
}

/* Every 64-bit process has the same vDSO as this one. Others map theirs below 4 GB. */
static struct binary *open_vdso(struct binary_set *set, const struct mapping_record *mapping)
{
	bool is_ours = mapping->start > UINT32_MAX;
	struct binary *binary = binary_set_named(set, MODULE_VDSO, is_ours ? "[vdso]" : "[vdso32]");

	if (is_ours && !binary->file)
		give_file(set, binary, vdso_open_own());
	return binary;
}

/* A lasting path to the root of a process in another mount namespace, or NULL. */
static char *foreign_root(struct binary_set *set, const struct mapper *mapper)
{
	AUTO_FREE char *namespace_path = text_format("/proc/%u/ns/mnt", mapper->pid);
	AUTO_FREE char *root_path = text_format("/proc/%u/root", mapper->pid);
	struct stat theirs;
	struct stat ours;
	struct stat root;

	if (stat(namespace_path, &theirs) != 0 || stat("/proc/self/ns/mnt", &ours) != 0 ||
	    theirs.st_ino == ours.st_ino)
		return NULL;

	AUTO_FD int fd = open(root_path, O_PATH | O_CLOEXEC);

	if (fstat(fd, &root) != 0)
		return NULL;

	/* The number of a namespace that has ended goes to the next one that anybody makes. */
	const uint64_t key[] = {theirs.st_ino, root.st_dev, root.st_ino, (uintptr_t)mapper->owner};
	uint32_t index = string_pool_intern_bytes(&set->root_keys, key, sizeof(key));

	if (index == set->root_fds.count)
		VECTOR_PUSH(&set->root_fds, fd_take(&fd));
	return text_format("/proc/self/fd/%d", set->root_fds.items[index]);
}

/* A file that a process has mapped, and that is being looked for. */
struct wanted_file {
	const struct mapper *mapper;
	const struct mapping_record *mapping;
	const char *build_id; /* or NULL */
};

/* Consumes `candidate`, and returns its ELF file if that is the mapped one. */
static struct elf_file *keep_if_same(int candidate, const struct wanted_file *wanted,
				     time_t trusted_if_older_than)
{
	AUTO_FD int fd = candidate;
	const struct mapper *mapper = wanted->mapper;
	struct stat status;

	/* A program can be one that its user may run but not read. */
	if (fstat(fd, &status) != 0 || !file_permits(fd, mapper->owner, R_OK) ||
	    (mapper->is_by_author && status.st_uid != mapper->author))
		return NULL;

	AUTO(elf_file) struct elf_file *file = elf_file_open(fd);

	if (wanted->build_id)
		return file && text_equals(file->build_id, wanted->build_id) ? TAKE(file) : NULL;
	return status.st_ino == wanted->mapping->inode || status.st_ctime < trusted_if_older_than
		       ? TAKE(file)
		       : NULL;
}

static int open_through_proc(const struct binary_set *set, uint32_t pid,
			     const struct mapping_record *mapping)
{
	struct mapped_file_request request = {mapping->start, mapping->start + mapping->size, pid};

	return mapped_file_open(set->opener, &request);
}

/* A path is the process's to choose and to move, so it counts only as far as its owner gets. */
static struct elf_file *open_mapped(const struct binary_set *set, const struct wanted_file *wanted)
{
	const struct mapper *mapper = wanted->mapper;
	const char *path = wanted->mapping->path;
	AUTO_FREE char *its_root = text_format("/proc/%u/root", mapper->pid);
	AUTO_FREE char *in_its_root = text_format("%s%s", its_root, path);
	AUTO_FREE char *its_program = text_format("/proc/%u/exe", mapper->pid);
	/*
	 * A stacked file system may show another inode number than the record has. A file at the
	 * process's own path that is older than the recording is the right one all the same.
	 */
	struct elf_file *file = keep_if_same(owned_path_open(mapper->owner, its_root, in_its_root),
					     wanted, set->created_at);

	if (!file)
		file = keep_if_same(owned_path_open(mapper->owner, NULL, path), wanted, 0);
	if (!file)
		file = keep_if_same(file_open_regular(its_program), wanted, 0);
	/* The range may have been mapped anew since the record, so this too is checked. */
	if (!file)
		file = keep_if_same(open_through_proc(set, mapper->pid, wanted->mapping), wanted,
				    0);
	return file;
}

static struct timespec modified_time(const struct binary *binary)
{
	struct stat status = {0};

	if (binary->file)
		fstat(binary->file->fd, &status);
	return status.st_mtim;
}

static bool is_current(const struct known_binary *known)
{
	struct timespec now = modified_time(known->binary);

	return now.tv_sec == known->modified.tv_sec && now.tv_nsec == known->modified.tv_nsec;
}

static char *file_key(const struct file_owner *owner, const char *build_id, uint64_t device,
		      uint64_t inode, const char *path)
{
	return text_format("%p %s %" PRIx64 " %" PRIx64 " %s", (const void *)owner,
			   build_id ? build_id : "", device, inode, path);
}

/* /proc, and at times the kernel, give an inode for a file that other records give a build id for.
 */
static struct binary *merge_by_build_id(struct binary_set *set, const char *inode_key)
{
	struct known_binary opened = *lookup(set, inode_key);
	AUTO_FREE char *key =
		file_key(opened.binary->owner, opened.binary->build_id, 0, 0, opened.binary->path);
	struct known_binary *known = lookup(set, key);

	if (!known->binary || !known->binary->file || !is_current(known))
		*known = opened;
	*lookup(set, inode_key) = *known;
	return known->binary;
}

static struct binary *open_file(struct binary_set *set, const struct mapper *mapper,
				const struct mapping_record *mapping)
{
	AUTO_FREE char *path = mapping_file_path(mapping);
	AUTO_FREE char *build_id = build_id_format(mapping->build_id);
	AUTO_FREE char *key =
		file_key(mapper->owner, build_id, mapping->device, mapping->inode, path);
	struct known_binary *known = lookup(set, key);

	if (!known->binary || !is_current(known)) {
		known->binary = add_binary(set, MODULE_FILE, path);
		known->binary->build_id = TAKE(build_id);
		known->binary->owner = mapper->owner;
	}

	struct binary *binary = known->binary;

	/* A file that was gone with an earlier, short-lived process may be had from this one. */
	if (!binary->file && binary->module == NO_INDEX) {
		const struct wanted_file wanted = {mapper, mapping, binary->build_id};

		text_replace(&binary->root, foreign_root(set, mapper));
		give_file(set, binary, open_mapped(set, &wanted));
		known->modified = modified_time(binary);
		if (binary->file && binary->build_id && mapping->build_id.left == 0)
			return merge_by_build_id(set, key);
	}
	return binary;
}

static bool is_anonymous(const char *path)
{
	return path[0] != '/' || text_starts_with(path, "//anon") ||
	       text_starts_with(path, "/dev/zero") || text_starts_with(path, "/anon_hugepage") ||
	       text_starts_with(path, "/SYSV");
}

/* Some runtimes map their code from a file, so as to have a second view of it that is writable. */
static bool is_code_cache(const struct binary_set *set, const struct binary *binary, uint32_t pid,
			  const struct mapping_record *mapping)
{
	if (binary->file || binary->build_id)
		return false;
	if (text_starts_with(binary->path, "/memfd:") ||
	    text_starts_with(binary->path, "/dev/shm/"))
		return true;

	AUTO_FREE char *path = text_format("%s%s", binary->root ? binary->root : "", mapping->path);
	AUTO_FD int fd = owned_path_open(binary->owner, binary->root, path);
	struct stat status;
	char magic[SELFMAG] = "";

	if (fd < 0)
		fd = open_through_proc(set, pid, mapping);
	return fd >= 0 && fstat(fd, &status) == 0 && status.st_ino == mapping->inode &&
	       pread(fd, magic, SELFMAG, 0) >= 0 && memcmp(magic, ELFMAG, SELFMAG) != 0;
}

struct binary *binary_set_open(struct binary_set *set, struct known_owner *owner,
			       const struct perf_record *record)
{
	const struct mapping_record *mapping = &record->mapping;

	if (text_equals(mapping->path, "[vdso]"))
		return open_vdso(set, mapping);
	if (is_anonymous(mapping->path))
		return binary_set_named(set, MODULE_JIT, JIT_MODULE_NAME);

	struct mapper mapper = owner_table_find(&set->owners, owner, record);
	struct binary *binary = open_file(set, &mapper, mapping);

	if (is_code_cache(set, binary, record->pid, mapping))
		return binary_set_named(set, MODULE_JIT, JIT_MODULE_NAME);
	return binary;
}

struct binary *binary_set_open_recorded(struct binary_set *set,
					const struct mapping_record *mapping, const char *build_id,
					recorded_file_finder *find, void *context)
{
	bool is_vdso = text_equals(mapping->path, "[vdso]");

	if (is_anonymous(mapping->path) && !is_vdso)
		return text_starts_with(mapping->path, "[") &&
				       !text_starts_with(mapping->path, "[anon")
			       ? binary_set_named(set, MODULE_SYNTHETIC, mapping->path)
			       : binary_set_named(set, MODULE_JIT, JIT_MODULE_NAME);

	AUTO_FREE char *path = mapping_file_path(mapping);
	AUTO_FREE char *key = file_key(NULL, build_id, 0, build_id ? 0 : mapping->inode, path);
	struct known_binary *known = lookup(set, key);

	if (!known->binary) {
		known->binary = add_binary(set, is_vdso ? MODULE_VDSO : MODULE_FILE, path);
		known->binary->build_id = text_copy(build_id);
		give_file(set, known->binary, find(context, mapping, build_id));
	}
	return known->binary;
}
