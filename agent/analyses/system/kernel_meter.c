#include <ctype.h>
#include <string.h>

#include "agent/analyses/system/meters.h"
#include "agent/meter/statistics_file.h"
#include "agent/process/cpu_stat.h"
#include "core/base/memory.h"

enum file_id {
	FILE_STAT,
	FILE_MEMORY,
	FILE_PAGING,
	FILE_PROTOCOLS,
	FILE_EXTENDED_PROTOCOLS,
	FILE_COUNT
};

static const char *const paths[FILE_COUNT] = {"/proc/stat", "/proc/meminfo", "/proc/vmstat",
					      "/proc/net/snmp", "/proc/net/netstat"};

struct kernel_meter {
	struct meter meter;
	struct statistics_file files[FILE_COUNT];
};

/* A series that is the sum of a file's lines, of those that this kernel has. */
struct keyed_series {
	struct series_type type;
	enum file_id file;
	const char *keys[4];
	int64_t factor; /* 0 for 1 */
};

static const struct keyed_series keyed_series[] = {
	{{"scheduler.switches", "count"}, FILE_STAT, {"ctxt"}},
	{{"scheduler.interrupts", "count"}, FILE_STAT, {"intr"}},
	{{"scheduler.forks", "count"}, FILE_STAT, {"processes"}},
	{{"scheduler.blocked", "count", SERIES_LEVEL}, FILE_STAT, {"procs_blocked"}},
	{{"memory.total-bytes", "bytes", SERIES_LEVEL}, FILE_MEMORY, {"MemTotal"}},
	{{"memory.free-bytes", "bytes", SERIES_LEVEL}, FILE_MEMORY, {"MemFree"}},
	{{"memory.buffer-bytes", "bytes", SERIES_LEVEL}, FILE_MEMORY, {"Buffers"}},
	{{"memory.cache-bytes", "bytes", SERIES_LEVEL}, FILE_MEMORY, {"Cached", "SReclaimable"}},
	{{"memory.dirty-bytes", "bytes", SERIES_LEVEL}, FILE_MEMORY, {"Dirty"}},
	{{"memory.swap-total-bytes", "bytes", SERIES_LEVEL}, FILE_MEMORY, {"SwapTotal"}},
	{{"memory.faults", "count"}, FILE_PAGING, {"pgfault"}},
	{{"memory.major-faults", "count"}, FILE_PAGING, {"pgmajfault"}},
	{{"memory.paged-in-bytes", "bytes"}, FILE_PAGING, {"pgpgin"}, 1024},
	{{"memory.paged-out-bytes", "bytes"}, FILE_PAGING, {"pgpgout"}, 1024},
	{{"memory.scanned-pages", "count"}, FILE_PAGING, {"pgscan_kswapd", "pgscan_direct"}},
	{{"memory.reclaim-stalls", "count"},
	 FILE_PAGING,
	 {"allocstall_dma", "allocstall_dma32", "allocstall_normal", "allocstall_movable"}},
	{{"memory.oom-kills", "count"}, FILE_PAGING, {"oom_kill"}},
};

/* These files have two lines for a protocol: its columns' names, and their values. */
struct protocol_series {
	struct series_type type;
	enum file_id file;
	const char *protocol;
	const char *column;
};

static const struct protocol_series protocol_series[] = {
	{{"tcp.sent-segments", "count"}, FILE_PROTOCOLS, "Tcp", "OutSegs"},
	{{"tcp.retransmits", "count"}, FILE_PROTOCOLS, "Tcp", "RetransSegs"},
	{{"tcp.receive-errors", "count"}, FILE_PROTOCOLS, "Tcp", "InErrs"},
	{{"tcp.listen-drops", "count"}, FILE_EXTENDED_PROTOCOLS, "TcpExt", "ListenDrops"},
	{{"udp.receive-errors", "count"}, FILE_PROTOCOLS, "Udp", "InErrors"},
};

static int64_t sum_keys(const char *text, const struct keyed_series *series)
{
	int64_t sum = -1;

	for (size_t i = 0; i < ARRAY_LENGTH(series->keys) && series->keys[i]; i++) {
		int64_t number = statistics_number(text, series->keys[i]);

		if (number >= 0)
			sum = (sum < 0 ? 0 : sum) + number;
	}
	return series->factor ? sum * series->factor : sum;
}

static int64_t protocol_number(const char *text, const struct protocol_series *series)
{
	const char *names = statistics_find(text, series->protocol);
	const char *values = statistics_find(names, series->protocol);

	while (values && *names == ' ' && *values == ' ') {
		size_t size = strcspn(++names, " \n");

		if (size == strlen(series->column) && text_starts_with(names, series->column))
			return strtoll(values, NULL, 10);
		names += size;
		values += 1 + strcspn(values + 1, " \n");
	}
	return -1;
}

static void log_cpu(const char *number, struct meter_log *log)
{
	static const struct series_type types[] = {
		{"cpu.user-time", "ns"},   {"cpu.system-time", "ns"}, {"cpu.interrupt-time", "ns"},
		{"cpu.iowait-time", "ns"}, {"cpu.steal-time", "ns"},  {"cpu.idle-time", "ns"},
	};
	char *columns = NULL;
	AUTO_FREE char *subject = text_format("%lu", strtoul(number, &columns, 10));
	struct cpu_line line = cpu_line_parse(columns);
	const int64_t totals_ns[] = {
		line.times_ns[CPU_USER] + line.times_ns[CPU_NICE],
		line.times_ns[CPU_SYSTEM],
		line.times_ns[CPU_IRQ] + line.times_ns[CPU_SOFTIRQ],
		line.times_ns[CPU_IOWAIT],
		line.times_ns[CPU_STEAL],
		line.times_ns[CPU_IDLE],
	};

	for (size_t i = 0; i < ARRAY_LENGTH(types); i++)
		meter_log_note(log, &types[i], subject, totals_ns[i]);
}

static void log_cpus(const char *stat, struct meter_log *log)
{
	for (const char *line = stat; line && (line = strstr(line, "\ncpu"));) {
		line += strlen("\ncpu");
		if (isdigit((unsigned char)*line))
			log_cpu(line, log);
	}
}

static void log_differences(char *const texts[FILE_COUNT], struct meter_log *log)
{
	static const struct series_type runnable = {"scheduler.runnable", "count", SERIES_LEVEL};
	static const struct series_type swap = {"memory.swap-used-bytes", "bytes", SERIES_LEVEL};
	int64_t swap_total = statistics_number(texts[FILE_MEMORY], "SwapTotal");
	int64_t swap_free = statistics_number(texts[FILE_MEMORY], "SwapFree");

	/* Whoever reads the file is one of those that it counts. */
	meter_log_note(log, &runnable, NULL,
		       statistics_number(texts[FILE_STAT], "procs_running") - 1);
	meter_log_note(log, &swap, NULL, swap_free < 0 ? -1 : swap_total - swap_free);
}

static void kernel_read(struct meter *meter, struct meter_log *log)
{
	struct kernel_meter *kernel = (struct kernel_meter *)meter;
	char *texts[FILE_COUNT];

	for (int file = 0; file < FILE_COUNT; file++)
		texts[file] = statistics_file_read(&kernel->files[file]);
	log_cpus(texts[FILE_STAT], log);
	log_differences(texts, log);
	for (size_t i = 0; i < ARRAY_LENGTH(keyed_series); i++) {
		const struct keyed_series *series = &keyed_series[i];

		meter_log_note(log, &series->type, NULL, sum_keys(texts[series->file], series));
	}
	for (size_t i = 0; i < ARRAY_LENGTH(protocol_series); i++) {
		const struct protocol_series *series = &protocol_series[i];

		meter_log_note(log, &series->type, NULL,
			       protocol_number(texts[series->file], series));
	}
	meter->due_ns = meter_next_reading_ns(log->time_ns);
}

static void kernel_destroy(struct meter *meter)
{
	for (int file = 0; file < FILE_COUNT; file++)
		statistics_file_deinit(&((struct kernel_meter *)meter)->files[file]);
	free(meter);
}

struct meter *kernel_meter_create(void)
{
	static const struct meter_operations operations = {kernel_read, kernel_read, kernel_read,
							   kernel_destroy};
	struct kernel_meter *kernel = NEW(struct kernel_meter);

	kernel->meter.operations = &operations;
	for (int file = 0; file < FILE_COUNT; file++)
		kernel->files[file].path = paths[file];
	return &kernel->meter;
}
