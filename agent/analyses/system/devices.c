#include "agent/analyses/system/devices.h"

#include <string.h>

#include "agent/meter/statistics_file.h"
#include "core/base/file.h"

const char *const device_statistics_paths[DEVICE_KIND_COUNT] = {"/proc/diskstats", "/proc/net/dev"};

char *device_path(enum device_kind kind, const char *name, const char *file)
{
	const char *folder = kind == DEVICE_DISK ? "/sys/class/block/" : "/sys/class/net/";
	char *path = text_format("%s%s/%s", folder, name, file);
	char *own_name = path + strlen(folder);

	/* As sysfs spells cciss/c0d0. */
	for (size_t i = 0; name[i]; i++) {
		if (own_name[i] == '/')
			own_name[i] = '!';
	}
	return path;
}

char *device_setting(enum device_kind kind, const char *name, const char *file)
{
	AUTO_FREE char *path = device_path(kind, name, file);

	return file_read_setting(path);
}

bool device_has(enum device_kind kind, const char *name, const char *file)
{
	AUTO_FREE char *path = device_path(kind, name, file);

	return access(path, F_OK) == 0;
}

/* A line is "254 0 vda 13 ..." or "  eth0: 14 ...". Headings have no such shape. */
static bool parse_line(enum device_kind kind, char *line, struct device_line *out)
{
	for (int skipped = 0; kind == DEVICE_DISK && skipped < 2; skipped++)
		(void)strtoul(line, &line, 10);
	line += strspn(line, " ");
	out->name = strsep(&line, kind == DEVICE_DISK ? " " : ":");
	return statistics_columns(line, out->columns, DEVICE_COLUMNS) > 0;
}

static bool was_used(const struct device_line *device)
{
	for (int column = 0; column < DEVICE_COLUMNS; column++) {
		if (device->columns[column] > 0)
			return true;
	}
	return false;
}

void device_list_parse(enum device_kind kind, char *text, struct device_list *list)
{
	AUTO_VECTOR struct device_list virtual = {0};
	struct device_line device;

	for (char *line; (line = strsep(&text, "\n"));) {
		if (!parse_line(kind, line, &device) || !was_used(&device))
			continue;
		if (kind == DEVICE_DISK && device_has(kind, device.name, "partition"))
			continue;
		if (device_has(kind, device.name, "device"))
			VECTOR_PUSH(list, device);
		else
			VECTOR_PUSH(&virtual, device);
	}
	VECTOR_EACH(other, &virtual)
		VECTOR_PUSH(list, *other);
}
