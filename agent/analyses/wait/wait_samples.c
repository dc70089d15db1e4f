#include "agent/analyses/wait/wait_samples.h"

#include <string.h>

#include "core/profile/waiting.h"

static const struct location *location_of(const struct profile *profile, uint32_t stack)
{
	return &profile->locations.items[profile->stacks.items[stack].location];
}

static bool is_in_kernel(const struct profile *profile, uint32_t stack)
{
	return profile->modules.items[location_of(profile, stack)->module].kind == MODULE_KERNEL;
}

/* __schedule, schedule_timeout, io_schedule and the like, in which every wait ends. */
static bool is_in_scheduler(const struct profile *profile, uint32_t stack)
{
	const struct frame *frame = &profile->frames.items[location_of(profile, stack)->frame];
	const char *name = profile_string(profile, profile->functions.items[frame->function].name);

	return is_in_kernel(profile, stack) &&
	       (strstr(name, "schedule") || strstr(name, "cond_resched"));
}

/* Returns NO_INDEX if every frame is of that kind. */
static uint32_t without_inner(const struct profile *profile, uint32_t stack,
			      bool (*is_dropped)(const struct profile *, uint32_t))
{
	while (stack != NO_INDEX && is_dropped(profile, stack))
		stack = profile->stacks.items[stack].parent;
	return stack;
}

static bool is_user_code(const struct profile *profile, uint32_t stack)
{
	return stack != NO_INDEX &&
	       profile->modules.items[location_of(profile, stack)->module].kind != MODULE_SYNTHETIC;
}

uint32_t wait_stack_trim(const struct profile *profile, uint32_t stack, enum sampling_range range)
{
	uint32_t user = without_inner(profile, stack, is_in_kernel);

	if (range != RANGE_KERNEL && is_user_code(profile, user))
		return user;

	uint32_t sleeper = without_inner(profile, stack, is_in_scheduler);

	return sleeper == NO_INDEX ? stack : sleeper;
}

void wait_samples_add(struct profile *profile, struct namer *namer, struct region_writer *regions,
		      const struct wait_harvest *harvest, const struct sampling_plan *plan)
{
	VECTOR_EACH(harvested, &harvest->samples) {
		struct sample sample = *harvested;
		bool is_wait = sample.metric == WAIT_RUN_WAIT_TIME;

		sample.cpu = NO_INDEX;
		if (is_wait) {
			sample.labels = namer_label_wait(namer, sample.labels, sample.stack);
			sample.stack = wait_stack_trim(profile, sample.stack, plan->range);
			namer_count_sample(namer, &sample);
		}
		region_writer_label(regions, harvested->cpu, is_wait, &sample);
		VECTOR_PUSH(&profile->samples, sample);
	}
	VECTOR_EACH(times, &harvest->thread_times)
		VECTOR_PUSH(&profile->thread_times, *times);
}

void wait_metrics_add(struct profile *profile)
{
	struct metric metric = {
		.name = profile_intern(profile, WAIT_TIME_METRIC),
		.unit = profile_intern(profile, "ns"),
		.base = WAIT_RUN_WAIT_TIME,
		.scale = 1,
	};

	VECTOR_PUSH(&profile->metrics, metric);
	metric.name = profile_intern(profile, WALL_TIME_METRIC);
	metric.plus = WAIT_RUN_CPU_TIME;
	VECTOR_PUSH(&profile->metrics, metric);
}
