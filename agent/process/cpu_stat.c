#include "agent/process/cpu_stat.h"

#include <ctype.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/text.h"

struct cpu_line cpu_line_parse(const char *columns)
{
	int64_t tick_ns = NS_PER_S / sysconf(_SC_CLK_TCK);
	struct cpu_line line = {0};

	for (int state = 0; columns && state < CPU_STATE_COUNT; state++) {
		char *end = NULL;

		line.times_ns[state] = strtoll(columns, &end, 10) * tick_ns;
		columns = end;
	}
	return line;
}

struct cpu_times cpu_line_busy(const struct cpu_line *line)
{
	const int64_t *times_ns = line->times_ns;

	return (struct cpu_times){
		.user_ns = times_ns[CPU_USER] + times_ns[CPU_NICE],
		.system_ns = times_ns[CPU_SYSTEM] + times_ns[CPU_IRQ] + times_ns[CPU_SOFTIRQ],
	};
}

static void add_columns(const char *columns, struct cpu_stat *sum)
{
	struct cpu_line line = cpu_line_parse(columns);
	struct cpu_times busy = cpu_line_busy(&line);

	sum->busy.user_ns += busy.user_ns;
	sum->busy.system_ns += busy.system_ns;
	sum->steal_ns += line.times_ns[CPU_STEAL];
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
