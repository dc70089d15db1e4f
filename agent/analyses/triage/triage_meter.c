#include "agent/analyses/triage/triage_meter.h"

#include "agent/analyses/triage/appraisal.h"
#include "agent/analyses/triage/limit_log.h"
#include "agent/analyses/triage/pace.h"
#include "agent/meter/statistics_file.h"
#include "agent/process/cgroup.h"
#include "agent/process/cpu_stat.h"
#include "core/base/clock.h"
#include "core/base/file.h"
#include "core/base/memory.h"

/* A wrapper such as systemd-run or cgexec moves to its cgroup within this time. */
#define SETTLING_NS (100 * NS_PER_MS)

enum {
	READINGS_TO_A_THOROUGH_ONE = 8
};

struct triage_meter {
	struct meter meter;
	struct triage_subject subject;
	enum target_kind kind;
	bool has_schedstat;

	struct target_watch watch;
	struct target_log target_log;
	struct limit_log limit_log;
	struct pace pace;

	/* Of the present execution. */
	struct evidence evidence;
	struct cpu_times outer_times_at_start;
	struct target_levels last_alive;
	int64_t cpus;
	int64_t looked_at_ns;
	int64_t reading_due_ns;
	int64_t ready_at_reading_ns;
	bool interval_has_ends;
	uint32_t readings;
};

static bool is_whole_machine(const struct triage_meter *triage)
{
	return triage->kind == TARGET_SYSTEM && triage->subject.cgroup_fd < 0;
}

static struct look plan_look(struct triage_meter *triage, int64_t time_ns, bool is_reading)
{
	return (struct look){
		.files = &triage->watch.files,
		.tally = &triage->evidence.tally,
		.time_ns = time_ns,
		.since_last_ns = time_ns - triage->looked_at_ns,
		.is_reading = is_reading,
		.is_thorough = is_reading && triage->readings % READINGS_TO_A_THOROUGH_ONE == 0,
		.wants_causes = !is_whole_machine(triage),
		.wants_children = triage->kind != TARGET_SYSTEM,
		.wants_io = is_reading || triage->kind != TARGET_LAUNCH,
		.has_schedstat = triage->has_schedstat,
	};
}

static void list_members(struct triage_meter *triage)
{
	AUTO_VECTOR struct number_list pids = {0};

	if (triage->subject.cgroup_fd >= 0)
		cgroup_list_processes(triage->subject.cgroup_fd, &pids);
	else
		process_list_ids(&pids);
	target_watch_set_members(&triage->watch, &pids);
}

static void note_ends(struct triage_meter *triage, const struct look *look)
{
	triage->evidence.has_lost_threads |= look->found_end;
	triage->interval_has_ends |= look->found_end;
}

/* While no thread runs, the last count holds. */
static void keep_cpus(struct triage_meter *triage, const struct look *look)
{
	int cpus = CPU_COUNT_S(sizeof(look->affinity), look->affinity.parts);

	if (cpus)
		triage->cpus = cpus;
}

static void keep_levels(struct triage_meter *triage, const struct look *look)
{
	struct evidence *evidence = &triage->evidence;
	const struct target_levels *levels = &evidence->levels;

	evidence->levels = target_watch_levels(&triage->watch, look->is_reading);
	if (levels->resident_bytes)
		triage->last_alive = *levels;
	if (levels->resident_bytes > evidence->most_resident_bytes)
		evidence->most_resident_bytes = levels->resident_bytes;
	if (levels->peak_bytes > evidence->highest_mark_bytes)
		evidence->highest_mark_bytes = levels->peak_bytes;
	if (look->is_reading)
		keep_cpus(triage, look);
}

static struct look_outcome take_look(struct triage_meter *triage, int64_t time_ns, bool is_reading)
{
	struct evidence *evidence = &triage->evidence;
	struct look look = plan_look(triage, time_ns, is_reading);
	int64_t cpu_before_ns = triage->watch.total.of[USAGE_CPU];

	if (triage->kind == TARGET_SYSTEM)
		list_members(triage);
	target_watch_look(&triage->watch, &look);

	struct look_outcome outcome = {.time_ns = time_ns,
				       .found_change = look.found_change,
				       .found_ready = evidence->tally.census.ready > 0};

	time_tally_end_look(&evidence->tally, look.since_last_ns);
	note_ends(triage, &look);
	evidence->has_denials |= look.found_denial;
	keep_levels(triage, &look);
	outcome.threads = evidence->levels.threads;
	outcome.busy_cpus = (double)(triage->watch.total.of[USAGE_CPU] - cpu_before_ns) /
			    (double)(look.since_last_ns + 1);
	if (!is_whole_machine(triage) && (is_reading || time_ns < SETTLING_NS))
		limit_log_follow(&triage->limit_log, evidence->levels.busiest, time_ns);
	triage->looked_at_ns = time_ns;
	return outcome;
}

/* These also cover interrupts, and processes whose parents are elsewhere. Zero if unknown. */
static struct cpu_times read_outer_times(const struct triage_meter *triage)
{
	const struct number_list *cpus = &triage->subject.job->spec->cpus;

	if (triage->subject.cgroup_fd >= 0)
		return cpus->count ? (struct cpu_times){0}
				   : cgroup_times(triage->subject.cgroup_fd);
	return is_whole_machine(triage) ? cpu_stat_read(cpus).busy : (struct cpu_times){0};
}

static void update_outer_times(struct triage_meter *triage)
{
	struct cpu_times now = read_outer_times(triage);

	if (!now.user_ns && !now.system_ns)
		return;
	triage->evidence.has_outer_times = true;
	triage->evidence.outer_times =
		(struct cpu_times){now.user_ns - triage->outer_times_at_start.user_ns,
				   now.system_ns - triage->outer_times_at_start.system_ns};
}

/* With thousands of events it is costly, so it is read only where it may know more. */
static void update_event_clock(struct triage_meter *triage, bool is_last)
{
	struct event_total totals[EVENT_ROLE_COUNT];

	if (triage->kind == TARGET_SYSTEM || !(is_last || triage->watch.has_lost_ends))
		return;
	event_set_read(triage->subject.events, totals);
	triage->evidence.event_clock_ns =
		(int64_t)(totals[EVENT_TASK_CLOCK].count - triage->subject.counted_before->count);
}

static struct interval_times take_interval(struct triage_meter *triage, int64_t time_ns)
{
	struct evidence *evidence = &triage->evidence;
	int64_t ready_ns = evidence_cpu_ns(evidence) + evidence->tally.queued_ns;
	const struct interval_books books = {
		.length_ns = time_ns - triage->target_log.time_ns,
		.ready_ns = ready_ns - triage->ready_at_reading_ns,
		.is_whole = evidence_covers_threads(evidence) && !triage->interval_has_ends,
	};

	triage->ready_at_reading_ns = ready_ns;
	triage->interval_has_ends = false;
	return time_tally_take_interval(&evidence->tally, books);
}

static struct target_reading make_reading(struct triage_meter *triage, int64_t time_ns,
					  bool is_last)
{
	struct target_reading reading = {.levels = triage->evidence.levels, .cpus = triage->cpus};

	update_outer_times(triage);
	update_event_clock(triage, is_last);
	reading.times = take_interval(triage, time_ns);
	reading.times_quality = appraise_blocked_times(&triage->evidence);
	appraise_amounts(&triage->evidence, reading.amounts);
	triage->readings++;
	return reading;
}

static void write_reading(struct triage_meter *triage, struct meter_log *log,
			  const struct target_reading *reading)
{
	limit_log_write(&triage->limit_log, log, triage->target_log.time_ns);
	target_log_write(&triage->target_log, log, reading);
}

static void plan_next(struct triage_meter *triage, const struct look_outcome *outcome)
{
	int64_t look_due_ns = pace_next_look_ns(&triage->pace, outcome);

	if (outcome->time_ns >= triage->reading_due_ns)
		triage->reading_due_ns = pace_next_reading_ns(&triage->pace, outcome->time_ns);
	triage->meter.due_ns = look_due_ns < triage->reading_due_ns && !is_whole_machine(triage)
				       ? look_due_ns
				       : triage->reading_due_ns;
}

/* A first look sets where each figure starts. */
static void restart_watch(struct triage_meter *triage, bool is_from_launch)
{
	const struct triage_subject *subject = &triage->subject;

	if (triage->kind == TARGET_LAUNCH) {
		target_watch_deinit(&triage->watch);
		target_watch_init(&triage->watch, subject->job->access);
		target_watch_follow_descendants(&triage->watch, subject->spared, is_from_launch);
	}
	triage->evidence = (struct evidence){0};
	triage->looked_at_ns = triage->reading_due_ns = triage->ready_at_reading_ns = 0;
	triage->readings = 0;
	take_look(triage, 0, true);
	target_watch_restart(&triage->watch);
	triage->interval_has_ends = false;
	if (is_from_launch)
		triage->last_alive = (struct target_levels){0};
}

static void triage_begin(struct meter *meter, struct meter_log *log)
{
	struct triage_meter *triage = (struct triage_meter *)meter;
	const struct task_spec *spec = triage->subject.job->spec;
	bool is_from_launch = triage->kind == TARGET_LAUNCH && spec->delay_s <= 0;

	limit_log_restart(&triage->limit_log);
	target_log_restart(&triage->target_log);
	restart_watch(triage, is_from_launch);

	const struct evidence before = triage->evidence;

	triage->evidence = (struct evidence){
		.watch = &triage->watch,
		.is_whole_machine = is_whole_machine(triage),
		.is_some_cpus = spec->cpus.count > 0,
		.has_schedstat = triage->has_schedstat,
		.is_from_launch = is_from_launch,
		.voluntary_switches_before = before.tally.voluntary_switches,
		.involuntary_switches_before = before.tally.involuntary_switches,
		.peak_before_bytes = before.highest_mark_bytes,
	};
	triage->outer_times_at_start = read_outer_times(triage);
	pace_restart(&triage->pace, before.levels.threads);
	plan_next(triage, &(struct look_outcome){.time_ns = log->time_ns});
}

static void triage_read(struct meter *meter, struct meter_log *log)
{
	struct triage_meter *triage = (struct triage_meter *)meter;
	int64_t cpu_before_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);
	bool is_reading = log->time_ns >= triage->reading_due_ns;
	struct look_outcome outcome = take_look(triage, log->time_ns, is_reading);

	if (is_reading) {
		struct target_reading reading = make_reading(triage, log->time_ns, false);

		write_reading(triage, log, &reading);
	}
	outcome.cost_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns;
	plan_next(triage, &outcome);
}

static void triage_note_exit(struct meter *meter, struct meter_log *log, pid_t pid,
			     const struct rusage *rusage)
{
	struct triage_meter *triage = (struct triage_meter *)meter;
	struct look look = plan_look(triage, log->time_ns, true);

	target_watch_note_exit(&triage->watch, &look, pid, rusage);
	note_ends(triage, &look);
	if (!triage->readings)
		keep_cpus(triage, &look);
}

static void triage_end(struct meter *meter, struct meter_log *log)
{
	struct triage_meter *triage = (struct triage_meter *)meter;

	take_look(triage, log->time_ns, true);
	/* No later look will find their heirs. */
	triage->watch.has_lost_ends |= triage->evidence.levels.lost > 0;

	struct target_reading reading = make_reading(triage, log->time_ns, true);

	/* That nothing is left at the end says nothing of the interval. */
	if (!reading.levels.resident_bytes)
		reading.levels = triage->last_alive;
	/* What is learnt only now has no place in time, unless there is just one. */
	if (triage->readings == 1)
		appraise_final_switches(&triage->evidence, reading.amounts);
	write_reading(triage, log, &reading);
	appraise_final_switches(&triage->evidence, reading.amounts);
	target_log_write_counters(&triage->target_log, log, reading.amounts,
				  appraise_peak(&triage->evidence));
}

static void triage_destroy(struct meter *meter)
{
	struct triage_meter *triage = (struct triage_meter *)meter;

	target_watch_deinit(&triage->watch);
	limit_log_deinit(&triage->limit_log);
	free(triage);
}

/* Where it is compiled in but off, the file is all zeros, even for a thread that runs. */
static bool probe_schedstat(void)
{
	AUTO_FREE char *text = file_read_setting("/proc/thread-self/schedstat");
	int64_t books[3];

	statistics_columns(text, books, ARRAY_LENGTH(books));
	return books[2] > 0;
}

struct meter *triage_meter_create(const struct triage_subject *subject)
{
	static const struct meter_operations operations = {triage_begin, triage_read, triage_end,
							   triage_destroy, triage_note_exit};
	struct triage_meter *triage = NEW(struct triage_meter);

	triage->meter.operations = &operations;
	triage->subject = *subject;
	triage->kind = task_spec_target(subject->job->spec);
	triage->has_schedstat = probe_schedstat();
	target_watch_init(&triage->watch, subject->job->access);
	if (triage->kind == TARGET_ATTACH) {
		struct look look = plan_look(triage, 0, false);

		target_watch_follow(&triage->watch, subject->attached, &look);
	}
	return &triage->meter;
}

bool triage_meter_knows_more(const struct meter *meter, struct cpu_times *times)
{
	const struct triage_meter *triage = (const struct triage_meter *)meter;

	*times = (struct cpu_times){triage->target_log.written[USAGE_USER],
				    triage->target_log.written[USAGE_SYSTEM]};
	return triage->kind == TARGET_LAUNCH && triage->watch.has_lost_ends;
}
