#include "core/query/system/figure_types.h"

#include <ctype.h>

#include "core/base/text.h"

#define MIB 1048576.0

#define SERIES(...)                                                                                \
	{                                                                                          \
		__VA_ARGS__                                                                        \
	}
#define CPU_TIMES                                                                                  \
	SERIES("cpu.user-time", "cpu.system-time", "cpu.interrupt-time", "cpu.iowait-time",        \
	       "cpu.steal-time", "cpu.idle-time")

static const struct figure_type cpu_figures[] = {
	{"busy", "Busy", ASPECT_USE, SCOPE_SUM, "share", 0.02, "vmstat us + sy",
	 SERIES("cpu.user-time", "cpu.system-time", "cpu.interrupt-time"), CPU_TIMES},
	{"user", "User", ASPECT_USE, SCOPE_SUM, "share", 0.02, "vmstat us", SERIES("cpu.user-time"),
	 CPU_TIMES},
	{"system", "System", ASPECT_USE, SCOPE_SUM, "share", 0.02, "mpstat %sys",
	 SERIES("cpu.system-time"), CPU_TIMES},
	{"interrupt", "Interrupt handlers", ASPECT_USE, SCOPE_SUM, "share", 0.02,
	 "mpstat %irq + %soft", SERIES("cpu.interrupt-time"), CPU_TIMES},
	{"iowait", "Idle, with I/O pending", ASPECT_USE, SCOPE_SUM, "share", 0.02, "vmstat wa",
	 SERIES("cpu.iowait-time"), CPU_TIMES},
	{"idle", "Idle", ASPECT_USE, SCOPE_SUM, "share", 0.02, "vmstat id", SERIES("cpu.idle-time"),
	 CPU_TIMES},
	{"switches", "Context switches", ASPECT_USE, SCOPE_MACHINE, "count/s", 500, "vmstat cs",
	 SERIES("scheduler.switches")},
	{"interrupts", "Interrupt rate", ASPECT_USE, SCOPE_MACHINE, "count/s", 500, "vmstat in",
	 SERIES("scheduler.interrupts")},
	{"forks", "New processes and threads", ASPECT_USE, SCOPE_MACHINE, "count/s", 10,
	 "sar proc/s", SERIES("scheduler.forks")},
	{"runnable", "Runnable threads", ASPECT_SATURATION, SCOPE_MACHINE, "number", 1, "vmstat r",
	 SERIES("scheduler.runnable")},
	{"load", "Load average", ASPECT_SATURATION, SCOPE_MACHINE, "number", 0.5, "sar ldavg-1",
	 SERIES("machine.load")},
	{"pressure", "CPU pressure", ASPECT_SATURATION, SCOPE_MACHINE, "share", 0.02, "sar %scpu",
	 SERIES("pressure.some:cpu")},
	{"steal", "Stolen by the hypervisor", ASPECT_SATURATION, SCOPE_SUM, "share", 0.02,
	 "vmstat st", SERIES("cpu.steal-time"), CPU_TIMES},
	{0},
};

static const struct figure_type memory_figures[] = {
	{"used-share", "Share in use", ASPECT_USE, SCOPE_MACHINE, "share", 0.02, NULL,
	 SERIES("memory.total-bytes", "-machine.available-bytes"), SERIES("memory.total-bytes")},
	{"used", "In use", ASPECT_USE, SCOPE_MACHINE, "bytes", 64 * MIB, "free used",
	 SERIES("memory.total-bytes", "-machine.available-bytes")},
	{"available", "Available", ASPECT_USE, SCOPE_MACHINE, "bytes", 64 * MIB, "free available",
	 SERIES("machine.available-bytes")},
	{"free", "Free", ASPECT_USE, SCOPE_MACHINE, "bytes", 64 * MIB, "vmstat free",
	 SERIES("memory.free-bytes")},
	{"buffers", "Buffers", ASPECT_USE, SCOPE_MACHINE, "bytes", 64 * MIB, "vmstat buff",
	 SERIES("memory.buffer-bytes")},
	{"cache", "Cache", ASPECT_USE, SCOPE_MACHINE, "bytes", 64 * MIB, "vmstat cache",
	 SERIES("memory.cache-bytes")},
	{"dirty", "Not yet written", ASPECT_USE, SCOPE_MACHINE, "bytes", 64 * MIB, "sar kbdirty",
	 SERIES("memory.dirty-bytes")},
	{"swap-used", "Swap in use", ASPECT_USE, SCOPE_MACHINE, "bytes", 16 * MIB, "vmstat swpd",
	 SERIES("memory.swap-used-bytes")},
	{"faults", "Page faults", ASPECT_USE, SCOPE_MACHINE, "count/s", 2000, "sar fault/s",
	 SERIES("memory.faults")},
	{"paged-in", "Paged in", ASPECT_USE, SCOPE_MACHINE, "bytes/s", MIB, "vmstat bi",
	 SERIES("memory.paged-in-bytes")},
	{"paged-out", "Paged out", ASPECT_USE, SCOPE_MACHINE, "bytes/s", MIB, "vmstat bo",
	 SERIES("memory.paged-out-bytes")},
	{"major-faults", "Major faults", ASPECT_SATURATION, SCOPE_MACHINE, "count/s", 10,
	 "sar majflt/s", SERIES("memory.major-faults")},
	{"swap-in", "Swapped in", ASPECT_SATURATION, SCOPE_MACHINE, "bytes/s", MIB / 8, "vmstat si",
	 SERIES("machine.swap-in-bytes")},
	{"swap-out", "Swapped out", ASPECT_SATURATION, SCOPE_MACHINE, "bytes/s", MIB / 8,
	 "vmstat so", SERIES("machine.swap-out-bytes")},
	{"scanned", "Pages scanned", ASPECT_SATURATION, SCOPE_MACHINE, "count/s", 1000,
	 "sar pgscank/s + pgscand/s", SERIES("memory.scanned-pages")},
	{"reclaim-stalls", "Reclaim stalls", ASPECT_SATURATION, SCOPE_MACHINE, "count/s", 1, NULL,
	 SERIES("memory.reclaim-stalls")},
	{"pressure", "Memory pressure", ASPECT_SATURATION, SCOPE_MACHINE, "share", 0.01,
	 "sar %smem", SERIES("pressure.some:memory")},
	{"full-pressure", "Full memory pressure", ASPECT_SATURATION, SCOPE_MACHINE, "share", 0.01,
	 "sar %fmem", SERIES("pressure.full:memory")},
	{"oom-kills", "Out-of-memory kills", ASPECT_ERRORS, SCOPE_MACHINE, "count/s", 0, NULL,
	 SERIES("memory.oom-kills")},
	{0},
};

static const struct figure_type disk_figures[] = {
	{"busy", "Busy", ASPECT_USE, SCOPE_HIGHEST, "share", 0.05, "iostat %util",
	 SERIES("disk.busy-time")},
	{"reads", "Reads", ASPECT_USE, SCOPE_SUM, "count/s", 20, "iostat r/s",
	 SERIES("disk.reads")},
	{"writes", "Writes", ASPECT_USE, SCOPE_SUM, "count/s", 20, "iostat w/s",
	 SERIES("disk.writes")},
	{"flushes", "Flushes", ASPECT_USE, SCOPE_SUM, "count/s", 10, "iostat f/s",
	 SERIES("disk.flushes")},
	{"read-bytes", "Read", ASPECT_USE, SCOPE_SUM, "bytes/s", MIB, "iostat rkB/s",
	 SERIES("disk.read-bytes")},
	{"write-bytes", "Written", ASPECT_USE, SCOPE_SUM, "bytes/s", MIB, "iostat wkB/s",
	 SERIES("disk.write-bytes")},
	{"read-wait", "Time for a read", ASPECT_SATURATION, SCOPE_SUM, "ns", 500e3,
	 "iostat r_await", SERIES("disk.read-time"), SERIES("disk.reads")},
	{"write-wait", "Time for a write", ASPECT_SATURATION, SCOPE_SUM, "ns", 500e3,
	 "iostat w_await", SERIES("disk.write-time"), SERIES("disk.writes")},
	{"queue", "Requests under way", ASPECT_SATURATION, SCOPE_SUM, "number", 0.2,
	 "iostat aqu-sz", SERIES("disk.queue-time")},
	{"blocked", "Threads waiting for I/O", ASPECT_SATURATION, SCOPE_MACHINE, "number", 1,
	 "vmstat b", SERIES("scheduler.blocked")},
	{"pressure", "I/O pressure", ASPECT_SATURATION, SCOPE_MACHINE, "share", 0.02, "sar %sio",
	 SERIES("pressure.some:io")},
	{"full-pressure", "Full I/O pressure", ASPECT_SATURATION, SCOPE_MACHINE, "share", 0.02,
	 "sar %fio", SERIES("pressure.full:io")},
	{"errors", "Disk errors", ASPECT_ERRORS, SCOPE_SUM, "count/s", 0, NULL,
	 SERIES("disk.errors")},
	{0},
};

static const struct figure_type network_figures[] = {
	{"received-bytes", "Received", ASPECT_USE, SCOPE_SUM, "bytes/s", MIB / 8, "sar rxkB/s",
	 SERIES("net.received-bytes")},
	{"sent-bytes", "Sent", ASPECT_USE, SCOPE_SUM, "bytes/s", MIB / 8, "sar txkB/s",
	 SERIES("net.sent-bytes")},
	{"received-packets", "Packets received", ASPECT_USE, SCOPE_SUM, "count/s", 100,
	 "sar rxpck/s", SERIES("net.received-packets")},
	{"sent-packets", "Packets sent", ASPECT_USE, SCOPE_SUM, "count/s", 100, "sar txpck/s",
	 SERIES("net.sent-packets")},
	{"busy", "Share of the link", ASPECT_USE, SCOPE_LINK, "share", 0.02, "sar %ifutil",
	 SERIES("net.received-bytes", "net.sent-bytes")},
	{"tcp-segments", "TCP segments sent", ASPECT_USE, SCOPE_MACHINE, "count/s", 100,
	 "sar oseg/s", SERIES("tcp.sent-segments")},
	{"drops", "Packets dropped", ASPECT_SATURATION, SCOPE_SUM, "count/s", 1,
	 "sar rxdrop/s + txdrop/s", SERIES("net.receive-drops", "net.send-drops")},
	{"retransmits", "TCP retransmits", ASPECT_SATURATION, SCOPE_MACHINE, "count/s", 1,
	 "sar retrans/s", SERIES("tcp.retransmits")},
	{"listen-drops", "Connections dropped", ASPECT_SATURATION, SCOPE_MACHINE, "count/s", 0.1,
	 NULL, SERIES("tcp.listen-drops")},
	{"errors", "Interface errors", ASPECT_ERRORS, SCOPE_SUM, "count/s", 0,
	 "sar rxerr/s + txerr/s", SERIES("net.receive-errors", "net.send-errors")},
	{"tcp-errors", "Bad TCP segments", ASPECT_ERRORS, SCOPE_MACHINE, "count/s", 0.1,
	 "sar isegerr/s", SERIES("tcp.receive-errors")},
	{"udp-errors", "UDP errors", ASPECT_ERRORS, SCOPE_MACHINE, "count/s", 0.1, "sar idgmerr/s",
	 SERIES("udp.receive-errors")},
	{0},
};

const struct resource_type resource_types[RESOURCE_COUNT] = {
	{"cpu", "CPU", "cpu.", cpu_figures},
	{"memory", "Memory", NULL, memory_figures},
	{"disk", "Disk", "disk.", disk_figures},
	{"network", "Network", "net.", network_figures},
};

const char *const aspect_names[ASPECT_COUNT] = {"use", "saturation", "errors"};

char *figure_type_title(enum resource resource, const struct figure_type *type)
{
	const char *label = type->label;
	const char *heading = resource_types[resource].label;

	if (text_starts_with(label, heading))
		return text_copy(label);
	return text_format("%s, %c%s", heading, islower(label[1]) ? tolower(label[0]) : label[0],
			   label + 1);
}

const struct figure_type *figure_type_find(enum resource resource, const char *name)
{
	const struct figure_type *type = resource_types[resource].figures;

	while (type->name && !text_equals(type->name, name))
		type++;
	return type;
}
