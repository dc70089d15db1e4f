/* A verdict's sentence and its advice. */
#include "core/findings/verdict.h"
#include "core/query/units.h"

/* How a part reads in a legend, after "Waiting", and what to try if it is the cause. */
static const struct part_words {
	const char *name; /* of a reason, its own */
	const char *label;
	const char *phrase;
	const char *advice;
} part_words[PART_COUNT] = {
	[PART_USER] = {"user", "User code"},
	[PART_KERNEL] = {"kernel", "Kernel"},
	[PART_CROWDED] = {"run-queue", "Waiting for a CPU", "because other programs had the CPUs",
			  "Find out what else runs here, and move it or the program. Until then, "
			  "elapsed times say little about the code."},
	[PART_THROTTLED] = {"throttled", "Throttled", "because its cgroup's CPU quota was used up",
			    "Raise the CPU limit of its container or unit, or use no more threads "
			    "than the quota has CPUs."},
	[PART_STOLEN] = {"stolen", "Stolen", "because the hypervisor ran other machines",
			 "Move to dedicated CPUs, or see whether the instance has run out of burst "
			 "credits."},
	[PART_BLOCKED + REASON_CPU] = {NULL, "Waiting for a CPU", "for a CPU"},
	[PART_BLOCKED + REASON_LOCK] = {NULL, "Locks", "for locks",
					"Hold the busiest lock for less time, or give each thread "
					"or process data of its own."},
	[PART_BLOCKED + REASON_DISK] = {NULL, "Disk", "for the disk",
					"Read and write in larger pieces, and sync less often."},
	[PART_BLOCKED + REASON_NETWORK] = {NULL, "Network", "for the network",
					   "Make fewer round trips, or profile the other end. If "
					   "this is a server, it had little to do: record it under "
					   "load."},
	[PART_BLOCKED + REASON_PIPE] = {NULL, "Pipes", "for a pipe or a terminal",
					"The program at the other end sets the pace: profile that, "
					"or the whole pipeline."},
	[PART_BLOCKED + REASON_SLEEP] = {NULL, "Timers", "for timers",
					 "Look for sleeps, polling and timeouts, and wait for the "
					 "event itself instead."},
	[PART_BLOCKED + REASON_CHILD] = {NULL, "Children", "for a child process",
					 "The work is in a process that was not recorded: profile "
					 "that one."},
	[PART_BLOCKED + REASON_CONDITION] =
		{NULL, "Conditions", "for timers or conditions",
		 "Its threads all wait for work, a signal or a timeout. Look for sleeps and "
		 "timeouts, or record a service under load."},
	[PART_BLOCKED + REASON_MEMORY] = {NULL, "Memory", "for memory"},
	[PART_BLOCKED + REASON_OTHER] = {NULL, "Other waits", "for a device, or stopped"},
	[PART_BLOCKED + REASON_UNKNOWN] = {"blocked", "Blocked, reason not seen",
					   "for something that could not be seen"},
	[PART_IDLE] = {"idle", "Not used"},
	[PART_UNKNOWN] = {"unknown", "Not known"},
};

const char *time_part_name(size_t part)
{
	return part_words[part].name ? part_words[part].name
				     : wait_reason_names[part - PART_BLOCKED];
}

const char *time_part_label(size_t part)
{
	return part_words[part].label;
}

static const char *subject_of(const struct verdict *verdict)
{
	if (verdict->figures.is_of_cpus)
		return "machine";
	return verdict->figures.is_of_cgroup ? "cgroup" : "program";
}

static void say(struct finding *finding, const char *title, char *rest, const char *advice)
{
	finding->title = text_copy(title);
	finding->text = text_format("%s: %s.", title, rest);
	finding->advice = text_copy(advice);
	free(rest);
}

static void explain_waiting(const struct verdict *verdict, const char *share,
			    struct finding *finding)
{
	const struct part_words *cause = &part_words[verdict->cause];
	double cause_share = time_share(&verdict->time, verdict->cause, verdict->cause);
	AUTO_FREE char *title = text_format("Waiting %s", cause->phrase);
	double kernel_share = time_share(&verdict->time, PART_KERNEL, PART_KERNEL);
	AUTO_FREE char *part = units_format_share(cause_share);
	AUTO_FREE char *kernel = units_format_share(kernel_share);

	if (verdict->figures.is_of_cpus)
		say(finding, title,
		    text_format(
			    "the CPUs stood idle with storage requests open for %s of their time",
			    share),
		    cause->advice);
	else if (kernel_share > cause_share)
		say(finding, title,
		    text_format("that takes %s of the %s's time, and the kernel %s", part,
				subject_of(verdict), kernel),
		    cause->advice);
	else if (verdict->share - cause_share < 0.05)
		say(finding, title,
		    text_format("that takes %s of the %s's time", part, subject_of(verdict)),
		    cause->advice);
	else
		say(finding, title,
		    text_format("that takes %s of the %s's time, and all its waits %s", part,
				subject_of(verdict), share),
		    cause->advice);
}

static void explain_memory(const struct verdict *verdict, const char *share,
			   struct finding *finding)
{
	static const char *const signs[] = {
		[MEMORY_THRASHING] = "pages that its cgroup's limit evicts are read again",
		[MEMORY_SWAPPING] = "pages are swapped out and read back",
		[MEMORY_STALLING] = "threads wait for memory to be reclaimed",
	};

	say(finding, "Short of memory",
	    verdict->memory == MEMORY_KILLED
		    ? text_copy("the kernel killed the program at its memory limit")
		    : text_format("%s, and %s of the time goes to the disk and the kernel",
				  signs[verdict->memory], share),
	    "Give it more memory, or make the data that it works on at one time smaller.");
}

static void explain_mixed(const struct verdict *verdict, struct finding *finding)
{
	const struct time_division *time = &verdict->time;
	double unknown_share = time_share(time, PART_UNKNOWN, PART_UNKNOWN);
	AUTO_FREE char *running = units_format_share(time_share(time, PART_USER, PART_KERNEL));
	AUTO_FREE char *blocked = units_format_share(time_share(time, PART_BLOCKED, PART_IDLE));
	AUTO_FREE char *unknown = units_format_share(unknown_share);

	if (unknown_share >= 0.2)
		say(finding, "No verdict",
		    text_format("where %s of the time went could not be seen", unknown), NULL);
	else
		say(finding, "Mixed",
		    text_format("the %s runs for %s of its time, and is blocked for %s",
				subject_of(verdict), running, blocked),
		    "Both its hot functions and its waits are worth a look.");
}

static void explain_none(const struct verdict *verdict, struct finding *finding)
{
	const struct triage_figures *figures = &verdict->figures;
	AUTO_FREE char *elapsed = units_format(figures->elapsed_ns, "ns");

	if (verdict->kind == VERDICT_NO_DATA)
		say(finding, "No verdict",
		    text_copy(figures->covered_ns > 0
				      ? "readings of the target cover too little of this run"
				      : "this run has no readings of its target"),
		    NULL);
	else if (figures->is_unfinished)
		say(finding, "No verdict", text_copy("too little has been recorded"), NULL);
	else
		say(finding, "Too short to judge", text_format("the run took %s", elapsed),
		    "Give the program enough work for a second or more.");
}

void verdict_explain(const struct verdict *verdict, struct finding *finding)
{
	bool is_of_cpus = verdict->figures.is_of_cpus;
	AUTO_FREE char *share = units_format_share(verdict->share);

	switch (verdict->kind) {
	case VERDICT_CPU_BOUND:
		say(finding, "CPU-bound",
		    is_of_cpus ? text_format("the CPUs are busy for %s of their time", share)
			       : text_format("running on a CPU takes %s of the %s's time", share,
					     subject_of(verdict)),
		    "Make the hottest functions cheaper, or call them less often.");
		break;
	case VERDICT_KERNEL_HEAVY:
		say(finding, "Kernel-heavy",
		    text_format("%s of the CPU time is in the kernel", share),
		    "Make fewer system calls, page faults and processes: work in larger pieces, "
		    "and keep memory instead of freeing and allocating it again.");
		break;
	case VERDICT_WAIT_BOUND:
		explain_waiting(verdict, share, finding);
		break;
	case VERDICT_CPU_STARVED:
		say(finding, "Starved of CPU",
		    text_format("the %s could not run for %s of its time, mainly %s",
				subject_of(verdict), share, part_words[verdict->cause].phrase),
		    part_words[verdict->cause].advice);
		break;
	case VERDICT_MEMORY_SHORT:
		explain_memory(verdict, share, finding);
		break;
	case VERDICT_MIXED:
		explain_mixed(verdict, finding);
		break;
	case VERDICT_IDLE:
		say(finding, "CPU to spare",
		    text_format("the CPUs are busy for %s of their time", share),
		    "One process can still be held up. Record it by itself for a verdict of its "
		    "own.");
		break;
	default:
		explain_none(verdict, finding);
	}
	if (verdict->time.whole_ns > 0)
		verdict_add_evidence(verdict, finding);
}
