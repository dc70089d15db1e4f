/*
 * Opening a path that a sampled process or its binary names. Any thread may call these.
 *
 * The path is walked part by part, and each part must be open to this thread, to `owner` unless
 * that is NULL, and to whoever else made a link on the way. So a link leads nobody to a file that
 * its maker could not read, and /proc's links are no way around a closed folder.
 *
 * If `path` starts with `root`, which may be NULL, the rest is resolved as in a chroot there.
 */
#pragma once

#include "agent/process/file_owner.h"

/* Like file_open_regular(). */
int owned_path_open(const struct file_owner *owner, const char *root, const char *path);

/*
 * From now on, this process opens no such file unless it is below `folder`, which is borrowed and
 * must hold no links. Call it before any thread is started.
 */
void owned_path_confine(const char *folder);
bool owned_path_is_confined(void);

/* An O_PATH descriptor of a folder, or -1. */
int owned_path_open_folder(const struct file_owner *owner, const char *root, const char *path);
