#include "agent/analyses/wait/wait_tracker.h"

#include <sys/param.h>

#include "agent/analyses/wait/thread_probe.h"
#include "agent/analyses/wait/wait_merger.h"
#include "agent/waiting/lookout.h"
#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/profile/waiting.h"

#define CUT_INTERVAL_NS NS_PER_S

/* A cut stays behind, so that it splits no short wait and has heard of the recording's end. */
#define CUT_LAG_NS (100 * NS_PER_MS)

/* A clue needs the thread's descriptors while they are open, and its totals while it lives. */
#define ROUND_INTERVAL_NS (5 * NS_PER_MS)

/* What is done for each thread must stay a small part of the time, however many there are. */
#define TENDING_NS_PER_THREAD (5 * NS_PER_US)

#define ESTIMATED_RUNNABLE (CLUE_RUNNABLE | CLUE_ESTIMATED)

struct wait_tracker {
	const struct sampling_plan *plan;
	struct tracker_tools tools;
	struct clue_table *clues;
	struct lookout *lookout;
	struct ledger ledger;
	struct wait_merger merger;
	struct wait_counts counts;
	struct sample_list cpu_samples;
	struct map account_by_tid; /* of the threads that are in a marked region */
	struct binary *unseen_marker;
	struct binary *start_marker;
	struct binary *unsampled_marker;

	bool is_open;
	bool is_cut;
	bool has_unsure_threads;
	bool has_members; /* only some of the processes in the records are watched */
	int64_t from_ns;
	int64_t to_ns; /* 0 until it is known */
	int64_t round_ns;
	int64_t next_tending_ns;
	int64_t next_cut_ns;
};

struct wait_tracker *wait_tracker_create(const struct sampling_plan *plan,
					 struct tracker_tools tools)
{
	struct wait_tracker *tracker = NEW(struct wait_tracker);

	*tracker = (struct wait_tracker){
		.plan = plan,
		.tools = tools,
		.clues = clue_table_create(&tools.walker->table),
		.ledger.sees_wakeups = plan->waits.wakeups.id,
		.ledger.cpu_period_ns = NS_PER_S / (int64_t)plan->frequency_hz,
		.unseen_marker =
			binary_set_named(tools.binaries, MODULE_SYNTHETIC, UNSEEN_STACK_NAME),
		.start_marker =
			binary_set_named(tools.binaries, MODULE_SYNTHETIC, THREAD_START_NAME),
		.unsampled_marker =
			binary_set_named(tools.binaries, MODULE_SYNTHETIC, UNSAMPLED_CPU_NAME),
	};
	tracker->lookout = lookout_create((struct lookout_setup){&tracker->ledger, tools.processes,
								 tools.walker, tracker->clues,
								 plan->waits.samples_switches});
	/* The totals also make up for any wake-up that the kernel does not tell of. */
	tracker->ledger.holds_waits = thread_probe_has_delays();
	if (tracker->ledger.sees_wakeups)
		tracker->counts.delay_source = DELAYS_FROM_WAKEUPS;
	else if (tracker->ledger.holds_waits)
		tracker->counts.delay_source = DELAYS_FROM_TOTALS;
	return tracker;
}

void wait_tracker_destroy(struct wait_tracker *tracker)
{
	if (!tracker)
		return;
	lookout_destroy(tracker->lookout);
	clue_table_destroy(tracker->clues);
	ledger_deinit(&tracker->ledger);
	wait_merger_deinit(&tracker->merger);
	vector_deinit(&tracker->cpu_samples);
	map_deinit(&tracker->account_by_tid);
	free(tracker);
}

static struct ledger_thread *enter(struct wait_tracker *tracker, struct live_thread *thread,
				   enum thread_state state, int64_t time_ns)
{
	const struct thread_identity identity = {thread->process->pid, thread->tid,
						 thread_rows_of(tracker->tools.rows, thread)};
	struct ledger_thread *entered =
		ledger_enter(&tracker->ledger, identity, state, MAX(time_ns, tracker->from_ns));

	entered->region = map_get(&tracker->account_by_tid, thread->tid);
	return entered;
}

/* The kernel's own threads have no mappings, and enter only when they run. */
static void enter_present_threads(struct wait_tracker *tracker, const json_t *members)
{
	AUTO(map) struct map is_member = {0};

	for (size_t i = 0; i < json_array_size(members); i++)
		map_put(&is_member, (uint64_t)json_integer_value(json_array_get(members, i)), 0);
	VECTOR_EACH(thread, &tracker->tools.processes->threads) {
		if (thread->exited_ns || !thread->process->space.mappings.count ||
		    (members && map_get(&is_member, thread->process->pid) == NO_INDEX))
			continue;

		enum thread_state state = thread_probe_state(thread->process->pid, thread->tid);

		if (state != THREAD_UNSURE)
			enter(tracker, thread, THREAD_UNSURE, tracker->from_ns)->presumed = state;
	}
}

void wait_tracker_read_report(struct wait_tracker *tracker, const struct execution_report *report,
			      const json_t *header)
{
	const json_t *members = json_object_get(header, "members");

	tracker->to_ns = report->watched_to_ns;
	if (tracker->is_open || !report->watched_from_ns)
		return;
	tracker->is_open = true;
	tracker->has_members = members;
	tracker->from_ns = MAX(report->watched_from_ns, tracker->round_ns);
	tracker->next_cut_ns = tracker->from_ns + CUT_INTERVAL_NS;
	enter_present_threads(tracker, members);
}

static struct live_thread *live_thread_of(struct wait_tracker *tracker,
					  const struct perf_record *record)
{
	return process_table_thread(tracker->tools.processes, record->pid, record->tid);
}

/* NULL for a CPU's idle loop, a thread outside our PID namespace, and one that has exited. */
static struct ledger_thread *thread_of(struct wait_tracker *tracker,
				       const struct perf_record *record)
{
	if (record->time_ns < tracker->from_ns || (int32_t)record->tid <= 0 ||
	    (tracker->to_ns && record->time_ns > tracker->to_ns))
		return NULL;

	struct ledger_thread *thread = ledger_find(&tracker->ledger, record->tid);

	if (thread || record->kind == RECORD_WAKEUP)
		return thread;

	struct live_thread *live = live_thread_of(tracker, record);

	return live->exited_ns ? NULL : enter(tracker, live, THREAD_UNSURE, record->time_ns);
}

static void note_site(struct wait_tracker *tracker, struct ledger_thread *thread,
		      const struct perf_record *record)
{
	struct live_thread *live = live_thread_of(tracker, record);
	struct wait_site site = {
		stack_walker_walk_thread(tracker->tools.walker, live, &record->sample),
		record->is_preempted
			? CLUE_UNSEEN
			: clue_table_from_switch(tracker->clues, live->process, record),
	};

	if (live->process->jit)
		live->process->jit->now.samples++;
	ledger_note_site(&tracker->ledger, thread, site, record->time_ns);
}

static void switch_out(struct wait_tracker *tracker, struct ledger_thread *thread,
		       const struct perf_record *record)
{
	ledger_switch_out(&tracker->ledger, thread, record->is_preempted, record->time_ns);
	/* No look from outside shows where it was preempted. That is as likely as where it runs. */
	if (thread->state == THREAD_RUNNABLE && !tracker->plan->waits.samples_switches)
		thread->site = (struct wait_site){thread->sampled_stack, ESTIMATED_RUNNABLE};
}

static void handle_switch(struct wait_tracker *tracker, const struct perf_record *record)
{
	struct ledger_thread *thread = thread_of(tracker, record);

	tracker->counts.switches += record->kind == RECORD_SWITCH_OUT;
	tracker->counts.switch_samples += record->kind == RECORD_SWITCH_SAMPLE;
	if (!thread)
		return;
	if (record->kind == RECORD_SWITCH_SAMPLE)
		note_site(tracker, thread, record);
	else if (record->kind == RECORD_SWITCH_OUT)
		switch_out(tracker, thread, record);
	else if (record->kind == RECORD_SWITCH_IN)
		ledger_switch_in(&tracker->ledger, thread, record->time_ns);
	else
		ledger_wake(&tracker->ledger, thread, record->time_ns);
}

static bool is_watched(const struct wait_tracker *tracker, uint32_t tid)
{
	return !tracker->has_members || ledger_find(&tracker->ledger, tid);
}

static void handle_fork(struct wait_tracker *tracker, const struct perf_record *record)
{
	if (!is_watched(tracker, record->parent.tid) || (int32_t)record->tid <= 0)
		return;

	struct ledger_thread *thread =
		enter(tracker, live_thread_of(tracker, record), THREAD_RUNNABLE, record->time_ns);

	thread->has_delay_baseline = thread->state == THREAD_RUNNABLE;
	if (thread->state == THREAD_RUNNABLE)
		thread->site = (struct wait_site){
			stack_walker_marker(tracker->tools.walker, tracker->start_marker),
			CLUE_UNSEEN};
}

/* A thread that calls exec takes the main one's id, and nothing tells that its own has ended. */
static void handle_exec(struct wait_tracker *tracker, const struct perf_record *record)
{
	struct ledger *ledger = &tracker->ledger;
	struct live_thread *live = live_thread_of(tracker, record);
	bool was_watched = is_watched(tracker, record->tid);

	for (size_t i = live->process->thread_count > 1 ? ledger->threads.count : 0; i-- > 0;) {
		if (ledger->threads.items[i].pid != record->pid)
			continue;
		was_watched = true;
		ledger_leave(ledger, &ledger->threads.items[i], record->time_ns);
	}
	if (was_watched && (int32_t)record->tid > 0)
		enter(tracker, live, THREAD_RUNNING, record->time_ns);
}

static void handle_exit(struct wait_tracker *tracker, const struct perf_record *record)
{
	struct ledger_thread *thread = ledger_find(&tracker->ledger, record->tid);
	int64_t time_ns = tracker->to_ns ? MIN(record->time_ns, tracker->to_ns) : record->time_ns;

	if (!thread)
		return;
	if (time_ns == record->time_ns)
		ledger_note_site(&tracker->ledger, thread, UNSEEN_SITE, time_ns);
	ledger_leave(&tracker->ledger, thread, time_ns);
}

static void handle_gap(struct wait_tracker *tracker, int64_t from_ns, int64_t to_ns)
{
	ledger_note_gap(&tracker->ledger, from_ns, to_ns);
	tracker->has_unsure_threads = true;
}

void wait_tracker_expect_change(struct wait_tracker *tracker, int64_t time_ns)
{
	lookout_catch_up(tracker->lookout, time_ns);
}

void wait_tracker_handle(struct wait_tracker *tracker, const struct perf_record *record)
{
	if (record->kind == RECORD_LOST_SWITCH_SAMPLES)
		tracker->counts.lost_switch_samples += record->lost_count;
	if (record->kind == RECORD_LOST_SWITCHES)
		tracker->counts.lost_switches += record->lost_count;
	if (!tracker->is_open)
		return;
	switch (record->kind) {
	case RECORD_SWITCH_SAMPLE:
	case RECORD_SWITCH_OUT:
	case RECORD_SWITCH_IN:
	case RECORD_WAKEUP:
		handle_switch(tracker, record);
		break;
	case RECORD_FORK:
		handle_fork(tracker, record);
		break;
	case RECORD_NAME:
		if (record->name.is_exec)
			handle_exec(tracker, record);
		break;
	case RECORD_EXIT:
		handle_exit(tracker, record);
		break;
	case RECORD_LOST_SWITCHES:
		if (record->gap_end_ns)
			handle_gap(tracker, record->time_ns, record->gap_end_ns);
		break;
	case RECORD_LOST_CHANGES:
		/* A thread whose exit was lost would seem to run for ever. */
		handle_gap(tracker, 0, record->time_ns);
		break;
	default:
		break;
	}
}

void wait_tracker_cross_edge(struct wait_tracker *tracker, uint32_t tid, uint32_t account,
			     int64_t time_ns)
{
	struct ledger_thread *thread = ledger_find(&tracker->ledger, tid);

	if (account == NO_INDEX)
		map_remove(&tracker->account_by_tid, tid);
	else
		map_put(&tracker->account_by_tid, tid, account);
	if (thread && time_ns < tracker->from_ns)
		thread->region = account;
	else if (thread && (!tracker->to_ns || time_ns <= tracker->to_ns))
		ledger_cross_edge(&tracker->ledger, thread, account, time_ns);
}

bool wait_tracker_weigh(struct wait_tracker *tracker, const struct perf_record *record,
			struct sample *sample)
{
	struct ledger_thread *thread = tracker->is_open ? thread_of(tracker, record) : NULL;

	if (!thread)
		return false;
	thread->sampled_stack = sample->stack;
	sample->weight =
		ledger_claim_cpu(&tracker->ledger, thread, sample->weight, record->time_ns);
	return sample->weight > 0;
}

static void add_span(struct wait_tracker *tracker, const struct ledger_span *span)
{
	struct stack_walker *walker = tracker->tools.walker;
	bool is_estimated = span->site.stack != NO_INDEX && (span->site.clue & CLUE_ESTIMATED);
	struct sample sample = {
		.weight = span->length_ns,
		.time_ns = span->start_ns,
		.execution = tracker->tools.rows->execution,
		.metric = WAIT_RUN_WAIT_TIME,
		.stack = span->site.stack,
		.labels = span->site.clue,
		.thread = span->row,
		.cpu = span->region,
		.waits = !span->is_continued,
	};

	if (span->state == THREAD_RUNNING) {
		sample.metric = WAIT_RUN_CPU_TIME;
		sample.stack = stack_walker_marker(walker, tracker->unsampled_marker);
		sample.labels = NO_INDEX;
		sample.waits = 0;
		tracker->counts.unsampled_cpu_ns += sample.weight;
		VECTOR_PUSH(&tracker->cpu_samples, sample);
		return;
	}
	if (span->site.stack == NO_INDEX) {
		sample.stack = stack_walker_marker(walker, tracker->unseen_marker);
		sample.labels = span->site.clue == NO_INDEX ? CLUE_UNSEEN : span->site.clue;
		tracker->counts.unseen_ns += sample.weight;
	}
	if (span->state == THREAD_RUNNABLE)
		sample.labels = is_estimated ? ESTIMATED_RUNNABLE : CLUE_RUNNABLE;
	if (is_estimated)
		tracker->counts.estimated_ns += sample.weight;
	tracker->counts.wait_ns += sample.weight;
	wait_merger_add(&tracker->merger, sample, span->stretch, tracker->round_ns);
}

/* Waits without a stack go by way of the lookout, which keeps them for a moment. */
static void add_spans(struct wait_tracker *tracker, int64_t now_ns)
{
	AUTO_VECTOR struct ledger_spans looked_for = {0};

	VECTOR_EACH(span, &tracker->ledger.spans) {
		if (span->state == THREAD_RUNNING || span->site.stack != NO_INDEX)
			add_span(tracker, span);
		else
			lookout_add(tracker->lookout, *span);
	}
	tracker->ledger.spans.count = 0;
	lookout_take(tracker->lookout, now_ns, &looked_for);
	VECTOR_EACH(span, &looked_for)
		add_span(tracker, span);
}

/* A thread that has had no event since a gap is still in the state that it had at its end. */
static void presume_states(struct wait_tracker *tracker)
{
	struct ledger *ledger = &tracker->ledger;

	for (size_t i = ledger->threads.count; i-- > 0;) {
		struct ledger_thread *thread = &ledger->threads.items[i];

		if (thread->state == THREAD_UNSURE && thread->presumed == THREAD_UNSURE)
			thread->presumed = thread_probe_state(thread->pid, thread->tid);
		if (thread->state == THREAD_UNSURE && thread->presumed == THREAD_UNSURE)
			ledger_leave(ledger, thread, ledger->blind_until_ns);
	}
	tracker->has_unsure_threads = false;
}

int64_t wait_tracker_due_ns(const struct wait_tracker *tracker)
{
	return tracker->is_open ? tracker->next_tending_ns : INT64_MAX;
}

void wait_tracker_end_round(struct wait_tracker *tracker, int64_t now_ns, bool is_last)
{
	bool must_cut = tracker->is_open && (is_last || now_ns >= tracker->next_cut_ns);

	tracker->round_ns = now_ns;
	if (!is_last && !must_cut && now_ns < tracker->next_tending_ns)
		return;
	tracker->next_tending_ns = now_ns + ROUND_INTERVAL_NS +
				   (int64_t)tracker->ledger.threads.count * TENDING_NS_PER_THREAD;
	if (tracker->ledger.holds_waits)
		thread_probe_settle(&tracker->ledger);
	lookout_catch_up(tracker->lookout, now_ns);
	if (must_cut && tracker->has_unsure_threads)
		presume_states(tracker);
	if (is_last) {
		ledger_close(&tracker->ledger, tracker->to_ns ? tracker->to_ns : now_ns);
		clue_table_begin_execution(tracker->clues);
		map_deinit(&tracker->account_by_tid);
		tracker->is_open = false;
	} else if (must_cut) {
		ledger_cut(&tracker->ledger, now_ns - CUT_LAG_NS);
		tracker->next_cut_ns = now_ns + CUT_INTERVAL_NS;
		tracker->is_cut = true;
	}
	lookout_direct(tracker->lookout, now_ns);
	add_spans(tracker, is_last ? INT64_MAX : now_ns);
}

void wait_tracker_harvest(struct wait_tracker *tracker, struct wait_harvest *out)
{
	const struct ledger_totals *totals = &tracker->ledger.totals;
	bool takes_all = tracker->is_cut || !tracker->is_open;

	out->samples = tracker->cpu_samples;
	tracker->cpu_samples = (struct sample_list){0};
	wait_merger_take(&tracker->merger, takes_all ? INT64_MAX : tracker->round_ns,
			 &out->samples);
	VECTOR_EACH(times, &tracker->ledger.times)
		VECTOR_PUSH(&out->thread_times, *times);
	tracker->ledger.times.count = 0;
	out->is_cut = tracker->is_cut;
	tracker->is_cut = false;
	out->counts = tracker->counts;
	out->counts.denial = lookout_totals(tracker->lookout)->denial;
	out->counts.known_ns = totals->known_ns;
	out->counts.unknown_ns = totals->unknown_ns;
	out->counts.unseen_wakeups = totals->unseen_wakeups;
	out->counts.mean_delay_ns = totals->runnable_ns / (int64_t)MAX(totals->delays, 1);
}
