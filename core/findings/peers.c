#include "core/findings/peers.h"

#include <string.h>

#include "core/base/memory.h"
#include "core/query/ownership.h"

enum {
	LEADER_LIMIT = 4,
	THREAD_LIMIT = 256,
	LEADER_SAMPLES = 50,
	MEMBER_SAMPLES = 3,
	/* A thread's work is judged by this many of its stacks, and so many frames of each. */
	PROBE_LIMIT = 32,
	FRAME_LIMIT = 256,
	JOB_DEPTH = 3,
};

#define LEAST_OVERLAP 0.5

/* A peer starts in this first part of its leader's life. */
#define START_PART 0.25

struct job {
	uint64_t key;
	uint32_t frame; /* the innermost of its frames */
	enum ownership ownership;
};

struct candidate {
	struct thread_work work;
	struct job jobs[PROBE_LIMIT];
	size_t probe_count;
	size_t seen;
	bool is_taken;
};

typedef VECTOR(struct thread_work) work_vector;

static int compare_costs(const void *left, const void *right, void *context)
{
	const struct thread_work *first = left;
	const struct thread_work *second = right;
	int order = COMPARE(second->cost.value, first->cost.value);

	(void)context;
	return order ? order : COMPARE(first->thread, second->thread);
}

static void find_busiest(const struct survey *survey, work_vector *threads)
{
	const struct profile *profile = survey->profile;

	for (uint32_t i = 0; i < profile->threads.count; i++)
		VECTOR_PUSH(threads, (struct thread_work){i, {0}, INT64_MAX, -1});
	VECTOR_EACH(sample, &profile->samples) {
		if (sample->metric != survey->cpu->scale.base || sample->thread >= threads->count)
			continue;

		struct thread_work *work = &threads->items[sample->thread];

		amount_add(&work->cost,
			   (struct amount){(double)sample->weight * survey->cpu->scale.factor, 1});
		work->first_ns =
			sample->time_ns < work->first_ns ? sample->time_ns : work->first_ns;
		work->last_ns = sample->time_ns > work->last_ns ? sample->time_ns : work->last_ns;
	}
	VECTOR_KEEP_FIRST(threads, THREAD_LIMIT, compare_costs, NULL);
	while (threads->count && VECTOR_LAST(threads).cost.samples < MEMBER_SAMPLES)
		threads->count--;
}

/*
 * A job is the first few functions by which a thread last entered code of its best ownership. So
 * two jobs that share a helper differ, and an OpenMP loop is one job in the main thread and others.
 */
static struct job job_of_stack(const struct survey *survey, uint32_t stack, uint8_t *ownerships)
{
	const struct profile *profile = survey->profile;
	const uint32_t *starts = survey->calls->starts.items;
	uint32_t outermost[JOB_DEPTH] = {0};
	struct job job = {0};
	bool is_closed = false;

	for (size_t left = FRAME_LIMIT; stack != NO_INDEX && left;
	     stack = profile->stacks.items[stack].parent) {
		for (uint32_t at = starts[stack + 1]; at-- > starts[stack] && left; left--) {
			struct call call = survey->calls->calls.items[at];
			uint32_t name = profile->functions.items[call.function].name;

			if (!ownerships[call.function])
				ownerships[call.function] =
					1 + function_ownership(profile, call.function);

			enum ownership ownership = ownerships[call.function] - 1;

			if (ownership > job.ownership) {
				job = (struct job){0, call.frame, ownership};
				memset(outermost, 0, sizeof(outermost));
				is_closed = false;
			}
			is_closed |= ownership < job.ownership;
			if (is_closed || outermost[0] == call.function + 1U ||
			    text_equals(profile_string(profile, name), "main"))
				continue;
			memmove(outermost + 1, outermost, sizeof(outermost) - sizeof(outermost[0]));
			outermost[0] = call.function + 1U;
		}
	}
	for (size_t i = 0; i < JOB_DEPTH; i++)
		job.key = job.key * 0x9e3779b97f4a7c15U + outermost[i];
	return job;
}

/* Takes stacks of each candidate, evenly spread over its samples. */
static void probe(const struct survey *survey, struct candidate *candidates, size_t count)
{
	const struct profile *profile = survey->profile;
	AUTO_FREE uint16_t *slots = NEW_ARRAY(uint16_t, profile->threads.count);
	AUTO_FREE uint8_t *ownerships = NEW_ARRAY(uint8_t, profile->functions.count);

	for (size_t i = 0; i < count; i++)
		slots[candidates[i].work.thread] = (uint16_t)(i + 1);
	VECTOR_EACH(sample, &profile->samples) {
		if (sample->metric != survey->cpu->scale.base || sample->thread == NO_INDEX ||
		    !slots[sample->thread])
			continue;

		struct candidate *own = &candidates[slots[sample->thread] - 1];

		if (own->seen++ * PROBE_LIMIT >= own->probe_count * own->work.cost.samples)
			own->jobs[own->probe_count++] =
				job_of_stack(survey, sample->stack, ownerships);
	}
}

static double share_of_job(const struct candidate *candidate, uint64_t key)
{
	size_t count = 0;

	for (size_t i = 0; i < candidate->probe_count; i++)
		count += candidate->jobs[i].key == key;
	return (double)count / (double)candidate->probe_count;
}

/* The part of their time that both spend on the same jobs. */
static double overlap(const struct candidate *leader, const struct candidate *other)
{
	double sum = 0;

	for (size_t i = 0; i < other->probe_count; i++) {
		uint64_t key = other->jobs[i].key;

		sum += fmin(share_of_job(leader, key) / share_of_job(other, key), 1);
	}
	return sum / (double)other->probe_count;
}

/* "worker-2" is like "worker-11". A name is cut at 15 bytes, so it may lack its end. */
static bool names_are_alike(const char *left, const char *right)
{
	for (;; left++, right++) {
		left += strspn(left, "0123456789");
		right += strspn(right, "0123456789");
		if (!*left || !*right)
			return true;
		if (*left != *right)
			return false;
	}
}

static bool does_same_work(const struct profile *profile, const struct candidate *leader,
			   const struct candidate *other)
{
	const struct thread *first = &profile->threads.items[leader->work.thread];
	const struct thread *second = &profile->threads.items[other->work.thread];
	bool has_main = first->tid == first->pid || second->tid == second->pid;

	return first->execution == second->execution && first->pid == second->pid &&
	       first->tid != second->tid &&
	       (has_main || names_are_alike(profile_string(profile, first->name),
					    profile_string(profile, second->name))) &&
	       overlap(leader, other) >= LEAST_OVERLAP;
}

static bool start_together(const struct thread_work *leader, const struct thread_work *other)
{
	double span_ns = (double)leader->last_ns - (double)leader->first_ns;

	return other->last_ns >= leader->first_ns &&
	       (double)other->first_ns <= (double)leader->first_ns + START_PART * span_ns;
}

static void set_place(struct peer_group *group, const struct profile *profile,
		      const struct candidate *leader)
{
	const struct job *best = &leader->jobs[0];

	for (size_t i = 1; i < leader->probe_count; i++) {
		if (share_of_job(leader, leader->jobs[i].key) > share_of_job(leader, best->key))
			best = &leader->jobs[i];
	}

	uint32_t function = profile->frames.items[best->frame].function;
	const struct function *row = &profile->functions.items[function];

	group->is_users_code = best->ownership == OWNED_BY_USER;
	group->place = best->ownership >= OWNED_BY_OTHERS
			       ? (struct place){function, row->file, row->line}
			       : NO_PLACE;
}

/* The first candidate leads. Where most such threads come and go later, they are no team. */
static void add_group(struct peer_groups *groups, const struct profile *profile,
		      struct candidate *candidates, size_t count)
{
	struct peer_group group = {0};
	size_t latecomers = 0;

	VECTOR_PUSH(&group.members, candidates[0].work);
	for (size_t i = 1; i < count; i++) {
		if (candidates[i].is_taken || !does_same_work(profile, candidates, &candidates[i]))
			continue;
		candidates[i].is_taken = true;
		if (start_together(&candidates[0].work, &candidates[i].work))
			VECTOR_PUSH(&group.members, candidates[i].work);
		else
			latecomers++;
	}
	if (group.members.count < 2 || latecomers >= group.members.count) {
		vector_deinit(&group.members);
		return;
	}
	set_place(&group, profile, candidates);
	VECTOR_PUSH(&groups->list, group);
}

static bool has_process_with_threads(const struct profile *profile)
{
	VECTOR_EACH(thread, &profile->threads) {
		if (thread->tid != thread->pid)
			return true;
	}
	return false;
}

void peer_groups_init(struct peer_groups *groups, const struct survey *survey)
{
	AUTO_VECTOR work_vector threads = {0};

	*groups = (struct peer_groups){0};
	if (has_process_with_threads(survey->profile))
		find_busiest(survey, &threads);
	if (threads.count < 2 || threads.items[0].cost.samples < LEADER_SAMPLES)
		return;

	AUTO_FREE struct candidate *candidates = NEW_ARRAY(struct candidate, threads.count);
	size_t leaders = 0;

	for (size_t i = 0; i < threads.count; i++)
		candidates[i].work = threads.items[i];
	probe(survey, candidates, threads.count);
	for (size_t i = 0; i < threads.count && leaders < LEADER_LIMIT; i++) {
		if (candidates[i].is_taken || candidates[i].work.cost.samples < LEADER_SAMPLES)
			continue;
		leaders++;
		add_group(groups, survey->profile, candidates + i, threads.count - i);
	}
}

void peer_groups_deinit(struct peer_groups *groups)
{
	VECTOR_EACH(group, &groups->list)
		vector_deinit(&group->members);
	vector_deinit(&groups->list);
}
