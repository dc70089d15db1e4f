#include "core/base/path.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/text.h"

const char *path_base(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

char *path_directory(const char *path)
{
	const char *slash = strrchr(path, '/');

	if (!slash)
		return text_copy(".");
	return memory_copy(path, slash == path ? 1 : (size_t)(slash - path));
}

char *path_join(const char *directory, const char *path)
{
	if (path[0] == '/' || !directory || !directory[0])
		return text_copy(path);
	return text_format("%s%s%s", directory, text_ends_with(directory, "/") ? "" : "/", path);
}

char *path_normalize(const char *path)
{
	AUTO_FREE char *copy = text_copy(path);
	AUTO_VECTOR VECTOR(const char *) parts = {0};
	struct buffer out = {0};
	bool is_absolute = path[0] == '/';
	char *rest = copy;

	for (const char *part; (part = strsep(&rest, "/"));) {
		bool goes_up = text_equals(part, "..");

		if (!part[0] || text_equals(part, "."))
			continue;
		if (goes_up && parts.count && !text_equals(VECTOR_LAST(&parts), ".."))
			parts.count--;
		else if (!goes_up || !is_absolute)
			VECTOR_PUSH(&parts, part);
	}
	for (size_t i = 0; i < parts.count; i++)
		buffer_format(&out, "%s%s", i || is_absolute ? "/" : "", parts.items[i]);
	if (!out.size)
		buffer_append_text(&out, is_absolute ? "/" : ".");
	return buffer_take(&out);
}

static char *without_quotes(const char *text)
{
	static const char *const pairs[][2] = {
		{"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};
	size_t length = strlen(text);

	for (size_t i = 0; i < ARRAY_LENGTH(pairs); i++) {
		size_t size = strlen(pairs[i][0]);

		if (length >= 2 * size && text_starts_with(text, pairs[i][0]) &&
		    text_ends_with(text, pairs[i][1]))
			return memory_copy(text + size, length - 2 * size);
	}
	return text_copy(text);
}

char *path_from_input(const char *input)
{
	AUTO_FREE char *trimmed = text_trim(input);
	char *path = without_quotes(trimmed);
	size_t length = strlen(path);

	while (length > 1 && path[length - 1] == '/')
		path[--length] = '\0';
	return path;
}

char *path_expand_home(const char *path, const char *home)
{
	if (home && path[0] == '~' && (path[1] == '/' || !path[1]))
		return text_format("%s%s", home, path + 1);
	return text_copy(path);
}

unsigned path_common_suffix(const char *left, const char *right)
{
	size_t left_end = strlen(left);
	size_t right_end = strlen(right);
	unsigned parts = 0;

	while (left_end && right_end && left[left_end - 1] == right[right_end - 1]) {
		left_end--;
		right_end--;

		bool left_starts = left_end == 0 || left[left_end - 1] == '/';
		bool right_starts = right_end == 0 || right[right_end - 1] == '/';

		parts += left_starts && right_starts && left[left_end] != '/';
	}
	return parts;
}
