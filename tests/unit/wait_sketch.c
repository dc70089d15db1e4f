#include "tests/unit/wait_sketch.h"

#include <string.h>

#include "core/profile/waiting.h"

enum {
	WAIT_METRIC,
	WALL_METRIC,
	CPU_METRIC
};

struct profile *wait_sketch_create(int64_t elapsed_ms)
{
	struct profile *profile = profile_create();

	sketch_add_metric(profile, WAIT_TIME_METRIC, "ns", WAIT_METRIC, 1);
	sketch_add_metric(profile, WALL_TIME_METRIC, "ns", WAIT_METRIC, 1);
	sketch_add_metric(profile, CPU_TIME_METRIC, "ns", CPU_METRIC, 1);
	profile->metrics.items[WALL_METRIC].plus = CPU_METRIC;
	wait_sketch_add_execution(profile, elapsed_ms);
	return profile;
}

void wait_sketch_add_execution(struct profile *profile, int64_t elapsed_ms)
{
	VECTOR_PUSH(&profile->executions,
		    (struct execution){.elapsed_ns = elapsed_ms * MS, .ending = ENDING_EXITED});

	AUTO_FREE char *task = text_format("{'repeat': %zu}", profile->executions.count);

	sketch_set_fact(profile, "task", task);
}

uint32_t wait_sketch_thread(struct profile *profile, const char *name)
{
	int64_t elapsed_ns = VECTOR_LAST(&profile->executions).elapsed_ns;
	uint32_t thread = (uint32_t)profile->threads.count;

	VECTOR_PUSH(&profile->threads, (struct thread){(uint32_t)profile->executions.count - 1, 1,
						       thread + 1, profile_intern(profile, name)});
	VECTOR_PUSH(&profile->thread_times,
		    (struct thread_time){thread, 0, elapsed_ns, .running_ns = elapsed_ns});
	return thread;
}

static struct sample *add_sample(struct profile *profile, const char *stack, int64_t from_ms)
{
	sketch_add(profile, stack, 1);
	VECTOR_LAST(&profile->executions).elapsed_ns -= SKETCH_PERIOD_NS;

	struct sample *sample = &VECTOR_LAST(&profile->samples);

	sample->time_ns = from_ms * MS;
	sample->thread = (uint32_t)profile->threads.count - 1;
	return sample;
}

static uint32_t add_label(struct profile *profile, const char *key, const char *value,
			  uint32_t rest)
{
	struct label_set set = {profile_intern(profile, key), profile_intern(profile, value), rest};

	for (uint32_t i = 0; i < profile->label_sets.count; i++) {
		if (memcmp(&profile->label_sets.items[i], &set, sizeof(set)) == 0)
			return i;
	}
	return (uint32_t)VECTOR_PUSH(&profile->label_sets, set);
}

static uint32_t add_labels(struct profile *profile, const char *labels)
{
	static const char *const keys[] = {REASON_LABEL, SYSCALL_LABEL, LOCK_LABEL};
	AUTO_FREE char *copy = text_copy(labels);
	char *rest = copy;
	uint32_t set = NO_INDEX;

	for (size_t i = 0; rest && i < ARRAY_LENGTH(keys); i++)
		set = add_label(profile, keys[i], strsep(&rest, " "), set);
	return set;
}

void wait_sketch_wait(struct profile *profile, const char *stack, const char *labels,
		      int64_t from_ms, int64_t length_ms)
{
	struct sample *wait = add_sample(profile, stack, from_ms);
	struct thread_time *times = &VECTOR_LAST(&profile->thread_times);

	wait->weight = length_ms * MS;
	wait->labels = add_labels(profile, labels);
	wait->waits = 1;
	times->running_ns -= wait->weight;
	if (!text_equals(labels, wait_reason_names[REASON_CPU])) {
		times->blocked_ns += wait->weight;
		return;
	}
	times->runnable_ns += wait->weight;
	times->delays++;
	if (wait->weight > times->longest_delay_ns)
		times->longest_delay_ns = wait->weight;
}

void wait_sketch_run(struct profile *profile, const char *stack, int64_t from_ms, int64_t length_ms)
{
	for (int64_t i = 0; i < length_ms; i++)
		add_sample(profile, stack, from_ms + i)->metric = CPU_METRIC;
}

json_t *waits_of(const struct profile *profile, struct selection selection)
{
	json_t *waits = NULL;

	assert_succeeds(query_waits(profile, &(struct waits_request){selection}, &waits));
	return waits;
}
