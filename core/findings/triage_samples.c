/* What a run's samples add to its triage figures. */
#include "core/base/memory.h"
#include "core/findings/triage_figures.h"
#include "core/query/weighing.h"

enum {
	STEP_COUNT = 8192,
	/* Rows: the threads that live, then those blocked and those idle for each reason. */
	ROW_ALIVE = 0,
	ROW_BLOCKED = 1,
	ROW_IDLE = ROW_BLOCKED + REASON_COUNT,
	ROW_COUNT = ROW_IDLE + REASON_COUNT
};

/* A span is noted at its two ends only, so that a long one costs no more than a short one. */
struct step {
	double inside[ROW_COUNT]; /* threads in this step, from spans that begin or end in it */
	double after[ROW_COUNT];  /* what those add to every later step */
};

/* The executions end to end, in equal steps. */
struct sweep {
	double *starts_ns;
	double *lengths_ns;
	double step_ns;
	struct step *steps; /* with one more at the end */
};

static void sweep_deinit(struct sweep *sweep)
{
	free(sweep->starts_ns);
	free(sweep->lengths_ns);
	free(sweep->steps);
}
DEFINE_AUTO_DEINIT(sweep)

static void note_edge(struct sweep *sweep, size_t row, uint32_t execution, double time_ns, int sign)
{
	double within_ns = fmin(fmax(time_ns, 0), sweep->lengths_ns[execution]);
	double at = fmin((sweep->starts_ns[execution] + within_ns) / sweep->step_ns, STEP_COUNT);
	struct step *step = &sweep->steps[(size_t)at];

	step->inside[row] += sign * (floor(at) + 1 - at);
	step->after[row] += sign;
}

static void note_span(struct sweep *sweep, size_t row, uint32_t execution, double from_ns,
		      double to_ns)
{
	if (to_ns <= from_ns)
		return;
	note_edge(sweep, row, execution, from_ns, 1);
	note_edge(sweep, row, execution, to_ns, -1);
}

/* For each set of labels. The caller frees it. */
static uint8_t *find_reasons(const struct profile *profile)
{
	uint8_t *reasons = NEW_ARRAY(uint8_t, profile->label_sets.count);

	for (size_t i = 0; i < profile->label_sets.count; i++) {
		const struct label_set *set = &profile->label_sets.items[i];
		int reason = text_index(profile_string(profile, set->value), wait_reason_names,
					REASON_COUNT);

		if (text_equals(profile_string(profile, set->key), REASON_LABEL))
			reasons[i] = reason < 0 ? REASON_OTHER : (uint8_t)reason;
		else
			reasons[i] = set->rest == NO_INDEX ? REASON_UNKNOWN : reasons[set->rest];
	}
	return reasons;
}

static void note_waits(struct sweep *sweep, const struct profile *profile)
{
	AUTO(weighing) struct weighing busy = {0};
	AUTO_FREE uint8_t *reasons = find_reasons(profile);

	/* It cannot fail: the metric was found, and nothing else is selected. */
	error_destroy(weighing_init_unsummed(&busy, profile,
					     &(struct selection){.metric = WAIT_TIME_METRIC}));
	VECTOR_EACH(sample, &profile->samples) {
		size_t reason =
			sample->labels == NO_INDEX ? REASON_UNKNOWN : reasons[sample->labels];

		if (sample->metric != busy.scale.base || reason == REASON_CPU ||
		    sample->time_ns < 0)
			continue;

		bool is_idle = reason == REASON_CHILD || reason == REASON_CONDITION ||
			       !weighing_takes(&busy, sample);

		note_span(sweep, (is_idle ? ROW_IDLE : ROW_BLOCKED) + reason, sample->execution,
			  (double)sample->time_ns,
			  (double)sample->time_ns + scale_value(&busy.scale, sample));
	}
}

/* When all threads are blocked, how likely it is that one which waits so holds up the others. */
enum rank {
	RANK_WORK,
	RANK_TIMER, /* often that of a housekeeping thread */
	RANK_PIPE,  /* often leads to another process of the target */
	RANK_IDLE,
	RANK_CONDITION,
	RANK_CHILD,
	RANK_COUNT
};

static size_t reason_of_row(size_t row)
{
	return (row - ROW_BLOCKED) % REASON_COUNT;
}

static enum rank rank_of_row(size_t row)
{
	size_t reason = reason_of_row(row);

	if (reason == REASON_CHILD)
		return RANK_CHILD;
	if (reason == REASON_CONDITION)
		return RANK_CONDITION;
	if (row >= ROW_IDLE || reason == REASON_UNKNOWN || reason == REASON_OTHER)
		return RANK_IDLE;
	if (reason == REASON_PIPE)
		return RANK_PIPE;
	return reason == REASON_SLEEP ? RANK_TIMER : RANK_WORK;
}

/*
 * Threads that are active in one step are taken to follow each other. That is exact for one thread
 * and for threads that take turns, and otherwise never makes a stall longer than it was.
 */
static void add_step(struct triage_figures *figures, struct phase *phase, const double *threads,
		     double step_ns)
{
	double stalled = fmin(1, threads[ROW_ALIVE]) - threads[ROW_ALIVE];
	double in_rank[RANK_COUNT] = {0};
	double blamed[RANK_COUNT] = {0};

	for (size_t row = ROW_BLOCKED; row < ROW_COUNT; row++) {
		stalled += threads[row];
		in_rank[rank_of_row(row)] += threads[row];
	}
	for (size_t rank = 0; rank < RANK_COUNT && stalled > 0; rank++) {
		blamed[rank] = in_rank[rank] > 0 ? fmin(1, stalled / in_rank[rank]) : 0;
		stalled -= in_rank[rank];
	}
	for (size_t row = ROW_BLOCKED; row < ROW_COUNT; row++) {
		size_t reason = reason_of_row(row);
		double ns = threads[row] * step_ns;

		*(row < ROW_IDLE ? &phase->blocked_ns[reason] : &figures->idle_ns) += ns;
		phase->stalled_ns[reason] += ns * blamed[rank_of_row(row)];
	}
}

static void add_steps(const struct sweep *sweep, size_t executions, struct triage_figures *figures)
{
	double carried[ROW_COUNT] = {0};
	size_t execution = 0;

	for (size_t i = 0; i < STEP_COUNT; i++) {
		double time_ns = ((double)i + 0.5) * sweep->step_ns;
		double threads[ROW_COUNT];

		while (execution + 1 < executions && sweep->starts_ns[execution + 1] <= time_ns)
			execution++;
		for (size_t row = 0; row < ROW_COUNT; row++) {
			threads[row] = fmax(0, carried[row] + sweep->steps[i].inside[row]);
			carried[row] += sweep->steps[i].after[row];
		}

		double count = (double)figures->phase_count;
		double done =
			(time_ns - sweep->starts_ns[execution]) / sweep->lengths_ns[execution];

		add_step(figures, &figures->phases[(size_t)fmax(0, fmin(done * count, count - 1))],
			 threads, sweep->step_ns);
	}
}

void triage_figures_use_waits(const struct profile *profile, struct triage_figures *figures)
{
	if (metric_find(profile, WAIT_TIME_METRIC) == NO_INDEX || !profile->thread_times.count ||
	    figures->is_of_cpus || figures->elapsed_ns <= 0)
		return;

	AUTO(sweep) struct sweep sweep = {
		.starts_ns = NEW_ARRAY(double, profile->executions.count),
		.lengths_ns = triage_execution_lengths(profile),
		.step_ns = figures->elapsed_ns / STEP_COUNT,
		.steps = NEW_ARRAY(struct step, STEP_COUNT + 1),
	};

	for (size_t i = 1; i < profile->executions.count; i++)
		sweep.starts_ns[i] = sweep.starts_ns[i - 1] + sweep.lengths_ns[i - 1];
	figures->queue_ns = 0;
	figures->idle_ns = 0;
	VECTOR_EACH(times, &profile->thread_times) {
		note_span(&sweep, ROW_ALIVE, profile->threads.items[times->thread].execution,
			  (double)times->from_ns, (double)times->to_ns);
		figures->queue_ns += fmax(0, (double)times->runnable_ns);
	}
	note_waits(&sweep, profile);
	for (struct phase *phase = figures->phases; phase < figures->phases + PHASE_LIMIT; phase++)
		*phase = (struct phase){.wall_ns = phase->wall_ns, .cpu_ns = phase->cpu_ns};
	add_steps(&sweep, profile->executions.count, figures);
	figures->states_source = SOURCE_MEASURED;
	figures->queue_source = SOURCE_MEASURED;
	figures->sure_lock_part = 1;
}

struct worker {
	double cpu_ns;
	double first_ns;
	double last_ns;
	size_t samples;
};

/* A few samples do not show how long a thread lived. Unless threads come and go, it was all along.
 */
static double worker_span_ns(const struct worker *worker, const struct profile *profile,
			     const struct triage_figures *figures)
{
	enum {
		TELLING_SAMPLES = 5
	};
	double executions = (double)profile->executions.count;
	bool threads_stay = (double)profile->threads.count <= figures->threads * executions;

	if (threads_stay && worker->samples < TELLING_SAMPLES)
		return figures->elapsed_ns / executions;
	return worker->last_ns - worker->first_ns;
}

double triage_worker_duty(const struct profile *profile, const struct triage_figures *figures)
{
	struct scale scale = scale_of_metric(profile, metric_find(profile, CPU_TIME_METRIC));
	AUTO_FREE struct worker *workers = NEW_ARRAY(struct worker, profile->threads.count);
	double weighted_ns = 0;
	double all_ns = 0;

	VECTOR_EACH(sample, &profile->samples) {
		if (sample->metric != scale.base || sample->thread == NO_INDEX ||
		    sample->weight <= 0)
			continue;

		struct worker *worker = &workers[sample->thread];
		double time_ns = (double)sample->time_ns;

		worker->first_ns = worker->cpu_ns > 0 ? fmin(worker->first_ns, time_ns) : time_ns;
		worker->last_ns = fmax(worker->last_ns, time_ns);
		worker->cpu_ns += scale_value(&scale, sample);
		worker->samples++;
	}
	for (const struct worker *each = workers; each < workers + profile->threads.count; each++) {
		if (each->cpu_ns <= 0)
			continue;
		weighted_ns += each->cpu_ns *
			       fmin(1, each->cpu_ns / worker_span_ns(each, profile, figures));
		all_ns += each->cpu_ns;
	}
	return all_ns > 0 ? weighted_ns / all_ns : NAN;
}
