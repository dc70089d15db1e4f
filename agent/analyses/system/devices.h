/* The machine's disks and network interfaces. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/vector.h"

enum device_kind {
	DEVICE_DISK,
	DEVICE_INTERFACE,
	DEVICE_KIND_COUNT
};

enum {
	DEVICE_LIMIT = 256, /* of each kind, in one run */
	DEVICE_COLUMNS = 17,
	SECTOR_BYTES = 512 /* the kernel's unit, whatever a disk's own sectors are */
};

extern const char *const device_statistics_paths[DEVICE_KIND_COUNT];

struct device_line {
	const char *name;
	int64_t columns[DEVICE_COLUMNS]; /* those after the name; -1 past the last */
};

struct device_list {
	struct device_line *items;
	size_t count;
	size_t capacity;
};

/*
 * Appends the devices of a statistics file, but for partitions and those never used; hardware comes
 * first. It cuts up `text`, which may be NULL, and the names point into that.
 */
void device_list_parse(enum device_kind kind, char *text, struct device_list *list);

/* The path of a file in the device's folder of /sys; and that file's text, or NULL. */
char *device_path(enum device_kind kind, const char *name, const char *file);
char *device_setting(enum device_kind kind, const char *name, const char *file);

bool device_has(enum device_kind kind, const char *name, const char *file);
