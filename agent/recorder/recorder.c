#include "agent/recorder/recorder.h"

#include <fcntl.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>

#include "agent/binary/debuginfod.h"
#include "agent/binary/truncation_guard.h"
#include "agent/perf/ring_reader.h"
#include "agent/process/child.h"
#include "agent/process/descriptors.h"
#include "agent/process/process_snapshot.h"
#include "agent/recorder/collector.h"
#include "agent/recorder/run_builder.h"
#include "core/base/clock.h"

/* Short, so that little naming is left to do when the program ends. */
#define HARVEST_INTERVAL_NS (50 * NS_PER_MS)

/*
 * Just after a thread starts, the rings are read at short intervals, without waiting for them to
 * fill. Its burst of mappings then need not wake the recorder one by one.
 */
#define EAGER_FOR_NS (6 * NS_PER_MS)

/* A burst can only follow a sample that has been read, and is of no use once its thread has gone.
 */
#define MEMORY_ROUND_NS (10 * NS_PER_MS)

enum {
	EAGER_INTERVAL_MS = 2,
	HIGHEST_PRIORITY = -20
};

struct recorder {
	struct channel *channel;
	struct ring_reader *reader;
	struct collector *collector;
	struct wait_tracker *tracker;  /* NULL in a hotspot analysis */
	struct region_reader *markers; /* NULL unless a program is launched, as is the next */
	struct region_tracker *regions;
	struct memory_tracker *memory; /* NULL unless it is a memory analysis */
	struct run_builder *builder;
	VECTOR(struct pollfd) waits; /* those for changes come last */
	size_t change_ring_count;

	struct message_list new_reports;
	struct execution_report report; /* the latest */
};

static void close_other_descriptors(const struct recorder_setup *setup, int channel_fd)
{
	AUTO_VECTOR struct descriptor_list kept = {0};

	VECTOR_PUSH(&kept, channel_fd);
	VECTOR_PUSH(&kept, setup->opener_fd);
	VECTOR_EACH(rings, &setup->rings->cpus) {
		for (enum ring_role role = 0; role < RING_ROLE_COUNT; role++) {
			if (ring_set_has(setup->rings, role))
				VECTOR_PUSH(&kept, rings->of[role].fd);
		}
	}
	descriptors_close_except(&kept);
}

static void list_waits(struct recorder *recorder, const struct recorder_setup *setup,
		       int channel_fd)
{
	VECTOR_PUSH(&recorder->waits, (struct pollfd){channel_fd, POLLIN, 0});
	VECTOR_EACH(rings, &setup->rings->cpus) {
		for (enum ring_role role = 0; role < RING_ROLE_COUNT; role++) {
			if (role != RING_CHANGES && ring_set_has(setup->rings, role))
				VECTOR_PUSH(&recorder->waits,
					    (struct pollfd){rings->of[role].fd, POLLIN, 0});
		}
	}
	VECTOR_EACH(rings, &setup->rings->cpus)
		VECTOR_PUSH(&recorder->waits,
			    (struct pollfd){rings->of[RING_CHANGES].fd, POLLIN, 0});
	recorder->change_ring_count = setup->rings->cpus.count;
}

/* They come before any record of the rings, which may tell of later changes. */
static void read_snapshots(struct recorder *recorder)
{
	for (;;) {
		AUTO(message) struct message message = {0};

		if (!channel_receive(recorder->channel, -1, &message) ||
		    !message_is(&message, PROCESS_SNAPSHOT_MESSAGE))
			return;

		struct snapshot_reader reader = snapshot_reader_over(&message);

		collector_consume(recorder->collector, &reader.source);
	}
}

/* Returns whether an execution has ended. What follows its last report is left for later. */
static bool read_reports(struct recorder *recorder)
{
	bool has_ended = false;

	for (struct message message;
	     !has_ended && channel_receive(recorder->channel, 0, &message);) {
		struct cursor payload = cursor_over(message.payload.bytes, message.payload.size);

		recorder->report = CURSOR_READ(&payload, struct execution_report);
		if (recorder->tracker)
			wait_tracker_read_report(recorder->tracker, &recorder->report,
						 message.header);
		VECTOR_PUSH(&recorder->new_reports, message);
		has_ended = recorder->report.is_last || report_awaits_next(&recorder->report);
	}
	return has_ended;
}

static void hand_over(struct recorder *recorder, bool has_ended)
{
	struct harvest harvest = collector_take_harvest(recorder->collector);

	if (recorder->regions)
		region_tracker_harvest(recorder->regions, has_ended, &harvest.regions);
	harvest.reports = recorder->new_reports;
	recorder->new_reports = (struct message_list){0};
	run_builder_add(recorder->builder, harvest);
}

static void wait_for_records(struct recorder *recorder, int64_t deadline_ns)
{
	int64_t since_start_ns =
		clock_monotonic_ns() - collector_latest_start_ns(recorder->collector);
	struct pollfd *waits = recorder->waits.items;

	if (recorder->tracker)
		deadline_ns = MIN(deadline_ns, wait_tracker_due_ns(recorder->tracker));
	if (recorder->memory)
		deadline_ns = MIN(deadline_ns, clock_monotonic_ns() + MEMORY_ROUND_NS);
	if (since_start_ns < EAGER_FOR_NS)
		poll(waits, recorder->waits.count - recorder->change_ring_count, EAGER_INTERVAL_MS);
	else
		poll(waits, recorder->waits.count, clock_timeout_ms(deadline_ns));
}

static void read_round(struct recorder *recorder, int64_t limit_ns)
{
	if (recorder->regions)
		region_tracker_begin_round(recorder->regions);
	collector_consume(recorder->collector, ring_reader_start_round(recorder->reader, limit_ns));
	if (recorder->regions)
		region_tracker_end_round(recorder->regions, limit_ns);
}

static void drain_until_the_end(struct recorder *recorder)
{
	int64_t next_harvest_ns = clock_monotonic_ns() + HARVEST_INTERVAL_NS;

	for (bool is_over = false; !is_over;) {
		wait_for_records(recorder, next_harvest_ns);

		/* First, so that no round has records of which a report was to give notice. */
		int64_t now_ns = clock_monotonic_ns();
		bool has_ended = read_reports(recorder);

		if (has_ended)
			now_ns = clock_monotonic_ns();
		is_over = recorder->report.is_last || channel_is_closed(recorder->channel);

		read_round(recorder, is_over ? INT64_MAX : now_ns);
		if (recorder->tracker)
			wait_tracker_end_round(recorder->tracker, now_ns, has_ended || is_over);
		if (recorder->memory)
			memory_tracker_end_round(recorder->memory, has_ended || is_over);
		if (has_ended || is_over)
			collector_end_execution(recorder->collector);
		if (has_ended || is_over || now_ns >= next_harvest_ns) {
			hand_over(recorder, has_ended || is_over);
			next_harvest_ns = now_ns + HARVEST_INTERVAL_NS;
		}
		if (has_ended)
			collector_begin_execution(recorder->collector);
	}
}

/* Takes what needs privilege, and gives the privilege up. */
static struct error *prepare(const struct recorder_setup *setup, struct naming_sources *sources)
{
	TRY(ring_set_remap(setup->rings));
	if (sampling_plan_sees_kernel(setup->plan))
		sources->kernel_symbols_fd = open("/proc/kallsyms", O_RDONLY | O_CLOEXEC);
	if (setup->task->debuginfod)
		debuginfod_prepare_environment(setup->account->home);
	/* Among hundreds of busy threads, a reader of the same priority would starve. */
	setpriority(PRIO_PROCESS, 0, HIGHEST_PRIORITY);
	return account_assume(setup->account);
}

static struct error *start_reading_markers(struct recorder *recorder,
					   const struct recorder_setup *setup)
{
	const struct region_reader_setup reading = {
		.channel = setup->markers,
		.labels_samples = true,
		.has_wait_samples = setup->plan->waits.is_wanted,
	};

	if (setup->markers->lack)
		return NULL;
	TRY(region_reader_start(reading, &recorder->markers));
	recorder->regions = collector_track_regions(recorder->collector, recorder->markers);
	return NULL;
}

static struct error *start(struct recorder *recorder, const struct recorder_setup *setup,
			   const struct naming_sources *sources)
{
	recorder->collector =
		collector_create(setup->plan->call_stack, task_spec_target(setup->task),
				 sources->debug_search, setup->opener_fd);
	collector_expect_spares(recorder->collector, setup->plan->events.spare_period);
	read_snapshots(recorder);
	if (setup->plan->waits.is_wanted)
		recorder->tracker = collector_track_waits(recorder->collector, setup->plan);
	if (setup->plan->analyses_memory)
		recorder->memory = collector_track_memory(recorder->collector, setup->opener_fd);
	TRY(start_reading_markers(recorder, setup));
	TRY(run_builder_start(setup, sources, recorder->channel, &recorder->builder));
	channel_post(recorder->channel, message_header(RECORDER_READY), NULL);
	return NULL;
}

void recorder_run(int channel_fd, const void *argument)
{
	const struct recorder_setup *setup = argument;
	struct debug_search search = {0};
	struct naming_sources sources = {&search, setup->source_dir, -1, setup->task};
	struct recorder recorder = {0};

	prctl(PR_SET_NAME, "perfboard-rec");
	close_other_descriptors(setup, channel_fd);
	truncation_guard_install();
	elf_version(EV_CURRENT);
	recorder.channel = channel_create(channel_fd);

	struct error *error = prepare(setup, &sources);

	if (!error) {
		debug_search_init(&search, setup->symbol_dir);
		error = start(&recorder, setup, &sources);
	}
	if (!error) {
		recorder.reader = ring_reader_create(setup->rings, setup->plan);
		list_waits(&recorder, setup, channel_fd);
		drain_until_the_end(&recorder);
		run_builder_finish(recorder.builder);
	}
	/* Said first, so that nobody waits for the cleaning up. */
	child_send_last(recorder.channel, message_header(RECORDER_DONE), error);
	run_builder_destroy(recorder.builder);
	collector_destroy(recorder.collector);
	region_reader_destroy(recorder.markers);
	ring_reader_destroy(recorder.reader);
	debug_search_deinit(&search);
	channel_destroy(recorder.channel);
	vector_deinit(&recorder.waits);
}
