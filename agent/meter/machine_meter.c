#include "agent/meter/machine_meter.h"

#include <math.h>
#include <string.h>

#include "agent/meter/statistics_file.h"
#include "agent/process/cpu_stat.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

#define NO_PRESSURE_NOTE                                                                           \
	"The kernel reports no pressure: it needs Linux 4.20, CONFIG_PSI and psi=1."

enum source_file_id {
	FILE_STAT,
	FILE_LOAD,
	FILE_MEMORY,
	FILE_PAGING,
	FILE_FIRST_PRESSURE,
	FILE_COUNT = FILE_FIRST_PRESSURE + 3
};

static const char *const paths[FILE_COUNT] = {
	"/proc/stat",	      "/proc/loadavg",	       "/proc/meminfo",	    "/proc/vmstat",
	"/proc/pressure/cpu", "/proc/pressure/memory", "/proc/pressure/io",
};

struct machine_meter {
	struct meter meter;
	struct statistics_file files[FILE_COUNT];
	bool has_swap;
};

static void log_cpu_times(struct machine_meter *machine, struct meter_log *log)
{
	static const struct series_type types[] = {
		{"machine.user-time", "ns"},  {"machine.system-time", "ns"},
		{"machine.idle-time", "ns"},  {"machine.iowait-time", "ns"},
		{"machine.steal-time", "ns"},
	};
	const char *line = statistics_find(statistics_file_read(&machine->files[FILE_STAT]), "cpu");
	struct cpu_line cpu = cpu_line_parse(line);
	struct cpu_times busy = cpu_line_busy(&cpu);
	const int64_t totals[] = {busy.user_ns, busy.system_ns, cpu.times_ns[CPU_IDLE],
				  cpu.times_ns[CPU_IOWAIT], cpu.times_ns[CPU_STEAL]};

	for (size_t i = 0; i < ARRAY_LENGTH(types); i++)
		meter_log_note(log, &types[i], NULL, line ? totals[i] : -1);
}

static void log_load(struct machine_meter *machine, struct meter_log *log)
{
	static const struct series_type type = {"machine.load", "milli", SERIES_LEVEL};
	const char *text = statistics_file_read(&machine->files[FILE_LOAD]);

	meter_log_note(log, &type, NULL, text ? llround(1000 * strtod(text, NULL)) : -1);
}

static void log_memory(struct machine_meter *machine, struct meter_log *log)
{
	static const struct series_type type = {"machine.available-bytes", "bytes", SERIES_LEVEL};
	const char *text = statistics_file_read(&machine->files[FILE_MEMORY]);

	meter_log_note(log, &type, NULL, statistics_number(text, "MemAvailable"));
	machine->has_swap |= statistics_number(text, "SwapTotal") > 0;
}

/* Without swap there are no such series, and a large file need not be read. */
static void log_swapping(struct machine_meter *machine, struct meter_log *log)
{
	static const struct series_type in = {"machine.swap-in-bytes", "bytes"};
	static const struct series_type out = {"machine.swap-out-bytes", "bytes"};
	int64_t page_bytes = sysconf(_SC_PAGESIZE);

	if (!machine->has_swap)
		return;

	const char *text = statistics_file_read(&machine->files[FILE_PAGING]);

	meter_log_note(log, &in, NULL, statistics_number(text, "pswpin") * page_bytes);
	meter_log_note(log, &out, NULL, statistics_number(text, "pswpout") * page_bytes);
}

static void log_pressure(struct statistics_file *file, struct meter_log *log)
{
	static const struct series_type some = {"pressure.some", "ns"};
	static const struct series_type full = {"pressure.full", "ns"};
	const char *resource = strrchr(file->path, '/') + 1;
	const char *text = statistics_file_read(file);

	if (!text) {
		meter_log_mark(log, meter_log_series(log, &some, resource), SOURCE_UNAVAILABLE,
			       NO_PRESSURE_NOTE);
		return;
	}
	meter_log_note(log, &some, resource, statistics_pressure_ns(text, "some"));
	/* For the CPUs of a whole machine it is not defined, and always reads zero. */
	if (!text_equals(resource, "cpu"))
		meter_log_note(log, &full, resource, statistics_pressure_ns(text, "full"));
}

static void machine_read(struct meter *meter, struct meter_log *log)
{
	struct machine_meter *machine = (struct machine_meter *)meter;

	log_cpu_times(machine, log);
	log_load(machine, log);
	log_memory(machine, log);
	log_swapping(machine, log);
	for (int file = FILE_FIRST_PRESSURE; file < FILE_COUNT; file++)
		log_pressure(&machine->files[file], log);
	meter->due_ns = meter_next_reading_ns(log->time_ns);
}

static void machine_destroy(struct meter *meter)
{
	struct machine_meter *machine = (struct machine_meter *)meter;

	for (int file = 0; file < FILE_COUNT; file++)
		statistics_file_deinit(&machine->files[file]);
	free(machine);
}

struct meter *machine_meter_create(void)
{
	static const struct meter_operations operations = {machine_read, machine_read, machine_read,
							   machine_destroy};
	struct machine_meter *machine = NEW(struct machine_meter);

	machine->meter.operations = &operations;
	for (int file = 0; file < FILE_COUNT; file++)
		machine->files[file].path = paths[file];
	return &machine->meter;
}
