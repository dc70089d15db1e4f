#include "agent/perf/ring_reader.h"

#include "core/base/buffer.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

enum {
	CACHE_LINE_BYTES = 64,
	PREFETCH_BYTES = 384,
	/* More than any record in a ring of switches, with the notice of a loss before it. */
	SWITCH_MARGIN_BYTES = 256,
};

/*
 * The kernel tells of a loss only with the next record that fits. By then a reader would have
 * paired the other CPUs' switches across the gap, so it notices for itself when such a ring has
 * been full.
 */
struct gap_watch {
	uint64_t released;  /* the tail, as the kernel knows it */
	uint64_t gap_at;    /* where the head was when the ring was last found full */
	int64_t gap_end_ns; /* when it had room again; 0 once that has been told */
	int64_t latest_ns;  /* of the record before the tail */
};

struct ring_state {
	struct perf_event_mmap_page *page;
	const uint8_t *data;
	size_t data_bytes;
	enum ring_role role;
	struct record_layout layout;
	struct gap_watch gaps; /* of RING_SWITCHES */
	uint64_t head;	       /* as at the start of the round */
	uint64_t tail;
	uint64_t record_end;
	struct perf_record record; /* the one at the tail */
	struct buffer wrapped;	   /* its bytes, if they run over the ring's end */
	uint64_t ahead_end;	   /* not past `record_end` unless `ahead` is parsed */
	struct perf_record ahead;  /* the one after it */
};

struct ring_reader {
	struct record_source source; /* first, so that each can be found from the other */
	VECTOR(struct ring_state) rings;
	VECTOR(struct ring_state *) heap; /* rings with a record in this round, earliest first */
	bool top_was_given;
	int64_t limit_ns;
	int64_t newest_ns;
};

static struct cursor record_bytes(struct ring_state *ring, size_t offset, size_t size)
{
	size_t until_end = ring->data_bytes - offset;

	if (size <= until_end)
		return cursor_over(ring->data + offset, size);
	buffer_set_size(&ring->wrapped, 0);
	buffer_append(&ring->wrapped, ring->data + offset, until_end);
	buffer_append(&ring->wrapped, ring->data, size - until_end);
	return cursor_over(ring->wrapped.bytes, size);
}

/*
 * Another CPU wrote the records, so reading them is a chain of cache misses. The one at `start` is
 * mostly as long as the one before, and what is parsed of it lies at its start and its end.
 */
static void prefetch_record(const struct ring_state *ring, uint64_t start, size_t size)
{
	size_t mask = ring->data_bytes - 1;

	if (start + size > ring->head)
		return;
	for (size_t offset = 0; offset < size && offset < PREFETCH_BYTES;
	     offset += CACHE_LINE_BYTES)
		prefetch(ring->data + ((start + offset) & mask));
	prefetch(ring->data + ((start + size - 1) & mask));
}

/* Returns 0 if no whole record starts there. */
static size_t record_size(const struct ring_state *ring, uint64_t start)
{
	struct perf_event_header header;

	if (start >= ring->head)
		return 0;
	/* Records are multiples of 8 bytes, so a header never wraps. */
	memcpy(&header, ring->data + (start & (ring->data_bytes - 1)), sizeof(header));
	return header.size >= sizeof(header) && header.size <= ring->head - start ? header.size : 0;
}

static void parse_ahead(struct ring_state *ring)
{
	size_t offset = ring->record_end & (ring->data_bytes - 1);
	size_t size = record_size(ring, ring->record_end);

	if (size == 0 || size > ring->data_bytes - offset)
		return;
	ring->ahead_end = ring->record_end + size;
	prefetch_record(ring, ring->ahead_end, size);
	perf_record_parse(&ring->layout, cursor_over(ring->data + offset, size), &ring->ahead);
}

static void parse_at_tail(struct ring_state *ring)
{
	size_t size = record_size(ring, ring->tail);

	ring->record_end = size ? ring->tail + size : ring->head;
	if (size == 0)
		ring->record = (struct perf_record){.kind = RECORD_LOST_CHANGES, .lost_count = 1};
	else if (ring->ahead_end == ring->record_end)
		ring->record = ring->ahead;
	else
		perf_record_parse(&ring->layout,
				  record_bytes(ring, ring->tail & (ring->data_bytes - 1), size),
				  &ring->record);
}

static void tell_what_was_lost(struct ring_state *ring)
{
	struct perf_record *record = &ring->record;

	if (ring->role == RING_CHANGES) {
		record->kind = RECORD_LOST_CHANGES;
	} else if (ring->role == RING_SWITCH_SAMPLES) {
		record->kind = RECORD_LOST_SWITCH_SAMPLES;
	} else if (ring->role == RING_SWITCHES) {
		record->kind = RECORD_LOST_SWITCHES;
		record->gap_end_ns = ring->tail == ring->gaps.gap_at ? 0 : record->time_ns;
		record->time_ns = ring->gaps.latest_ns;
	}
}

/* Parses the record at the tail. Returns false if the ring has no more for this round. */
static bool peek_record(struct ring_reader *reader, struct ring_state *ring)
{
	if (ring->tail >= ring->head)
		return false;
	parse_at_tail(ring);
	parse_ahead(ring);
	if (ring->record.kind == RECORD_LOST_SAMPLES)
		tell_what_was_lost(ring);
	if (ring->record.time_ns > reader->newest_ns)
		reader->newest_ns = ring->record.time_ns;
	return ring->record.time_ns <= reader->limit_ns;
}

/* Makes up a record, which takes no room, if the tail is where the ring was found full. */
static bool peek_gap(struct ring_state *ring)
{
	struct gap_watch *gaps = &ring->gaps;

	if (!gaps->gap_end_ns || ring->tail < gaps->gap_at)
		return false;
	ring->record = (struct perf_record){.kind = RECORD_LOST_SWITCHES,
					    .time_ns = gaps->latest_ns,
					    .gap_end_ns = gaps->gap_end_ns};
	ring->record_end = ring->tail;
	gaps->gap_end_ns = 0;
	return true;
}

/* Once a round. If the head has gone past where the ring was full, the kernel has told any loss. */
static void release_switches(struct ring_state *ring)
{
	uint64_t limit = ring->gaps.released + ring->data_bytes;

	if (ring->tail == ring->gaps.released)
		return;
	ring->gaps.released = ring->tail;
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_SEQ_CST);

	uint64_t head = __atomic_load_n(&ring->page->data_head, __ATOMIC_SEQ_CST);

	if (head + SWITCH_MARGIN_BYTES > limit && head <= limit) {
		ring->gaps.gap_at = head;
		ring->gaps.gap_end_ns = clock_monotonic_ns();
	}
}

static bool peek(struct ring_reader *reader, struct ring_state *ring)
{
	if (ring->role != RING_SWITCHES)
		return peek_record(reader, ring);
	if (peek_gap(ring) || peek_record(reader, ring))
		return true;
	release_switches(ring);
	return peek_gap(ring);
}

static void sift_down(struct ring_reader *reader, size_t parent)
{
	struct ring_state **heap = reader->heap.items;

	for (size_t child; (child = parent * 2 + 1) < reader->heap.count; parent = child) {
		if (child + 1 < reader->heap.count &&
		    heap[child + 1]->record.time_ns < heap[child]->record.time_ns)
			child++;
		if (heap[parent]->record.time_ns <= heap[child]->record.time_ns)
			return;

		struct ring_state *later = heap[parent];

		heap[parent] = heap[child];
		heap[child] = later;
	}
}

/* Gives the room of the record that was last handed out back to the kernel. */
static void release_top(struct ring_reader *reader)
{
	struct ring_state *ring = reader->heap.items[0];

	ring->tail = ring->record_end;
	if (ring->role == RING_SWITCHES)
		ring->gaps.latest_ns = ring->record.time_ns;
	else
		__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
	if (!peek(reader, ring))
		reader->heap.items[0] = reader->heap.items[--reader->heap.count];
	sift_down(reader, 0);
}

/* The same CPU's ring of switches comes just before, and is at the record of this very switch. */
static bool is_followed_by_preemption(const struct ring_state *ring)
{
	const struct perf_record *next = &(ring - RING_SWITCH_SAMPLES + RING_SWITCHES)->record;

	return next->is_preempted && next->tid == ring->record.tid &&
	       next->time_ns >= ring->record.time_ns;
}

static bool next_record(struct record_source *source, struct perf_record *out)
{
	struct ring_reader *reader = (struct ring_reader *)source;

	if (reader->top_was_given)
		release_top(reader);
	reader->top_was_given = reader->heap.count > 0;
	if (!reader->top_was_given)
		return false;

	const struct ring_state *ring = reader->heap.items[0];

	*out = ring->record;
	if (out->kind == RECORD_SWITCH_SAMPLE)
		out->is_preempted = is_followed_by_preemption(ring);
	source->upcoming = ring->ahead_end > ring->record_end ? &ring->ahead : NULL;
	return true;
}

struct record_source *ring_reader_start_round(struct ring_reader *reader, int64_t limit_ns)
{
	/* In a time namespace our clock may be behind the records'; theirs is as safe a limit. */
	reader->limit_ns = limit_ns > reader->newest_ns ? limit_ns : reader->newest_ns;
	reader->heap.count = 0;
	reader->top_was_given = false;
	VECTOR_EACH(ring, &reader->rings) {
		ring->head = __atomic_load_n(&ring->page->data_head, __ATOMIC_ACQUIRE);
		if (peek(reader, ring))
			VECTOR_PUSH(&reader->heap, ring);
	}
	for (size_t i = reader->heap.count / 2; i-- > 0;)
		sift_down(reader, i);
	return &reader->source;
}

static struct ring_state ring_state_of(const struct ring *ring, const struct sampling_plan *plan,
				       enum ring_role role)
{
	return (struct ring_state){
		.page = ring->page,
		.data = (const uint8_t *)ring->page + getpagesize(),
		.data_bytes = ring->data_bytes,
		.role = role,
		.layout = sampling_plan_layout(plan, role),
	};
}

struct ring_reader *ring_reader_create(const struct ring_set *rings,
				       const struct sampling_plan *plan)
{
	struct ring_reader *reader = NEW(struct ring_reader);

	reader->source.next = next_record;
	VECTOR_EACH(cpu, &rings->cpus) {
		for (enum ring_role role = 0; role < RING_ROLE_COUNT; role++) {
			if (ring_set_has(rings, role))
				VECTOR_PUSH(&reader->rings,
					    ring_state_of(&cpu->of[role], plan, role));
		}
	}
	return reader;
}

void ring_reader_destroy(struct ring_reader *reader)
{
	if (!reader)
		return;
	VECTOR_EACH(ring, &reader->rings)
		buffer_deinit(&ring->wrapped);
	vector_deinit(&reader->rings);
	vector_deinit(&reader->heap);
	free(reader);
}
