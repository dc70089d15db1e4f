#include "core/findings/rules.h"
#include "core/findings/waiting.h"
#include "core/query/units.h"

#define LEAST_CALLS 50
#define MOST_BYTES_PER_CALL 512
#define LEAST_SHARE 0.25

/* A synced page is clean again, so the next small write sends the whole of it once more. */
#define LEAST_STORED_BYTES_PER_CALL 2048

enum {
	LEAST_SITE_SAMPLES = 3
};

static void conclude(const struct survey *survey, const char *claim, struct finding *finding)
{
	const struct activity_choice calls = {IN_SYSTEM_CALL};
	AUTO(waits) struct waits waits = {0};
	struct blame blame = {0};

	if (survey_has_waits(survey)) {
		survey_waits(survey, &waits);
		VECTOR_EACH(group, &waits.reasons) {
			if (group->reason == REASON_DISK)
				blame = blame_waits(survey, group);
		}
		blame_conclude(&blame, survey, claim, finding);
		finding_set_parameter(finding, "metric", WAIT_TIME_METRIC);
		return;
	}
	finding->next_analysis = "wait";
	if (survey_cost(survey, calls).samples >= LEAST_SITE_SAMPLES)
		blame = blame_cpu_time(survey, calls);
	finding->text = text_format("%s.", claim);
	blame_suggest(&blame, survey, "the costliest system call", finding);
}

void find_synchronous_writes(const struct survey *survey, struct findings *findings)
{
	double calls = survey_sum(survey, "target.write-calls", NULL);
	double bytes = survey_sum(survey, "target.write-call-bytes", NULL);
	double stored_bytes = survey_sum(survey, "target.write-bytes", NULL);
	double blocked_ns = survey_blocked_ns(survey, REASON_DISK);
	double share = blocked_ns / survey_working_ns(survey);

	if (!survey->cpu || calls < LEAST_CALLS || round(bytes / calls) > MOST_BYTES_PER_CALL ||
	    stored_bytes < LEAST_STORED_BYTES_PER_CALL * calls || !(share >= LEAST_SHARE) ||
	    blocked_ns < survey_own_elapsed_ns(survey) * LEAST_SHARE / 2)
		return;

	struct finding *finding =
		finding_add(findings, "synchronous-writes", "Small synchronous writes", share);
	AUTO_FREE char *percent = units_format_share(finding->share);
	AUTO_FREE char *count = units_format(calls, "count");
	AUTO_FREE char *size = units_format(round(bytes / calls), "bytes");
	AUTO_FREE char *stored = units_format(stored_bytes, "bytes");
	AUTO_FREE char *blocked = units_format(blocked_ns, "ns");
	AUTO_FREE char *claim = text_format(
		"Waiting for small writes to reach the disk takes %s%s of the working time",
		survey_has_waits(survey) ? "" : "about ", percent);

	finding_add_evidence(finding, "%s writes of %s on average sent %s to the disk.", count,
			     size, stored);
	finding_add_evidence(finding, "Threads were blocked on the disk for %s%s.", blocked,
			     survey_has_waits(survey) ? "" : " (estimated)");
	conclude(survey, claim, finding);
	finding->advice =
		text_copy("Sync once for many records: write a batch, call fsync, and only "
			  "then acknowledge all of it.");
}
