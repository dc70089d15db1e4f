#include <string.h>

#include "agent/analyses/system/devices.h"
#include "agent/analyses/system/meters.h"
#include "agent/meter/statistics_file.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

struct column_series {
	struct series_type type;
	size_t column;
	int64_t factor;
};

/* The columns of the kernel's Documentation/admin-guide/iostats.rst, counted from zero. */
static const struct column_series disk_series[] = {
	{{"disk.reads", "count"}, 0, 1},
	{{"disk.read-bytes", "bytes"}, 2, SECTOR_BYTES},
	{{"disk.read-time", "ns"}, 3, NS_PER_MS},
	{{"disk.writes", "count"}, 4, 1},
	{{"disk.write-bytes", "bytes"}, 6, SECTOR_BYTES},
	{{"disk.write-time", "ns"}, 7, NS_PER_MS},
	{{"disk.busy-time", "ns"}, 9, NS_PER_MS},
	{{"disk.queue-time", "ns"}, 10, NS_PER_MS},
	{{"disk.flushes", "count"}, 15, 1},
	{{0}},
};

static const struct column_series interface_series[] = {
	{{"net.received-bytes", "bytes"}, 0, 1},
	{{"net.received-packets", "count"}, 1, 1},
	{{"net.receive-errors", "count"}, 2, 1},
	{{"net.receive-drops", "count"}, 3, 1},
	{{"net.sent-bytes", "bytes"}, 8, 1},
	{{"net.sent-packets", "count"}, 9, 1},
	{{"net.send-errors", "count"}, 10, 1},
	{{"net.send-drops", "count"}, 11, 1},
	{{0}},
};

struct device_family {
	struct statistics_file file;
	struct string_pool kept; /* names */
	struct string_pool left_out;
};

struct device_meter {
	struct meter meter;
	struct device_family families[DEVICE_KIND_COUNT];
	int64_t previous_ns; /* -1 before an execution's first reading */
};

static void log_disk_errors(const char *name, struct meter_log *log)
{
	static const struct series_type type = {"disk.errors", "count"};
	AUTO_FREE char *count = device_setting(DEVICE_DISK, name, "device/ioerr_cnt");

	if (count)
		meter_log_note(log, &type, name, strtoll(count, NULL, 16));
	else
		meter_log_mark(log, meter_log_series(log, &type, name), SOURCE_UNAVAILABLE,
			       "Only SCSI and SATA disks count errors; see dmesg or smartctl.");
}

/* A device that was not in use at the reading before has counted from zero since. */
static void start_from_zero(const struct column_series *series, const char *name, int64_t since_ns,
			    struct meter_log *log)
{
	int64_t now_ns = log->time_ns;

	log->time_ns = since_ns;
	for (; series->type.name; series++)
		meter_log_add_total(log, meter_log_series(log, &series->type, name), 0);
	log->time_ns = now_ns;
}

static void log_device(struct device_meter *meter, enum device_kind kind,
		       const struct device_line *device, struct meter_log *log)
{
	const struct column_series *series = kind == DEVICE_DISK ? disk_series : interface_series;
	struct device_family *family = &meter->families[kind];
	const char *name = device->name;
	bool is_new = string_pool_find(&family->kept, name, strlen(name)) == NO_INDEX;

	if (is_new && family->kept.strings.count == DEVICE_LIMIT) {
		string_pool_intern(&family->left_out, name);
		return;
	}
	string_pool_intern(&family->kept, name);
	if (is_new && meter->previous_ns >= 0)
		start_from_zero(series, name, meter->previous_ns, log);
	for (; series->type.name; series++)
		meter_log_note(log, &series->type, name,
			       device->columns[series->column] * series->factor);
	if (kind == DEVICE_DISK)
		log_disk_errors(name, log);
}

static void device_read(struct meter *base, struct meter_log *log)
{
	struct device_meter *meter = (struct device_meter *)base;
	size_t left_out = 0;

	for (int kind = 0; kind < DEVICE_KIND_COUNT; kind++) {
		AUTO_VECTOR struct device_list devices = {0};

		device_list_parse(kind, statistics_file_read(&meter->families[kind].file),
				  &devices);
		VECTOR_EACH(device, &devices)
			log_device(meter, kind, device, log);
		left_out += meter->families[kind].left_out.strings.count;
	}
	if (left_out)
		meter_log_set_counter(log, "devices-left-out", "count", SOURCE_MEASURED,
				      (int64_t)left_out,
				      "The machine has more disks or interfaces than a run keeps.");
	meter->previous_ns = log->time_ns;
	base->due_ns = meter_next_reading_ns(log->time_ns);
}

static void device_begin(struct meter *base, struct meter_log *log)
{
	((struct device_meter *)base)->previous_ns = -1;
	device_read(base, log);
}

static void device_destroy(struct meter *base)
{
	struct device_meter *meter = (struct device_meter *)base;

	for (int kind = 0; kind < DEVICE_KIND_COUNT; kind++) {
		statistics_file_deinit(&meter->families[kind].file);
		string_pool_deinit(&meter->families[kind].kept);
		string_pool_deinit(&meter->families[kind].left_out);
	}
	free(meter);
}

struct meter *device_meter_create(void)
{
	static const struct meter_operations operations = {device_begin, device_read, device_read,
							   device_destroy};
	struct device_meter *meter = NEW(struct device_meter);

	meter->meter.operations = &operations;
	for (int kind = 0; kind < DEVICE_KIND_COUNT; kind++)
		meter->families[kind].file.path = device_statistics_paths[kind];
	return &meter->meter;
}
