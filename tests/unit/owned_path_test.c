/* Our own reading of modes, access lists and links, held against the kernel's. */
#include "agent/process/owned_path.h"

#include <endian.h>
#include <fcntl.h>
#include <ftw.h>
#include <linux/posix_acl.h>
#include <linux/posix_acl_xattr.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/xattr.h>

#include "core/base/buffer.h"
#include "core/base/file.h"
#include "core/base/text.h"
#include "tests/unit/unit.h"

enum {
	ROUNDS = 2000,
	FIRST_ID = 7000,
	ID_COUNT = 3,
	OPEN_FOLDER_LIMIT = 8
};

/* Works in a new folder, with a/file, a/b/file and some links. */
static int make_tree(void **state)
{
	static const char *const links[][2] = {{"a/b", "down"},
					       {"..", "a/b/up"},
					       {"b/file", "a/near"},
					       {"loop", "loop"},
					       {"/a/file", "a/absolute"}};
	char *folder = text_copy("/tmp/perfboard-paths-XXXXXX");
	bool failed = !mkdtemp(folder) || chmod(folder, 0755) || chdir(folder) ||
		      mkdir("a", 0755) || mkdir("a/b", 0755) || close(creat("a/file", 0644)) ||
		      close(creat("a/b/file", 0644)) || mkfifo("pipe", 0644);

	for (size_t i = 0; i < ARRAY_LENGTH(links); i++)
		failed = failed || symlink(links[i][0], links[i][1]);
	*state = folder;
	return failed;
}

static int remove_entry(const char *path, const struct stat *status UNUSED, int kind UNUSED,
			struct FTW *place UNUSED)
{
	return remove(path);
}

static int remove_tree(void **state)
{
	AUTO_FREE char *folder = *state;

	return nftw(folder, remove_entry, OPEN_FOLDER_LIMIT, FTW_DEPTH | FTW_PHYS);
}

static void assert_same(int ours, int kernels, const char *path)
{
	if ((ours >= 0 || kernels >= 0) && !file_is_same(ours, kernels))
		fail_msg("%s gave %d, and the kernel %d", path, ours, kernels);
}

static void paths_resolve_as_in_the_kernel(void **state UNUSED)
{
	static const char *const parts[] = {"a",  "a", "b", "down", "up",   "near",    "file",
					    "..", ".", "",  "loop", "pipe", "absolute"};
	uint64_t seed = 1;
	int opened = 0;

	for (int round = 0; round < 5 * ROUNDS; round++) {
		AUTO(buffer) struct buffer path = {0};

		buffer_append_text(&path, round % 2 ? "a" : "down");
		for (uint64_t left = random_below(&seed, 5); left > 0; left--)
			buffer_format(&path, "/%s",
				      parts[random_below(&seed, ARRAY_LENGTH(parts))]);

		AUTO_FD int ours = owned_path_open(NULL, NULL, path.bytes);
		AUTO_FD int kernels = file_open_regular(path.bytes);

		assert_same(ours, kernels, path.bytes);
		opened += ours >= 0;
	}
	assert_true(opened > 100);
}

static void a_root_holds_links_and_dots(void **state)
{
	static const char *const paths[] = {"/a/absolute", "/../../a/file",
					    "/down/up/../../a/file"};
	AUTO_FD int expected = file_open_regular("a/file");

	for (size_t i = 0; i < ARRAY_LENGTH(paths); i++) {
		AUTO_FREE char *path = text_format("%s%s", (char *)*state, paths[i]);
		AUTO_FD int fd = owned_path_open(NULL, *state, path);

		assert_true(file_is_same(fd, expected));
	}
}

static uint32_t random_id(uint64_t *seed)
{
	return FIRST_ID + (uint32_t)random_below(seed, ID_COUNT);
}

static void shuffle_rights(const char *path, uint64_t *seed)
{
	static const uint16_t tags[] = {ACL_USER_OBJ, ACL_USER, ACL_GROUP_OBJ,
					ACL_GROUP,    ACL_MASK, ACL_OTHER};
	struct {
		struct posix_acl_xattr_header header;
		struct posix_acl_xattr_entry entries[ARRAY_LENGTH(tags)];
	} list = {{htole32(POSIX_ACL_XATTR_VERSION)}};

	for (size_t i = 0; i < ARRAY_LENGTH(tags); i++) {
		list.entries[i].e_tag = htole16(tags[i]);
		list.entries[i].e_perm = htole16((uint16_t)random_below(seed, 8));
		list.entries[i].e_id = htole32(random_id(seed));
	}
	removexattr(path, "system.posix_acl_access");
	assert_int_equal(chown(path, random_id(seed), random_id(seed)), 0);
	assert_int_equal(chmod(path, (mode_t)random_below(seed, 01000)), 0);
	/* A file system without such lists leaves the modes to test. */
	if (random_below(seed, 2))
		setxattr(path, "system.posix_acl_access", &list, sizeof(list), 0);
}

static void an_owner_gets_what_the_kernel_would_give(void **state UNUSED)
{
	struct file_rights rights = {0};
	uint64_t seed = 2;
	int opened = 0;

	if (geteuid() != 0) {
		print_message("only root can ask the kernel as another account\n");
		skip();
	}
	for (int round = 0; round < ROUNDS; round++) {
		uint32_t group = random_id(&seed);
		const struct file_owner owner = {
			random_id(&seed), random_id(&seed), {&group, round % 2}};

		shuffle_rights("a/b", &seed);
		shuffle_rights("a/b/file", &seed);

		AUTO_FD int ours = owned_path_open(&owner, NULL, "a/near");

		file_rights_use(&rights, &owner);

		AUTO_FD int kernels = file_open_regular("a/near");

		file_rights_use(&rights, NULL);
		assert_same(ours, kernels, "a/near");
		opened += ours >= 0;
	}
	assert_in_range(opened, ROUNDS / 20, ROUNDS / 2);
	file_rights_deinit(&rights);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(paths_resolve_as_in_the_kernel),
		cmocka_unit_test(a_root_holds_links_and_dots),
		cmocka_unit_test(an_owner_gets_what_the_kernel_would_give),
	};

	return cmocka_run_group_tests(tests, make_tree, remove_tree);
}
