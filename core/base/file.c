#include "core/base/file.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <sys/stat.h>

#include "core/base/path.h"
#include "core/base/text.h"

enum {
	READ_STEP_BYTES = 64 * 1024,
	SETTING_LIMIT_BYTES = 16 * 1024 * 1024
};

enum {
	TREE_DESCRIPTOR_LIMIT = 16
};

struct error *file_read_fd(int fd, const char *name, size_t limit, struct buffer *out)
{
	for (size_t total = 0; total <= limit;) {
		char *room = buffer_reserve(out, READ_STEP_BYTES);
		ssize_t got = TEMP_FAILURE_RETRY(read(fd, room, READ_STEP_BYTES));

		if (got < 0)
			return error_from_errno(errno, NULL, "Cannot read %s", name);
		if (got == 0)
			return NULL;
		buffer_set_size(out, out->size + (size_t)got);
		total += (size_t)got;
	}
	return error_create(ERROR_TOO_LARGE, NULL, "%s is larger than %zu bytes", name, limit);
}

struct error *file_read(const char *path, size_t limit, struct buffer *out)
{
	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);

	if (fd < 0)
		return error_from_errno(errno, NULL, "Cannot open %s", path);
	return file_read_fd(fd, path, limit, out);
}

char *file_read_setting(const char *path)
{
	AUTO(buffer) struct buffer content = {0};
	AUTO(error) struct error *error = file_read(path, SETTING_LIMIT_BYTES, &content);

	return error ? NULL : text_trim(buffer_text(&content));
}

int64_t file_read_number(const char *path, int64_t fallback)
{
	AUTO_FREE char *text = file_read_setting(path);
	char *end = NULL;

	if (!text)
		return fallback;

	int64_t number = strtoll(text, &end, 10);

	return end == text ? fallback : number;
}

int file_open_regular(const char *path)
{
	struct stat status;

	/* Opening a device can have effects, so look first; then again, as the name may move. */
	if (stat(path, &status) != 0 || !S_ISREG(status.st_mode))
		return -1;

	AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);

	if (fd < 0 || fstat(fd, &status) != 0 || !S_ISREG(status.st_mode))
		return -1;
	return fd_take(&fd);
}

bool file_is_same(int left_fd, int right_fd)
{
	struct stat left;
	struct stat right;

	return fstat(left_fd, &left) == 0 && fstat(right_fd, &right) == 0 &&
	       left.st_dev == right.st_dev && left.st_ino == right.st_ino;
}

bool file_write_all(int fd, const void *bytes, size_t size)
{
	for (size_t done = 0; done < size;) {
		ssize_t written =
			TEMP_FAILURE_RETRY(write(fd, (const char *)bytes + done, size - done));

		if (written < 0)
			return false;
		done += (size_t)written;
	}
	return true;
}

struct error *file_list_directory(const char *path, struct text_list *names)
{
	DIR *directory = opendir(path);

	if (!directory)
		return error_from_errno(errno, "Choose a folder that this account can write to.",
					"Cannot open the folder %s", path);
	for (const struct dirent *entry; (entry = readdir(directory));) {
		if (!text_equals(entry->d_name, ".") && !text_equals(entry->d_name, ".."))
			text_list_add(names, entry->d_name);
	}
	closedir(directory);
	return NULL;
}

struct error *file_make_directories(const char *path, mode_t mode)
{
	if (mkdir(path, mode) == 0 || errno == EEXIST)
		return NULL;
	if (errno == ENOENT) {
		AUTO_FREE char *parent = path_directory(path);

		if (!text_equals(parent, path))
			TRY(file_make_directories(parent, mode));
		if (mkdir(path, mode) == 0 || errno == EEXIST)
			return NULL;
	}
	return error_from_errno(errno, "Choose a folder that this account can write to.",
				"Cannot create %s", path);
}

void file_sync_directory(const char *path)
{
	AUTO_FD int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);

	if (fd >= 0)
		fsync(fd);
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
	(void)status;
	(void)kind;
	(void)place;
	remove(path);
	return 0;
}

void file_remove_tree(const char *path)
{
	nftw(path, remove_entry, TREE_DESCRIPTOR_LIMIT, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
}
