#include "agent/analyses/regions/region_tracker.h"

#include "core/base/memory.h"

/* A thread that is in a region, or has edges that the records have not reached. */
struct timeline {
	uint32_t tid;
	uint32_t account;
	struct region_edge_list edges;
	size_t passed;
};

struct region_tracker {
	struct region_reader *reader;
	struct process_table *processes;
	struct thread_rows *rows;
	struct wait_tracker *waits;

	VECTOR(struct timeline) timelines;
	struct map timeline_by_tid;
	struct region_edge_list new_edges;
	struct marking_thread_list unplaced; /* which have no row yet */
	struct marking_thread_list placed;   /* since the last harvest */
};

struct region_tracker *region_tracker_create(struct region_reader *reader,
					     struct process_table *processes,
					     struct thread_rows *rows, struct wait_tracker *waits)
{
	struct region_tracker *tracker = NEW(struct region_tracker);

	*tracker = (struct region_tracker){reader, processes, rows, waits};
	return tracker;
}

static void forget_threads(struct region_tracker *tracker)
{
	VECTOR_EACH(timeline, &tracker->timelines)
		vector_deinit(&timeline->edges);
	vector_deinit(&tracker->timelines);
	map_deinit(&tracker->timeline_by_tid);
	vector_deinit(&tracker->unplaced);
}

void region_tracker_destroy(struct region_tracker *tracker)
{
	if (!tracker)
		return;
	forget_threads(tracker);
	vector_deinit(&tracker->new_edges);
	vector_deinit(&tracker->placed);
	free(tracker);
}

static struct timeline *timeline_of(struct region_tracker *tracker, uint32_t tid)
{
	uint32_t index = map_get(&tracker->timeline_by_tid, tid);

	if (index == NO_INDEX) {
		index = (uint32_t)VECTOR_PUSH(&tracker->timelines,
					      (struct timeline){tid, NO_INDEX});
		map_put(&tracker->timeline_by_tid, tid, index);
	}
	return &tracker->timelines.items[index];
}

void region_tracker_begin_round(struct region_tracker *tracker)
{
	region_reader_take_edges(tracker->reader, &tracker->new_edges, &tracker->unplaced);
	VECTOR_EACH(edge, &tracker->new_edges) {
		struct timeline *timeline = timeline_of(tracker, edge->tid);

		VECTOR_PUSH(&timeline->edges, *edge);
	}
	tracker->new_edges.count = 0;
}

static void advance(struct region_tracker *tracker, struct timeline *timeline, int64_t time_ns)
{
	for (; timeline->passed < timeline->edges.count; timeline->passed++) {
		const struct region_edge *edge = &timeline->edges.items[timeline->passed];

		if (edge->time_ns > time_ns)
			return;
		timeline->account = edge->account;
		if (tracker->waits)
			wait_tracker_cross_edge(tracker->waits, edge->tid, edge->account,
						edge->time_ns);
	}
}

/* The program may give any ids, so only a thread that the kernel has told of gets a row. */
static uint32_t row_of(struct region_tracker *tracker, const struct marking_thread *thread)
{
	uint32_t index = map_get(&tracker->processes->thread_by_tid, thread->tid);
	struct live_thread *live =
		index == NO_INDEX ? NULL : &tracker->processes->threads.items[index];

	return live && live->process->pid == thread->pid ? thread_rows_of(tracker->rows, live)
							 : NO_INDEX;
}

static void place_threads(struct region_tracker *tracker, int64_t time_ns)
{
	size_t kept = 0;

	VECTOR_EACH(thread, &tracker->unplaced) {
		if (thread->time_ns > time_ns) {
			tracker->unplaced.items[kept++] = *thread;
			continue;
		}
		thread->row = row_of(tracker, thread);
		VECTOR_PUSH(&tracker->placed, *thread);
	}
	tracker->unplaced.count = kept;
}

uint32_t region_tracker_reach(struct region_tracker *tracker, const struct perf_record *record)
{
	uint32_t index = map_get(&tracker->timeline_by_tid, record->tid);

	/* After an exec, the thread has another row. */
	if (record->kind == RECORD_NAME && record->name.is_exec)
		place_threads(tracker, record->time_ns);
	if (index == NO_INDEX)
		return NO_INDEX;
	advance(tracker, &tracker->timelines.items[index], record->time_ns);
	return tracker->timelines.items[index].account;
}

static void remove_timeline(struct region_tracker *tracker, struct timeline *timeline)
{
	uint32_t tid = timeline->tid;

	vector_deinit(&timeline->edges);
	*timeline = tracker->timelines.items[--tracker->timelines.count];
	map_put(&tracker->timeline_by_tid, timeline->tid,
		(uint32_t)(timeline - tracker->timelines.items));
	map_remove(&tracker->timeline_by_tid, tid);
}

void region_tracker_end_round(struct region_tracker *tracker, int64_t limit_ns)
{
	place_threads(tracker, limit_ns);
	for (size_t i = tracker->timelines.count; i-- > 0;) {
		struct timeline *timeline = &tracker->timelines.items[i];

		advance(tracker, timeline, limit_ns);
		VECTOR_DROP_FRONT(&timeline->edges, timeline->passed);
		timeline->passed = 0;
		if (timeline->account == NO_INDEX && !timeline->edges.count)
			remove_timeline(tracker, timeline);
	}
}

void region_tracker_harvest(struct region_tracker *tracker, bool is_last,
			    struct region_harvest *out)
{
	out->threads = tracker->placed;
	tracker->placed = (struct marking_thread_list){0};
	region_reader_harvest(tracker->reader, is_last, out);
	if (is_last)
		forget_threads(tracker);
}
