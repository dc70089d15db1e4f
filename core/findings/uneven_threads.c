#include "core/base/buffer.h"
#include "core/findings/blame.h"
#include "core/findings/peers.h"
#include "core/findings/rules.h"
#include "core/query/units.h"

/* By how much of the busiest thread's time the mean falls short. */
#define LEAST_IMBALANCE 0.30
/* A packaged program deals out blocks as it sees fit, and its user can do little about it. */
#define LEAST_FOREIGN_IMBALANCE 0.60
#define STANDARD_ERRORS 3

/* The busiest thread must be at work, or ready for it, for this part of its execution. */
#define LEAST_BUSY_SHARE 0.40

#define LAST_PART 0.15
#define NOTABLE_SHARE 0.20
#define QUEUED_SHARE 0.50

enum {
	LINKED_THREAD_LIMIT = 64
};

static double mean_cost(const struct peer_group *group)
{
	double sum = 0;

	VECTOR_EACH(member, &group->members)
		sum += member->cost.value;
	return sum / (double)group->members.count;
}

/* In a pool that is mostly idle, one thread takes most tasks and nobody waits for it. */
static bool holds_up_run(const struct survey *survey, const struct thread_work *busiest)
{
	double queued_ns = survey_sum(survey, "target.run-queue-time", NULL);
	double execution_ns = survey->elapsed_ns / (double)survey->profile->executions.count;

	return busiest->cost.value * (1 + queued_ns / survey->cpu_ns) >=
	       LEAST_BUSY_SHARE * execution_ns;
}

/*
 * Threads that all keep going to the end, while threads wait for CPUs, differ by the scheduler's
 * choice. Those that spin for a lock differ by luck.
 */
static bool has_other_cause(const struct survey *survey, const struct peer_group *group)
{
	const struct thread_work *busiest = &group->members.items[0];
	double span_ns = (double)busiest->last_ns - (double)busiest->first_ns;
	double queued_ns = survey_sum(survey, "target.run-queue-time", NULL);
	double contended_ns = survey_cost(survey, (struct activity_choice){CONTENDED}).value;
	bool go_on = true;

	VECTOR_EACH(member, &group->members)
		go_on &= (double)member->last_ns >= (double)busiest->last_ns - LAST_PART * span_ns;
	return contended_ns >= NOTABLE_SHARE * survey->cpu_ns ||
	       (go_on && queued_ns >= QUEUED_SHARE * survey->cpu_ns);
}

/* Goroutines move from thread to thread, so what each thread ran says nothing. */
static bool runs_goroutines(const struct profile *profile, const struct peer_group *group)
{
	const char *path = file_path(profile, group->place.file);

	return path && text_ends_with(path, ".go");
}

static bool is_uneven(const struct survey *survey, const struct peer_group *group)
{
	const struct thread_work *busiest = &group->members.items[0];
	double imbalance = 1 - mean_cost(group) / busiest->cost.value;

	return busiest->cost.value > 0 && group->place.function != NO_INDEX &&
	       !runs_goroutines(survey->profile, group) &&
	       imbalance >= (group->is_users_code ? LEAST_IMBALANCE : LEAST_FOREIGN_IMBALANCE) &&
	       imbalance * sqrt((double)busiest->cost.samples) >= STANDARD_ERRORS &&
	       holds_up_run(survey, busiest) &&
	       (imbalance >= LEAST_FOREIGN_IMBALANCE || !has_other_cause(survey, group));
}

static void link_to_timeline(struct finding *finding, const struct profile *profile,
			     const struct peer_group *group)
{
	uint32_t execution = profile->threads.items[group->members.items[0].thread].execution;
	AUTO_FREE char *number = text_format("%u", execution + 1);
	AUTO(buffer) struct buffer ids = {0};

	finding->view = "timeline";
	finding_set_parameter(finding, "metric", CPU_TIME_METRIC);
	if (profile->executions.count > 1)
		finding_set_parameter(finding, "execution", number);
	if (group->members.count > LINKED_THREAD_LIMIT)
		return;
	VECTOR_EACH(member, &group->members)
		buffer_format(&ids, "%s%u", ids.size ? "," : "", member->thread);
	finding_set_parameter(finding, "threads", buffer_text(&ids));
}

static void report(const struct survey *survey, const struct peer_group *group,
		   struct findings *findings)
{
	const struct profile *profile = survey->profile;
	const struct thread_work *busiest = &group->members.items[0];
	const struct thread *thread = &profile->threads.items[busiest->thread];
	double mean_ns = mean_cost(group);
	struct finding *finding = finding_add(findings, "uneven-threads", "Uneven threads",
					      1 - mean_ns / busiest->cost.value);
	AUTO_FREE char *place = place_text(profile, group->place);
	AUTO_FREE char *share = units_format_share(finding->share);
	AUTO_FREE char *most = units_format(busiest->cost.value, "ns");
	AUTO_FREE char *mean = units_format(mean_ns, "ns");
	AUTO_FREE char *least = units_format(VECTOR_LAST(&group->members).cost.value, "ns");

	finding->text = text_format("%zu threads run %s unevenly: with equal parts, the busiest "
				    "would have %s less to do.",
				    group->members.count, place, share);
	finding_add_evidence(finding, "The busiest, %s (TID %u), has %s of CPU time.",
			     profile_string(profile, thread->name), thread->tid, most);
	finding_add_evidence(finding, "The mean is %s, and the least is %s.", mean, least);
	finding->place = group->place;
	link_to_timeline(finding, profile, group);
	finding->advice = text_copy(
		"Cut the work into many small pieces, and let each thread take the next when it is "
		"free: a shared counter, a queue, or schedule(dynamic) in OpenMP.");
}

void find_uneven_threads(const struct survey *survey, struct findings *findings)
{
	AUTO(peer_groups) struct peer_groups groups = {0};

	if (!survey->cpu)
		return;
	peer_groups_init(&groups, survey);
	VECTOR_EACH(group, &groups.list) {
		if (is_uneven(survey, group)) {
			report(survey, group, findings);
			return;
		}
	}
}
