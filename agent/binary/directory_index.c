#include "agent/binary/directory_index.h"

#include <dirent.h>
#include <string.h>
#include <sys/stat.h>

#include "core/base/path.h"

static bool is_folder(const struct dirent *entry, const char *path)
{
	struct stat status;

	if (entry->d_type != DT_UNKNOWN)
		return entry->d_type == DT_DIR;
	return lstat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static bool is_skipped(const char *name, const char *path)
{
	static const char *const names[] = {".", "..", ".git"};
	static const char *const paths[] = {"/proc", "/sys", "/dev"};

	return text_index(name, names, ARRAY_LENGTH(names)) >= 0 ||
	       text_index(path, paths, ARRAY_LENGTH(paths)) >= 0;
}

static void read_folder(const char *path, struct text_list *folders, struct text_list *files)
{
	DIR *folder = opendir(path);

	if (!folder)
		return;
	for (const struct dirent *entry;
	     folders->count + files->count < DIRECTORY_INDEX_LIMIT && (entry = readdir(folder));) {
		AUTO_FREE char *child = path_join(path, entry->d_name);
		struct text_list *list = is_folder(entry, child) ? folders : files;

		if (!is_skipped(entry->d_name, child))
			text_list_adopt(list, TAKE(child));
	}
	closedir(folder);
}

static int compare_paths(const void *left, const void *right)
{
	const char *left_path = *(char *const *)left;
	const char *right_path = *(char *const *)right;
	int order = strcmp(path_base(left_path), path_base(right_path));

	return order ? order : strcmp(left_path, right_path);
}

void directory_index_init(struct directory_index *index, const char *directory)
{
	AUTO(text_list) struct text_list folders = {0};

	text_list_add(&folders, directory);
	for (size_t i = 0; i < folders.count; i++)
		read_folder(folders.items[i], &folders, &index->paths);
	VECTOR_SORT(&index->paths, compare_paths);
}

void directory_index_deinit(struct directory_index *index)
{
	text_list_deinit(&index->paths);
}

void directory_index_find(const struct directory_index *index, const char *name,
			  struct text_list *paths)
{
	char *const *items = index->paths.items;
	size_t low = 0;

	for (size_t high = index->paths.count; low < high;) {
		size_t middle = low + (high - low) / 2;

		if (strcmp(path_base(items[middle]), name) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	for (; low < index->paths.count && text_equals(path_base(items[low]), name); low++)
		text_list_add(paths, items[low]);
}
