#include "agent/perf/ring_reader.h"

#include "core/base/buffer.h"
#include "core/base/memory.h"

enum {
	CACHE_LINE_BYTES = 64,
	PREFETCH_BYTES = 2048
};

struct ring_state {
	struct perf_event_mmap_page *page;
	const uint8_t *data;
	size_t data_bytes;
	bool holds_changes;
	uint64_t head; /* as at the start of the round */
	uint64_t tail;
	uint64_t record_end;
	struct perf_record record; /* the one at the tail */
	struct buffer wrapped;	   /* its bytes, if they run over the ring's end */
};

struct ring_reader {
	struct record_source source; /* first, so that each can be found from the other */
	struct record_layout layout;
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
 * Another CPU wrote the records, so reading them is a chain of cache misses. The next one is mostly
 * as long as this one, and what is needed of it lies at its start and its end.
 */
static void prefetch_next(const struct ring_state *ring, size_t size)
{
	size_t mask = ring->data_bytes - 1;

	if (ring->record_end + size > ring->head)
		return;
	for (size_t offset = 0; offset < size && offset < PREFETCH_BYTES;
	     offset += CACHE_LINE_BYTES)
		__builtin_prefetch(ring->data + ((ring->record_end + offset) & mask));
	__builtin_prefetch(ring->data + ((ring->record_end + size - 1) & mask));
}

/* Parses the record at the tail. Returns false if the ring has no more for this round. */
static bool peek(struct ring_reader *reader, struct ring_state *ring)
{
	size_t offset = ring->tail & (ring->data_bytes - 1);
	struct perf_event_header header;

	if (ring->tail >= ring->head)
		return false;
	/* Records are multiples of 8 bytes, so a header never wraps. */
	memcpy(&header, ring->data + offset, sizeof(header));
	if (header.size < sizeof(header) || header.size > ring->head - ring->tail) {
		ring->record = (struct perf_record){.kind = RECORD_LOST_CHANGES, .lost_count = 1};
		ring->record_end = ring->head;
		return true;
	}
	ring->record_end = ring->tail + header.size;
	prefetch_next(ring, header.size);
	perf_record_parse(&reader->layout, record_bytes(ring, offset, header.size), &ring->record);
	if (ring->holds_changes && ring->record.kind == RECORD_LOST_SAMPLES)
		ring->record.kind = RECORD_LOST_CHANGES;
	if (ring->record.time_ns > reader->newest_ns)
		reader->newest_ns = ring->record.time_ns;
	return ring->record.time_ns <= reader->limit_ns;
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
	__atomic_store_n(&ring->page->data_tail, ring->tail, __ATOMIC_RELEASE);
	if (!peek(reader, ring))
		reader->heap.items[0] = reader->heap.items[--reader->heap.count];
	sift_down(reader, 0);
}

static bool next_record(struct record_source *source, struct perf_record *out)
{
	struct ring_reader *reader = (struct ring_reader *)source;

	if (reader->top_was_given)
		release_top(reader);
	reader->top_was_given = reader->heap.count > 0;
	if (reader->top_was_given)
		*out = reader->heap.items[0]->record;
	return reader->top_was_given;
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

static void add_ring(struct ring_reader *reader, const struct ring *ring, bool holds_changes)
{
	VECTOR_PUSH(&reader->rings, (struct ring_state){
					    .page = ring->page,
					    .data = (const uint8_t *)ring->page + getpagesize(),
					    .data_bytes = ring->data_bytes,
					    .holds_changes = holds_changes,
				    });
}

struct ring_reader *ring_reader_create(const struct ring_set *rings, struct record_layout layout)
{
	struct ring_reader *reader = NEW(struct ring_reader);

	reader->source.next = next_record;
	reader->layout = layout;
	VECTOR_EACH(cpu, &rings->cpus) {
		add_ring(reader, &cpu->samples, false);
		add_ring(reader, &cpu->changes, true);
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
