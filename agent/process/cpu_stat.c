#include "agent/process/cpu_stat.h"

#include <ctype.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"

/* The columns of a "cpuN" line, as in proc(5). */
enum column {
	COLUMN_USER,
	COLUMN_NICE,
	COLUMN_SYSTEM,
	COLUMN_IDLE,
	COLUMN_IOWAIT,
	COLUMN_IRQ,
	COLUMN_SOFTIRQ,
	COLUMN_STEAL,
	COLUMN_COUNT
};

static void add_columns(char *next, struct cpu_stat *sum)
{
	int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
	int64_t times[COLUMN_COUNT];

	for (int column = 0; column < COLUMN_COUNT; column++)
		times[column] = strtoll(next, &next, 10) * tick_ns;
	sum->busy.user_ns += times[COLUMN_USER] + times[COLUMN_NICE];
	sum->busy.system_ns += times[COLUMN_SYSTEM] + times[COLUMN_IRQ] + times[COLUMN_SOFTIRQ];
	sum->steal_ns += times[COLUMN_STEAL];
}

struct cpu_stat cpu_stat_read(const struct number_list *cpus)
{
	AUTO_FREE char *text = file_read_setting("/proc/stat");
	struct cpu_stat sum = {0};
	char *rest = text;

	for (char *line; (line = strsep(&rest, "\n")) && text_starts_with(line, "cpu");) {
		char *next = line + strlen("cpu");

		if (!isdigit((unsigned char)*next))
			continue;

		uint32_t cpu = (uint32_t)strtoul(next, &next, 10);

		if (cpus->count == 0 || number_list_has(cpus, cpu))
			add_columns(next, &sum);
	}
	return sum;
}
