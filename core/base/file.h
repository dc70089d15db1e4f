/* Reading and writing whole files. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "core/base/buffer.h"
#include "core/base/error.h"
#include "core/base/text.h"

/* Appends everything up to the end of `fd`. Fails with ERROR_TOO_LARGE past `limit` bytes. */
struct error *file_read_fd(int fd, const char *name, size_t limit, struct buffer *out);
struct error *file_read(const char *path, size_t limit, struct buffer *out);

/* A small file of /proc or /sys without surrounding white space, or NULL if it is unreadable. */
char *file_read_setting(const char *path);
int64_t file_read_number(const char *path, int64_t fallback);

/* Opens a regular file to read. Anything else gives -1, and never blocks as a FIFO would. */
int file_open_regular(const char *path);

/* Whether two descriptors are of one file. */
bool file_is_same(int left_fd, int right_fd);

/* Returns false, with errno set, unless every byte was written. */
bool file_write_all(int fd, const void *bytes, size_t size);

/* Appends the names in a directory, without "." and "..". */
struct error *file_list_directory(const char *path, struct text_list *names);

/* Creates a directory and any missing parents. */
struct error *file_make_directories(const char *path, mode_t mode);

/* Waits until the names in a directory are on the disk, where that can be done. */
void file_sync_directory(const char *path);

/* Removes what it can of a folder with all that is in it. Links are not followed. */
void file_remove_tree(const char *path);
