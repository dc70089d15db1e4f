#include "agent/meter/statistics_file.h"

#include <ctype.h>
#include <fcntl.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/text.h"

enum {
	READ_BYTES = 16384
};

char *statistics_file_read(struct statistics_file *file)
{
	struct buffer *text = &file->text;
	ssize_t size = 0;

	if (!file->is_open)
		file->fd = open(file->path, O_RDONLY | O_CLOEXEC);
	file->is_open = true;
	text->size = 0;
	do {
		size = pread(file->fd, buffer_reserve(text, READ_BYTES), READ_BYTES,
			     (off_t)text->size);
		if (size < 0)
			return NULL;
		buffer_set_size(text, text->size + (size_t)size);
	} while (size > 0);
	return text->bytes;
}

void statistics_file_deinit(struct statistics_file *file)
{
	if (file->is_open)
		fd_close(&file->fd);
	buffer_deinit(&file->text);
}

const char *statistics_find(const char *text, const char *key)
{
	size_t size = strlen(key);

	for (const char *at = text; at && (at = strstr(at, key)); at += size) {
		bool starts_line = at == text || at[-1] == '\n';

		if (starts_line && (at[size] == ':' || isblank((unsigned char)at[size])))
			return at + size + 1;
	}
	return NULL;
}

int64_t statistics_number(const char *text, const char *key)
{
	const char *start = statistics_find(text, key);
	char *end = NULL;
	int64_t number = start ? strtoll(start, &end, 10) : -1;

	if (!start || end == start)
		return -1;
	return text_starts_with(end, " kB") ? number * 1024 : number;
}

size_t statistics_columns(const char *line, int64_t *columns, size_t count)
{
	size_t found = 0;

	for (; line && found < count; found++) {
		char *end = NULL;

		line += strspn(line, " \t");
		if (!isdigit((unsigned char)*line) && *line != '-')
			break;
		columns[found] = strtoll(line, &end, 10);
		line = end;
	}
	for (size_t i = found; i < count; i++)
		columns[i] = -1;
	return found;
}

int64_t statistics_pressure_ns(const char *text, const char *key)
{
	const char *line = statistics_find(text, key);
	const char *total = line ? strstr(line, "total=") : NULL;

	return total ? strtoll(total + strlen("total="), NULL, 10) * NS_PER_US : -1;
}
