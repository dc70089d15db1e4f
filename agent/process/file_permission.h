/* What a file's mode and access list allow an account, for when the kernel cannot be asked as it.
 */
#pragma once

#include "agent/process/file_owner.h"

/*
 * Whether `owner` may do `what`, R_OK or X_OK, with an open file or folder, wherever it lies. The
 * descriptor may be an O_PATH one. Root may do anything, and so may NULL.
 */
bool file_permits(int fd, const struct file_owner *owner, unsigned what);
