/* What held up a whole machine, from the figures of a system run. See docs/system.md. */
#include <math.h>

#include "core/findings/rules.h"
#include "core/query/system/system.h"
#include "core/query/units.h"

/* A resource is saturated if it is full for this share of the run. */
#define LEAST_FULL_SHARE 0.25

#define FULL_CPUS 0.95
#define FULL_DEVICE 0.85
#define NOTABLE_STEAL 0.05
#define NOTABLE_PRESSURE 0.05
#define NOTABLE_STALL_NS 100e6		 /* one hiccup can be a large share of a short run */
#define NOTABLE_SWAPPING (1024.0 * 1024) /* bytes a second, each way */
#define NOTABLE_QUEUE 2.0
#define NOTABLE_LOSS 0.02

enum {
	/* Any network loses a few packets. */
	NOTABLE_LOSSES = 50,
	NOTABLE_ERRORS = 5
};

static double mean_of(const struct machine_use *use, enum resource resource, const char *name)
{
	return machine_use_named(use, resource, name, NULL).mean;
}

static double total_of(const struct machine_use *use, enum resource resource, const char *name)
{
	return machine_use_named(use, resource, name, NULL).total;
}

static double share_of_time_above(const struct machine_use *use,
				  const struct machine_figure *figure, double level)
{
	double above = 0;
	double whole = 0;

	for (size_t i = 0; i < use->buckets.count; i++) {
		whole += figure->weights[i];
		if (figure->sums[i] >= level * figure->weights[i])
			above += figure->weights[i];
	}
	return whole > 0 ? above / whole : 0;
}

/* Says nothing of a figure that is unknown or zero. */
static void cite(struct finding *finding, const struct machine_use *use, enum resource resource,
		 const char *name, const struct device *device)
{
	const struct figure_type *type = figure_type_find(resource, name);
	struct machine_figure figure = machine_use_figure(use, resource, type, device);

	if (!(figure.peak > 0))
		return;

	AUTO_FREE char *mean = units_format(figure.mean, type->unit);
	AUTO_FREE char *peak = units_format(figure.peak, type->unit);

	if (type->aspect == ASPECT_ERRORS)
		finding_add_evidence(finding, "%s: %.0f in all.", type->label, figure.total);
	else
		finding_add_evidence(finding, "%s: %s on average, and up to %s.", type->label, mean,
				     peak);
}

/* Links to the processes in that order, and names the first of them. */
static void cite_heaviest(struct finding *finding, const struct machine_use *use,
			  const char *member, const char *unit, const char *what)
{
	AUTO_FREE char *sort = text_format("-%s", member);
	AUTO_JSON json_t *processes = NULL;

	error_destroy(query_processes(
		use->profile, &(struct processes_request){.sort = sort, .limit = 1}, &processes));

	const json_t *row = json_array_get(json_object_get(processes, "rows"), 0);
	AUTO_FREE char *amount = units_format(json_get_number(row, member), unit);

	finding->view = "processes";
	finding_set_parameter(finding, "sort", sort);
	if (json_get_number(row, member) > 0)
		finding_add_evidence(finding, "%s %.64s (PID %lld), with %s%s.", what,
				     json_get_text(row, "name"),
				     (long long)json_get_integer(row, "pid"), amount,
				     text_equals(unit, "share") ? " of one CPU" : "");
}

static void link_to_device(struct finding *finding, enum resource resource,
			   const struct device *device)
{
	finding->view = "summary";
	finding_set_parameter(finding, "show", resource_types[resource].name);
	if (device)
		finding_set_parameter(finding, resource_types[resource].name, device->name);
}

static void check_cpus(const struct machine_use *use, struct findings *findings)
{
	struct machine_figure taken = machine_use_named(use, RESOURCE_CPU, "busy", NULL);
	struct machine_figure steal = machine_use_named(use, RESOURCE_CPU, "steal", NULL);

	for (size_t i = 0; i < use->buckets.count; i++)
		taken.sums[i] += steal.sums[i];

	double share = share_of_time_above(use, &taken, FULL_CPUS);

	if (share < LEAST_FULL_SHARE)
		return;

	struct finding *finding = finding_add(findings, "cpus-saturated", "CPUs saturated", share);
	AUTO_FREE char *percent = units_format_share(share);

	finding->text = text_format("Every CPU was busy for %s of the run.", percent);
	cite(finding, use, RESOURCE_CPU, "runnable", NULL);
	cite(finding, use, RESOURCE_CPU, "pressure", NULL);
	cite_heaviest(finding, use, "cpu_share", "share", "The busiest was");
	finding->advice = text_copy("Find the hotspots of the busiest processes, run fewer at "
				    "once, or add CPUs.");
}

static void check_steal(const struct machine_use *use, struct findings *findings)
{
	double share = mean_of(use, RESOURCE_CPU, "steal");

	if (!(share >= NOTABLE_STEAL))
		return;

	struct finding *finding = finding_add(findings, "cpus-stolen", "CPU time stolen", share);
	AUTO_FREE char *percent = units_format_share(share);

	finding->text = text_format("The hypervisor withheld %s of the CPUs' time.", percent);
	cite(finding, use, RESOURCE_CPU, "steal", NULL);
	link_to_device(finding, RESOURCE_CPU, NULL);
	finding->advice = text_copy("The host is overcommitted, or a burstable instance has spent "
				    "its credit. Move to dedicated CPUs before you trust timings.");
}

/* Little free memory is no sign, as Linux fills it with cache. Nor is paging out what is idle. */
static void check_memory(const struct machine_use *use, struct findings *findings)
{
	double pressure = mean_of(use, RESOURCE_MEMORY, "pressure");
	double kills = total_of(use, RESOURCE_MEMORY, "oom-kills");
	bool swaps = mean_of(use, RESOURCE_MEMORY, "swap-in") >= NOTABLE_SWAPPING &&
		     mean_of(use, RESOURCE_MEMORY, "swap-out") >= NOTABLE_SWAPPING;
	bool stalls = pressure >= NOTABLE_PRESSURE &&
		      pressure * use->buckets.length_ns >= NOTABLE_STALL_NS;

	if (!(kills > 0) && !swaps && !stalls)
		return;

	struct finding *finding =
		finding_add(findings, "memory-short", "Short of memory", pressure);
	AUTO_FREE char *percent = units_format_share(pressure);

	if (kills > 0)
		finding->text = text_format("The kernel killed %.0f process%s for lack of memory.",
					    kills, kills == 1 ? "" : "es");
	else if (stalls)
		finding->text =
			text_format("Threads waited for memory for %s of the run.", percent);
	else
		finding->text = text_copy("The machine swapped both in and out.");
	cite(finding, use, RESOURCE_MEMORY, "used-share", NULL);
	cite(finding, use, RESOURCE_MEMORY, "swap-in", NULL);
	cite(finding, use, RESOURCE_MEMORY, "major-faults", NULL);
	cite_heaviest(finding, use, "resident_bytes", "bytes", "The largest was");
	finding->advice = text_copy("Shrink the largest processes or add memory. If much of it is "
				    "available, a cgroup has reached its own limit.");
}

static void add_full_disk(const struct machine_use *use, const struct device *disk, double share,
			  struct findings *findings)
{
	struct finding *finding = finding_add(findings, "disk-saturated", "Disk saturated", share);
	AUTO_FREE char *percent = units_format_share(share);
	bool is_read = machine_use_named(use, RESOURCE_DISK, "read-bytes", disk).mean >
		       machine_use_named(use, RESOURCE_DISK, "write-bytes", disk).mean;

	finding->text = text_format("The disk %.64s was hardly ever idle for %s of the run, and "
				    "work waited for it.",
				    disk->name, percent);
	cite(finding, use, RESOURCE_DISK, "queue", disk);
	cite(finding, use, RESOURCE_DISK, is_read ? "read-wait" : "write-wait", disk);
	cite(finding, use, RESOURCE_DISK, "pressure", NULL);
	cite_heaviest(finding, use, is_read ? "read_bytes_per_s" : "write_bytes_per_s", "bytes/s",
		      is_read ? "The largest reader was" : "The largest writer was");
	finding->advice =
		text_copy("Record the waits of the processes that use it. Larger requests "
			  "and fewer syncs help; an SSD may also take more at once.");
}

/* An SSD that always has one request under way need not hold anything up. */
static void check_disks(const struct machine_use *use, struct findings *findings)
{
	bool has_pressure = mean_of(use, RESOURCE_DISK, "pressure") >= 2 * NOTABLE_PRESSURE;
	const struct device *fullest = NULL;
	double highest = 0;

	VECTOR_EACH(disk, &use->devices[RESOURCE_DISK]) {
		struct machine_figure busy = machine_use_named(use, RESOURCE_DISK, "busy", disk);
		double share = share_of_time_above(use, &busy, FULL_DEVICE);

		if (disk->is_in_total && share >= LEAST_FULL_SHARE && share > highest &&
		    (has_pressure ||
		     machine_use_named(use, RESOURCE_DISK, "queue", disk).peak >= NOTABLE_QUEUE)) {
			fullest = disk;
			highest = share;
		}
	}
	if (fullest)
		add_full_disk(use, fullest, highest, findings);
}

static void check_disk_errors(const struct machine_use *use, struct findings *findings)
{
	double errors = total_of(use, RESOURCE_DISK, "errors");

	if (!(errors > 0))
		return;

	struct finding *finding = finding_add(findings, "disk-errors", "Disk errors", NAN);

	finding->text = text_format("%.0f disk command%s ended in an error.", errors,
				    errors == 1 ? "" : "s");
	link_to_device(finding, RESOURCE_DISK, NULL);
	finding->advice = text_copy("Read `dmesg` and `smartctl -a`. A command that a disk does "
				    "not know counts too.");
}

static void check_link(const struct machine_use *use, struct findings *findings)
{
	struct machine_figure busy = machine_use_named(use, RESOURCE_NETWORK, "busy", NULL);
	double share = share_of_time_above(use, &busy, FULL_DEVICE);

	if (share < LEAST_FULL_SHARE)
		return;

	struct finding *finding = finding_add(findings, "link-saturated", "Link saturated", share);
	AUTO_FREE char *percent = units_format_share(share);

	finding->text = text_format("The link of %.64s was nearly full for %s of the run.",
				    busy.device->name, percent);
	cite(finding, use, RESOURCE_NETWORK, "received-bytes", busy.device);
	cite(finding, use, RESOURCE_NETWORK, "sent-bytes", busy.device);
	link_to_device(finding, RESOURCE_NETWORK, busy.device);
	finding->advice = text_copy("Send less, compress it, or use a faster link.");
}

static bool loses(double lost, double all)
{
	return lost >= NOTABLE_LOSSES && lost >= NOTABLE_LOSS * all;
}

/* What went wrong, or NULL. */
static const char *network_fault(const struct machine_use *use)
{
	const enum resource network = RESOURCE_NETWORK;
	double packets =
		total_of(use, network, "received-packets") + total_of(use, network, "sent-packets");

	if (total_of(use, network, "errors") >= NOTABLE_ERRORS)
		return "A network interface reported errors.";
	if (total_of(use, network, "listen-drops") >= NOTABLE_ERRORS)
		return "Connections were dropped before a server accepted them.";
	if (loses(total_of(use, network, "retransmits"), total_of(use, network, "tcp-segments")))
		return "TCP had to send many segments again.";
	if (loses(total_of(use, network, "udp-errors"), packets))
		return "Many UDP datagrams could not be delivered.";
	/* Frames of protocols that nobody listens to count as dropped too, a few each second. */
	if (loses(total_of(use, network, "drops"), packets) && mean_of(use, network, "drops") >= 10)
		return "A network interface dropped many packets.";
	return NULL;
}

static void check_network_errors(const struct machine_use *use, struct findings *findings)
{
	static const char *const cited[] = {"errors", "listen-drops", "retransmits", "udp-errors",
					    "drops"};
	const char *fault = network_fault(use);

	if (!fault)
		return;

	struct finding *finding = finding_add(findings, "network-errors", "Network errors", NAN);

	finding->text = text_copy(fault);
	for (size_t i = 0; i < ARRAY_LENGTH(cited); i++)
		cite(finding, use, RESOURCE_NETWORK, cited[i], NULL);
	link_to_device(finding, RESOURCE_NETWORK, NULL);
	finding->advice = text_copy("`ethtool -S` and `nstat` tell more. Look for a bad link, "
				    "congestion, or a reader that falls behind its queue.");
}

/* One thread, or one queue's interrupts, can be a limit on a machine that is mostly idle. */
static char *full_cpus_text(const struct machine_use *use)
{
	const struct device *first = NULL;
	size_t count = 0;

	VECTOR_EACH(cpu, &use->devices[RESOURCE_CPU]) {
		if (machine_use_named(use, RESOURCE_CPU, "busy", cpu).mean >= FULL_CPUS && !count++)
			first = cpu;
	}
	if (count > 1)
		return text_format(", but %zu of them were full", count);
	return first ? text_format(", but CPU %.16s was full", first->name) : text_copy("");
}

static void add_calm(const struct machine_use *use, struct findings *findings)
{
	double busy = mean_of(use, RESOURCE_CPU, "busy");

	if (isnan(busy))
		return;

	AUTO_FREE char *percent = units_format_share(busy);

	AUTO_FREE char *remark = full_cpus_text(use);

	finding_add(findings, "machine-calm", "Nothing saturated", NAN)->text = text_format(
		"No resource of the machine was saturated for long. The CPUs were %s busy%s.",
		percent, remark);
}

void find_machine_limits(const struct survey *survey, struct findings *findings)
{
	AUTO(machine_use) struct machine_use use = {0};
	size_t count = findings->list.count;

	if (!profile_is_system(survey->profile))
		return;
	machine_use_init(&use, survey->profile);
	if (use.buckets.length_ns < USE_SHORTEST_RUN_NS)
		return;
	check_cpus(&use, findings);
	check_steal(&use, findings);
	check_memory(&use, findings);
	check_disks(&use, findings);
	check_disk_errors(&use, findings);
	check_link(&use, findings);
	check_network_errors(&use, findings);
	if (findings->list.count == count)
		add_calm(&use, findings);
}
