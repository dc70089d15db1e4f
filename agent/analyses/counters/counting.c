#include "agent/analyses/counters/counting.h"

#include <math.h>

#include "agent/analyses/counters/count_news.h"
#include "agent/analyses/counters/count_rows.h"
#include "agent/analyses/counters/count_series.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

#define BOOKS_NOTE "From the kernel's own books, as the event itself happens in the kernel."

enum {
	LISTED_THREAD_LIMIT = 256,
	/* For all executions together, which keeps a run far below the limits of run_cost.c. */
	THREAD_ROW_LIMIT = 250000,
	/* Reading may take one part in so many of a CPU. */
	TIME_PARTS = 50,
	/* Each sending of the threads adds to the run file, so the waits between them grow. */
	THREAD_WAIT_PARTS = 4,
};

struct counting {
	struct meter meter; /* first, so that each can be found from the other */
	const struct job *job;
	struct count_plan plan;
	struct places places;
	struct count_series series;
	bool has_threads;
	struct thread_set threads;

	struct meter_set *meters;
	struct channel *scribe;
	int64_t began_ns;
	int64_t report_due_ns;
	int64_t threads_due_ns;
};

static size_t listed_thread_limit(const struct counting *counting)
{
	double limit = THREAD_ROW_LIMIT / fmax(counting->job->spec->repeat, 1) /
		       (double)counting->plan.slots.count;

	return (size_t)fmax(1, fmin(limit, LISTED_THREAD_LIMIT));
}

struct error *counting_create(const struct job *job, json_t *warnings, struct counting **out)
{
	struct counting *counting = NEW(struct counting);

	*out = counting;
	counting->job = job;
	counting->places.plan = &counting->plan;
	TRY(count_plan_create(&counting->plan, job, warnings));
	count_series_init(&counting->series, &counting->plan);
	counting->has_threads = task_spec_target(job->spec) != TARGET_SYSTEM;
	if (counting->has_threads)
		thread_set_init(&counting->threads, &counting->plan, job->access,
				listed_thread_limit(counting));
	return NULL;
}

void counting_destroy(struct counting *counting)
{
	if (!counting)
		return;
	if (counting->has_threads)
		thread_set_deinit(&counting->threads);
	count_series_deinit(&counting->series);
	places_clear(&counting->places);
	count_plan_deinit(&counting->plan);
	free(counting);
}

const struct count_plan *counting_plan(const struct counting *counting)
{
	return counting ? &counting->plan : NULL;
}

static void add_roots(struct counting *counting, enum bank_start start)
{
	VECTOR_EACH(place, &counting->places.all)
		thread_set_add_root(&counting->threads, (*place)->pid, (*place)->tid,
				    &(*place)->bank, start);
}

struct error *counting_add_program(struct counting *counting, pid_t pid)
{
	if (!counting)
		return NULL;

	enum bank_start start = counting->job->spec->delay_s > 0 ? BANK_WAITS : BANK_STARTS_AT_EXEC;

	thread_set_clear(&counting->threads);
	places_clear(&counting->places);
	TRY(places_add_thread(&counting->places, pid, pid, start));
	add_roots(counting, start);
	return NULL;
}

struct error *counting_add_thread(struct counting *counting, pid_t pid, pid_t tid)
{
	return counting ? places_add_thread(&counting->places, pid, tid, BANK_WAITS) : NULL;
}

void counting_drop_process(struct counting *counting, pid_t pid)
{
	if (counting)
		places_drop_process(&counting->places, pid);
}

struct error *counting_add_cpus(struct counting *counting, int cgroup_fd)
{
	return counting ? places_add_cpus(&counting->places, &counting->job->spec->cpus, cgroup_fd)
			: NULL;
}

void counting_switch(struct counting *counting, bool is_on)
{
	if (!counting)
		return;
	/* The totals span the threads' counts. */
	if (is_on)
		places_switch(&counting->places, true);
	if (counting->has_threads)
		thread_set_switch(&counting->threads, is_on);
	if (!is_on)
		places_switch(&counting->places, false);
}

int counting_wake_fd(const struct counting *counting)
{
	return counting && counting->has_threads && !counting->threads.rests_until_ns
		       ? counting->threads.lineage.wake_fd
		       : -1;
}

int64_t counting_deadline_ns(const struct counting *counting)
{
	return counting && counting->threads.rests_until_ns ? counting->threads.rests_until_ns
							    : INT64_MAX;
}

void counting_follow(struct counting *counting)
{
	if (counting && counting->has_threads &&
	    clock_monotonic_ns() >= counting->threads.rests_until_ns)
		thread_set_follow(&counting->threads);
}

/* Returns for how long the next reading should wait. */
static int64_t read_places(struct counting *counting)
{
	int64_t cpu_before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

	places_read(&counting->places);
	return TIME_PARTS * (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns);
}

/* At its end triage knows the context switches, which an ordinary user cannot count. */
static void take_from_books(const struct meter_log *log, const struct counted_event *event,
			    struct count *count)
{
	const json_t *counter = json_object_get(log->counters, event->name);

	if (count->source == SOURCE_UNAVAILABLE && named_event_is_of_kernel(&event->named) &&
	    counter && json_get_integer(counter, "source") != SOURCE_UNAVAILABLE)
		*count = (struct count){(enum value_source)json_get_integer(counter, "source"),
					json_get_number(counter, "value"), 1, BOOKS_NOTE};
}

static void set_counters(const struct count_plan *plan, struct count *totals, struct meter_log *log)
{
	VECTOR_EACH(event, &plan->events) {
		struct count *total = &totals[event->slot];

		take_from_books(log, event, total);

		AUTO_FREE char *note = count_describe(plan, event->slot, *total);

		meter_log_set_counter(log, event->name, event->named.unit, total->source,
				      llround(total->value), note);
	}
}

/* The threads are read first, so that the totals have all that they have. Returns as read_places.
 */
static int64_t send_counts(struct counting *counting, bool with_threads)
{
	const struct count_plan *plan = &counting->plan;
	AUTO_FREE struct count *totals = NEW_ARRAY(struct count, plan->slots.count);
	AUTO_VECTOR struct thread_list threads = {0};
	AUTO(buffer) struct buffer payload = {0};
	json_t *header = message_header(RECORDER_COUNTS);

	if (with_threads)
		thread_set_list(&counting->threads, &threads);

	int64_t wait_ns = read_places(counting);

	for (size_t slot = 0; slot < plan->slots.count; slot++)
		totals[slot] = places_total(&counting->places, slot);
	set_counters(plan, totals, &counting->meters->log);
	if (with_threads)
		count_rows_add_threads(plan, totals, &threads, counting->threads.has_newcomers,
				       &payload);
	count_rows_add_totals(plan, totals, &payload);
	json_set_integer(header, "execution", counting->meters->log.execution);
	json_set_bool(header, "has_threads", with_threads);
	channel_post(counting->scribe, header, &payload);
	return wait_ns;
}

void counting_report(struct counting *counting)
{
	int64_t now_ns = clock_monotonic_ns();

	if (!counting || !counting->meters->is_running || now_ns < counting->report_due_ns)
		return;

	bool with_threads = counting->has_threads && now_ns >= counting->threads_due_ns;

	counting->report_due_ns = now_ns + send_counts(counting, with_threads);
	if (with_threads)
		counting->threads_due_ns =
			now_ns + (now_ns - counting->began_ns) / THREAD_WAIT_PARTS;
}

static void counting_begin(struct meter *meter, struct meter_log *log)
{
	struct counting *counting = (struct counting *)meter;

	places_restart(&counting->places);
	if (counting->has_threads)
		thread_set_restart(&counting->threads);
	counting->began_ns = clock_monotonic_ns();
	counting->threads_due_ns = 0;
	meter->due_ns = meter_next_reading_ns(log->time_ns);
	/* A report at time zero would only say that nothing has been counted. */
	counting->report_due_ns = counting->began_ns + meter->due_ns / 2;
}

static void counting_read(struct meter *meter, struct meter_log *log)
{
	struct counting *counting = (struct counting *)meter;

	meter->due_ns = meter_next_reading_ns(log->time_ns + read_places(counting));
	count_series_log(&counting->series, &counting->places, log);
}

static void counting_end(struct meter *meter, struct meter_log *log)
{
	struct counting *counting = (struct counting *)meter;

	send_counts(counting, counting->has_threads);
	count_series_log(&counting->series, &counting->places, log);
}

/* The recording owns it, from before it has meters. */
static void keep(struct meter *meter)
{
	(void)meter;
}

void counting_add_meter(struct counting *counting, struct meter_set *meters, struct channel *scribe)
{
	static const struct meter_operations operations = {counting_begin, counting_read,
							   counting_end, keep};

	if (!counting)
		return;
	counting->meter.operations = &operations;
	counting->meters = meters;
	counting->scribe = scribe;
	VECTOR_PUSH(&meters->meters, &counting->meter);
	meter_log_set_fact(&meters->log, "metrics", json_incref(counting->plan.metrics));
	/* Only now, so that the totals have had first call on the descriptors. */
	if (task_spec_target(counting->job->spec) == TARGET_ATTACH)
		add_roots(counting, BANK_WAITS);
}
