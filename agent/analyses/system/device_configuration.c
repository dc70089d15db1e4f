#include <mntent.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>

#include "agent/analyses/system/configuration.h"
#include "agent/analyses/system/devices.h"
#include "agent/analyses/system/settings.h"
#include "core/base/file.h"
#include "core/base/path.h"

enum {
	MOUNTS_PER_DISK_LIMIT = 8
};

/* The name of the whole disk that a device file is, or is a partition of; or NULL. */
static char *disk_of_device(const char *path)
{
	struct stat status;

	if (!text_starts_with(path, "/dev/") || stat(path, &status) != 0 ||
	    !S_ISBLK(status.st_mode))
		return NULL;

	AUTO_FREE char *link =
		text_format("/sys/dev/block/%u:%u", major(status.st_rdev), minor(status.st_rdev));
	AUTO_FREE char *partition = setting_read(link, "partition");
	AUTO_FREE char *disk = text_format("%s/%s", link, partition ? ".." : ".");
	AUTO_FREE char *real = realpath(disk, NULL);

	return real ? text_copy(path_base(real)) : NULL;
}

/* Lists of {"path", "type"}, by disk. No mount point is touched, as one may hang. */
static json_t *read_mounts(void)
{
	FILE *table = setmntent("/proc/self/mounts", "re");
	json_t *mounts = json_object();

	if (!table)
		return mounts;
	for (const struct mntent *mount; (mount = getmntent(table));) {
		AUTO_FREE char *disk = disk_of_device(mount->mnt_fsname);

		if (disk && !json_object_get(mounts, disk))
			json_object_set_new(mounts, disk, json_array());

		json_t *list = disk ? json_object_get(mounts, disk) : NULL;

		if (list && json_array_size(list) < MOUNTS_PER_DISK_LIMIT)
			json_array_append_new(list, json_pack("{s:o, s:o}", "path",
							      json_text(mount->mnt_dir), "type",
							      json_text(mount->mnt_type)));
	}
	endmntent(table);
	return mounts;
}

static void describe_disk(json_t *disk, const char *folder, json_t *mounts)
{
	AUTO_FREE char *slaves = text_format("%s/slaves", folder);
	AUTO(text_list) struct text_list below = {0};

	setting_list(slaves, "", &below);
	setting_set_text(disk, "model", folder, "device/model");
	setting_set_number(disk, "size_bytes", folder, "size", SECTOR_BYTES);
	setting_set_switch(disk, "rotational", folder, "queue/rotational");
	setting_set_text(disk, "scheduler", folder, "queue/scheduler");
	setting_set_number(disk, "queue_requests", folder, "queue/nr_requests", 1);
	setting_set_number(disk, "read_ahead_bytes", folder, "queue/read_ahead_kb", 1024);
	setting_set_text(disk, "write_cache", folder, "queue/write_cache");
	json_set_bool(disk, "is_stacked", below.count > 0);
	json_object_set_new(disk, "mounts", mounts ? json_incref(mounts) : json_array());
}

static void describe_interface(json_t *interface, const char *name, const char *folder)
{
	AUTO_FREE char *link = text_format("%s/device/driver", folder);
	AUTO_FREE char *driver = realpath(link, NULL);

	setting_set_text(interface, "state", folder, "operstate");
	setting_set_number(interface, "speed_bits", folder, "speed", 1000000);
	if (json_get_integer(interface, "speed_bits") <= 0)
		json_object_set_new(interface, "speed_bits", json_null());
	setting_set_number(interface, "mtu", folder, "mtu", 1);
	json_set_text(interface, "driver", driver ? path_base(driver) : NULL);
	json_set_bool(interface, "is_virtual", !device_has(DEVICE_INTERFACE, name, "device"));
}

static json_t *describe_devices(enum device_kind kind, const json_t *mounts)
{
	AUTO_FREE char *statistics = file_read_setting(device_statistics_paths[kind]);
	AUTO_VECTOR struct device_list devices = {0};
	json_t *list = json_array();

	device_list_parse(kind, statistics, &devices);
	for (size_t i = 0; i < devices.count && i < DEVICE_LIMIT; i++) {
		const char *name = devices.items[i].name;
		AUTO_FREE char *folder = device_path(kind, name, "");
		json_t *device = json_pack("{s:o}", "name", json_text(name));

		if (kind == DEVICE_DISK)
			describe_disk(device, folder, json_object_get(mounts, name));
		else
			describe_interface(device, name, folder);
		json_array_append_new(list, device);
	}
	return list;
}

void configuration_add_devices(json_t *configuration)
{
	AUTO_JSON json_t *mounts = read_mounts();

	json_object_set_new(configuration, "disks", describe_devices(DEVICE_DISK, mounts));
	json_object_set_new(configuration, "network", describe_devices(DEVICE_INTERFACE, mounts));
}
