/* Uploaded symbols and source: one file, or a tar or zip archive of any number. */
#pragma once

#include "core/base/error.h"

/* Loads libarchive, which nothing else needs. */
struct error *bundle_prepare(void);

/* Writes the regular files of `fd` below `folder`. One that is no archive is called `name`. */
struct error *bundle_unpack(int fd, const char *name, const char *folder);
