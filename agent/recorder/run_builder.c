#include "agent/recorder/run_builder.h"

#include <pthread.h>
#include <sys/resource.h>

#include "agent/analyses/memory/memory_writer.h"
#include "agent/analyses/regions/region_warnings.h"
#include "agent/analyses/wait/wait_samples.h"
#include "agent/binary/truncation_guard.h"
#include "agent/meter/meter_news.h"
#include "agent/recorder/accounting.h"
#include "agent/recorder/event_accounting.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/profile/batch.h"
#include "core/profile/problem.h"

#define BATCH_INTERVAL_NS NS_PER_S

struct harvest_list {
	struct harvest *items;
	size_t count;
	size_t capacity;
};

struct run_builder {
	pthread_t thread;
	pthread_mutex_t lock; /* guards the next two */
	struct harvest_list waiting;
	bool is_finishing;
	pthread_cond_t changed;

	/* The thread's own. */
	struct channel *channel;
	struct profile *profile;
	struct namer *namer;
	struct accounting accounting;
	json_t *supervisor_warnings; /* NULL until the program has started */
	VECTOR(int64_t) starts_ns;   /* of each execution that has been reported */
	struct batch_encoder encoder;
	const struct marker_channel *markers;
	struct region_writer regions;
	struct memory_writer memory;
	int64_t next_batch_ns;
	bool has_new_cut; /* of the waits that are open */
};

static void write_event_counts(struct run_builder *builder, const struct execution_report *report)
{
	struct profile *profile = builder->profile;
	size_t first = 0;

	/* An execution that never began has no counters either. */
	if (!builder->accounting.plan->events.count ||
	    (report->index && !report->totals[EVENT_TASK_CLOCK].count))
		return;
	event_accounting_write_counts(builder->accounting.plan, report, profile);
	if (report->index)
		first = VECTOR_UPPER_BOUND(&profile->event_counts, execution, report->index - 1);
	batch_restate(&builder->encoder, TABLE_EVENT_COUNTS, first);
}

static void apply_report(struct run_builder *builder, const struct message *message)
{
	const struct profile *profile = builder->profile;
	const struct execution_report *report = (const void *)message->payload.bytes;
	size_t first_counter = 0;

	json_decref(builder->supervisor_warnings);
	builder->supervisor_warnings = json_incref(json_object_get(message->header, "warnings"));
	VECTOR_RESIZE(&builder->starts_ns, report->index + 1);
	VECTOR_LAST(&builder->starts_ns) = report->start_ns;
	accounting_add_report(&builder->accounting, report, builder->profile);
	meter_news_apply(message, builder->profile, &builder->encoder);
	write_event_counts(builder, report);
	if (report->index)
		first_counter =
			VECTOR_UPPER_BOUND(&profile->counters, execution, report->index - 1);
	batch_restate(&builder->encoder, TABLE_EXECUTIONS, report->index);
	batch_restate(&builder->encoder, TABLE_COUNTERS, first_counter);
	/* Only now, so that naming one execution takes no CPU from the next. */
	if (report_awaits_next(report)) {
		channel_post(builder->channel, message_header(RECORDER_READY), NULL);
		channel_drain(builder->channel);
	}
}

static void add_sample(struct run_builder *builder, struct sample sample)
{
	struct accounting *accounting = &builder->accounting;
	const struct sampling_plan *plan = accounting->plan;
	uint32_t account = sample.labels;

	sample.labels = NO_INDEX;
	region_writer_label(&builder->regions, account, false, &sample);
	if (sample.metric == 0 || plan->events.count == 0) {
		sample.metric = accounting_sampled_metric(plan);
		accounting->sampled_weight += sample.weight;
		accounting->sample_count++;
	} else {
		size_t event = sample.metric - 1;

		sample.metric = event_accounting_metric(plan, event);
		accounting->event_weights[event] += sample.weight;
		accounting->event_sample_count++;
		if (plan->events.items[event].is_of_kernel) {
			sample.stack = wait_stack_trim(builder->profile, sample.stack, plan->range);
			namer_count_sample(builder->namer, &sample);
		}
	}
	VECTOR_PUSH(&builder->profile->samples, sample);
}

static void apply_harvest(struct run_builder *builder, struct harvest *harvest)
{
	struct accounting *accounting = &builder->accounting;

	VECTOR_EACH(stack, &harvest->stacks)
		VECTOR_PUSH(&builder->profile->stacks, *stack);
	namer_add(builder->namer, harvest);
	harvest_write_threads(harvest, builder->profile, &builder->encoder);
	region_writer_learn(&builder->regions, &harvest->regions);
	VECTOR_EACH(sample, &harvest->samples)
		add_sample(builder, *sample);
	memory_writer_add(&builder->memory, &harvest->memory);
	accounting->tally = harvest->tally;
	wait_samples_add(builder->profile, builder->namer, &builder->regions, &harvest->waits,
			 accounting->plan);
	wait_tally_add(&accounting->waits, &harvest->waits);
	builder->has_new_cut |= harvest->waits.is_cut;
	VECTOR_EACH(report, &harvest->reports)
		apply_report(builder, report);
	region_writer_write(&builder->regions, &harvest->regions);
}

static void write_summary(struct run_builder *builder)
{
	json_t *warnings = json_copy(builder->supervisor_warnings);
	const char *marked = namer_marked_binary(builder->namer);

	memory_writer_warn(&builder->memory, warnings);
	region_warnings_add(&builder->regions, warnings);
	if (marked && !marker_channel_was_found(builder->markers))
		region_warn_unrecorded(builder->markers, marked, warnings);
	accounting_write(&builder->accounting, builder->profile, warnings);
	batch_restate(&builder->encoder, TABLE_METRICS, 0);
	json_array_extend(warnings, namer_warnings(builder->namer));
	if (truncation_guard_has_tripped())
		problem_add(warnings, "binary-overwritten",
			    "Record again, and replace binaries by renaming, as `install` does.",
			    "A binary was overwritten during the recording, so some names and "
			    "stacks may be missing or wrong");
	json_object_set_new(builder->profile->facts, "warnings", warnings);
}

/* Microseconds are finer than any sampling period, and pack into far fewer bytes. */
static int64_t time_in_execution(const struct run_builder *builder, uint32_t execution,
				 int64_t monotonic_ns)
{
	int64_t time_ns = monotonic_ns - builder->starts_ns.items[execution];

	return time_ns > 0 ? time_ns - time_ns % NS_PER_US : 0;
}

static void send_batch(struct run_builder *builder)
{
	AUTO(buffer) struct buffer batch = {0};
	const struct accounting *accounting = &builder->accounting;
	json_t *header = message_header(RECORDER_BATCH);

	VECTOR_EACH(sample, &builder->profile->samples)
		sample->time_ns = time_in_execution(builder, sample->execution, sample->time_ns);
	VECTOR_EACH(access, &builder->profile->accesses)
		access->time_ns = time_in_execution(
			builder, builder->profile->threads.items[access->thread].execution,
			access->time_ns);
	VECTOR_EACH(times, &builder->profile->thread_times) {
		uint32_t execution = builder->profile->threads.items[times->thread].execution;

		times->from_ns -= builder->starts_ns.items[execution];
		times->to_ns -= builder->starts_ns.items[execution];
	}
	meter_news_sort_readings(builder->profile);
	write_summary(builder);
	namer_restate(builder->namer, &builder->encoder);
	batch_encode(&builder->encoder, builder->profile, &batch);
	json_set_integer(header, "samples",
			 (int64_t)(accounting->sample_count + accounting->event_sample_count +
				   accounting->waits.sample_count));
	channel_post(builder->channel, header, &batch);
	channel_drain(builder->channel);
	builder->next_batch_ns = clock_monotonic_ns() + BATCH_INTERVAL_NS;
	builder->has_new_cut = false;
}

/* A batch that follows a cut at once has every thread's time up to about the same moment. */
static bool is_due(const struct run_builder *builder)
{
	int64_t patience_ns = builder->accounting.plan->waits.is_wanted ? BATCH_INTERVAL_NS / 2 : 0;

	return builder->has_new_cut || clock_monotonic_ns() >= builder->next_batch_ns + patience_ns;
}

/* An execution's first samples can come before the report that says when it started. */
static bool can_send(const struct run_builder *builder)
{
	const struct profile *profile = builder->profile;
	uint32_t latest = profile->samples.count ? VECTOR_LAST(&profile->samples).execution : 0;

	return latest < builder->starts_ns.count;
}

/* Returns whether more may follow. */
static bool wait_for_harvests(struct run_builder *builder, struct harvest_list *out)
{
	pthread_mutex_lock(&builder->lock);
	while (builder->waiting.count == 0 && !builder->is_finishing)
		pthread_cond_wait(&builder->changed, &builder->lock);

	bool may_follow = !builder->is_finishing;

	*out = builder->waiting;
	builder->waiting = (struct harvest_list){0};
	pthread_mutex_unlock(&builder->lock);
	return may_follow;
}

static void *build(void *argument)
{
	struct run_builder *builder = argument;

	/* Unlike draining, naming can wait, so it takes no CPU away from the program. */
	setpriority(PRIO_PROCESS, (id_t)gettid(), getpriority(PRIO_PROCESS, (id_t)getppid()));
	for (bool may_follow = true; may_follow;) {
		AUTO_VECTOR struct harvest_list harvests = {0};

		may_follow = wait_for_harvests(builder, &harvests);
		VECTOR_EACH(harvest, &harvests) {
			apply_harvest(builder, harvest);
			harvest_deinit(harvest);
		}
		if (!may_follow)
			namer_finish(builder->namer);
		if (can_send(builder) && (!may_follow || is_due(builder)))
			send_batch(builder);
	}
	return NULL;
}

static enum wait_evidence evidence_of(const struct sampling_plan *plan)
{
	if (!plan->waits.is_wanted)
		return EVIDENCE_OF_LOOKS;
	return plan->waits.samples_switches ? EVIDENCE_OF_SWITCHES : EVIDENCE_OF_POLLED_WAITS;
}

struct error *run_builder_start(const struct recorder_setup *setup,
				const struct naming_sources *sources, struct channel *channel,
				struct run_builder **out)
{
	AUTO(run_builder) struct run_builder *builder = NEW(struct run_builder);

	pthread_mutex_init(&builder->lock, NULL);
	pthread_cond_init(&builder->changed, NULL);
	builder->channel = channel;
	builder->accounting.plan = setup->plan;
	builder->markers = setup->markers;
	builder->profile = profile_create();
	builder->regions = (struct region_writer){builder->profile, &builder->encoder,
						  evidence_of(setup->plan)};
	json_object_update(builder->profile->facts, setup->facts);
	builder->namer = namer_create(builder->profile, sources);
	builder->memory =
		(struct memory_writer){builder->profile, builder->namer, &builder->regions};

	int code = pthread_create(&builder->thread, NULL, build, builder);

	if (code != 0)
		return error_from_errno(code, "Raise the limit on processes (ulimit -u).",
					"Cannot start the recorder's thread");
	*out = TAKE(builder);
	return NULL;
}

void run_builder_add(struct run_builder *builder, struct harvest harvest)
{
	pthread_mutex_lock(&builder->lock);
	VECTOR_PUSH(&builder->waiting, harvest);
	pthread_cond_signal(&builder->changed);
	pthread_mutex_unlock(&builder->lock);
}

void run_builder_finish(struct run_builder *builder)
{
	pthread_mutex_lock(&builder->lock);
	builder->is_finishing = true;
	pthread_cond_signal(&builder->changed);
	pthread_mutex_unlock(&builder->lock);
	pthread_join(builder->thread, NULL);
}

void run_builder_destroy(struct run_builder *builder)
{
	if (!builder)
		return;
	memory_writer_deinit(&builder->memory);
	region_writer_deinit(&builder->regions);
	namer_destroy(builder->namer);
	profile_destroy(builder->profile);
	vector_deinit(&builder->starts_ns);
	batch_encoder_deinit(&builder->encoder);
	json_decref(builder->supervisor_warnings);
	pthread_mutex_destroy(&builder->lock);
	pthread_cond_destroy(&builder->changed);
	free(builder);
}
