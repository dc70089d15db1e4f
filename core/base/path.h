/* File names as text. Nothing here touches the file system. Callers free `char *` results. */
#pragma once

/* The part after the last slash. */
const char *path_base(const char *path);

/* The part before the last slash; "." if there is none. */
char *path_directory(const char *path);

/* `path` if it is absolute or `directory` is NULL, else `path` under `directory`. */
char *path_join(const char *directory, const char *path);

/* Without "." parts, doubled or trailing slashes, or a ".." and the part before it. */
char *path_normalize(const char *path);

/* A path as typed or pasted: without surrounding space or quotes, or trailing slashes. */
char *path_from_input(const char *input);

/* Replaces a leading "~" or "~/" with `home`, unless that is NULL. */
char *path_expand_home(const char *path, const char *home);

/* How many trailing parts two paths share. */
unsigned path_common_suffix(const char *left, const char *right);
