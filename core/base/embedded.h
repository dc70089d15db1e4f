/* Files built into the program by cmake/embed.cmake. */
#pragma once

#include <stddef.h>

/* A list of these ends with a NULL name. A NUL follows each file's bytes. */
struct embedded_file {
	const char *name;
	const char *start;
	const char *end;
};

static inline size_t embedded_file_size(const struct embedded_file *file)
{
	return (size_t)(file->end - file->start);
}
