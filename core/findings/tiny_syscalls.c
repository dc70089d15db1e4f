#include "core/findings/blame.h"
#include "core/findings/rules.h"
#include "core/query/units.h"

/* Reads and writes, which the kernel counts. */
#define MOST_BYTES_PER_CALL 512
#define LEAST_CALLS 5000
#define LEAST_CALLS_SHARE 0.10
#define LEAST_TRANSFER_SHARE 0.25
/* Without the kernel's stacks, system time counts if such calls alone can account for it. */
#define MOST_NS_PER_CALL 10000

/* Any calls, by the time that goes into entering and leaving the kernel. */
#define LEAST_CROSSING_SHARE 0.20
/* Samples of user mode see only the smaller part of that. */
#define LEAST_USER_CROSSING_SHARE 0.10
#define LEAST_SYSTEM_SHARE 0.25
/* Transfers of this size have nothing left to gain from being fewer. */
#define AMPLE_BYTES_PER_CALL 32768
#define MOST_CROSSING_NS_PER_CALL 2000

enum {
	LEAST_SITE_SAMPLES = 3
};

static const struct activity_choice transfers = {TRANSFERRING, FAULTING};
static const struct activity_choice crossings = {CROSSING, LOCKING | ALLOCATING};

struct traffic {
	const char *name;
	double calls;
	double bytes;
};

static bool is_small(struct traffic traffic)
{
	return round(traffic.bytes / traffic.calls) <= MOST_BYTES_PER_CALL;
}

/* Reads, writes or both, as far as each is a fair part of the calls. */
static struct traffic small_traffic(const struct survey *survey)
{
	struct traffic reads = {"reads", survey_sum(survey, "target.read-calls", NULL),
				survey_sum(survey, "target.read-call-bytes", NULL)};
	struct traffic writes = {"writes", survey_sum(survey, "target.write-calls", NULL),
				 survey_sum(survey, "target.write-call-bytes", NULL)};
	struct traffic both = {"reads and writes", reads.calls + writes.calls,
			       reads.bytes + writes.bytes};

	/* Where large transfers go the other way, the time is theirs. */
	if (!is_small(both))
		return (struct traffic){0};
	if (fmin(reads.calls, writes.calls) >= LEAST_CALLS_SHARE * both.calls)
		return both;
	return reads.calls > writes.calls ? reads : writes;
}

static struct finding *add_finding(const struct survey *survey, struct findings *findings,
				   double cost_ns)
{
	struct finding *finding = finding_add(findings, "tiny-syscalls", "Many tiny system calls",
					      cost_ns / survey->cpu_ns);

	finding_set_parameter(finding, "metric", CPU_TIME_METRIC);
	return finding;
}

static bool explains_system_time(const struct survey *survey, struct traffic traffic,
				 struct amount user_cost)
{
	double system_ns = survey->unexplained_kernel_ns;
	double cost_ns = user_cost.value + system_ns;

	return system_ns >= LEAST_UNEXPLAINED_NS && system_ns <= MOST_NS_PER_CALL * traffic.calls &&
	       cost_ns >= LEAST_TRANSFER_SHARE * survey->cpu_ns && survey_matters(survey, cost_ns);
}

static bool report_transfers(const struct survey *survey, struct findings *findings)
{
	struct traffic traffic = small_traffic(survey);
	double unexplained_ns = survey->unexplained_kernel_ns;
	bool is_estimate = unexplained_ns > 0;
	struct amount cost =
		survey_cost(survey, is_estimate ? (struct activity_choice){TRANSFERRING, IN_KERNEL}
						: transfers);

	if (traffic.calls < LEAST_CALLS || !is_small(traffic))
		return false;
	if (is_estimate ? !explains_system_time(survey, traffic, cost)
			: !survey_is_notable(survey, cost, LEAST_TRANSFER_SHARE))
		return false;

	struct blame blame = cost.samples >= LEAST_SITE_SAMPLES ? blame_cpu_time(survey, transfers)
								: (struct blame){0};
	struct finding *finding = add_finding(survey, findings, cost.value + unexplained_ns);
	AUTO_FREE char *share = units_format_share(finding->share);
	AUTO_FREE char *calls = units_format(traffic.calls, "count");
	AUTO_FREE char *size = units_format(round(traffic.bytes / traffic.calls), "bytes");
	AUTO_FREE char *claim = text_format("Small %s take %s%s of the CPU time", traffic.name,
					    is_estimate ? "up to " : "", share);

	finding_add_evidence(finding, "The kernel counted %s %s, of %s on average.", calls,
			     traffic.name, traffic.bytes ? size : "0 B");
	if (is_estimate)
		finding_add_evidence(finding,
				     "The share is an estimate from the system time, as the "
				     "run has no stacks of the kernel.");
	else
		finding_add_cost(finding, survey, cost, "in calls that read or write");
	blame_conclude(&blame, survey, claim, finding);
	finding->advice = text_copy(
		"Move more with each call: read and write through a buffer of 64 KiB or so, gather "
		"pieces with writev, and do not flush after each line.");
	return true;
}

static bool is_of_ample_transfers(const struct survey *survey, double crossing_ns)
{
	double calls = survey_sum(survey, "target.read-calls", NULL) +
		       survey_sum(survey, "target.write-calls", NULL);
	double bytes = survey_sum(survey, "target.read-call-bytes", NULL) +
		       survey_sum(survey, "target.write-call-bytes", NULL);

	return crossing_ns <= MOST_CROSSING_NS_PER_CALL * calls &&
	       bytes >= AMPLE_BYTES_PER_CALL * calls;
}

static void report_crossings(const struct survey *survey, struct findings *findings)
{
	struct amount cost = survey_cost(survey, crossings);
	bool is_partial = survey->hidden_kernel_ns >= LEAST_SYSTEM_SHARE * survey->cpu_ns;

	if (is_of_ample_transfers(survey, cost.value))
		return;
	if (!survey_is_notable(survey, cost,
			       is_partial ? LEAST_USER_CROSSING_SHARE : LEAST_CROSSING_SHARE))
		return;

	struct blame blame = blame_cpu_time(survey, crossings);
	struct finding *finding = add_finding(survey, findings, cost.value);
	AUTO_FREE char *share = units_format_share(finding->share);
	AUTO_FREE char *claim = text_format(
		"Entering and leaving the kernel for short calls takes %s%s of the CPU time",
		survey->hidden_kernel_ns > 0 ? "at least " : "", share);

	finding_add_cost(finding, survey, cost,
			 "on the way into and out of system calls, not in their work");
	blame_conclude(&blame, survey, claim, finding);
	finding->advice = text_copy(
		"Call the kernel less often: keep answers that do not change, block instead of "
		"polling, and read, write, send or receive in larger pieces.");
}

void find_tiny_syscalls(const struct survey *survey, struct findings *findings)
{
	if (survey->cpu && !report_transfers(survey, findings))
		report_crossings(survey, findings);
}
