#include "agent/import/perf_stream.h"

#include <sys/param.h>

enum {
	/* A file without rounds is put in order so many records at a time. */
	QUEUE_LIMIT = 1 << 21,
};

static size_t count_fields(uint64_t sample_type, uint64_t fields)
{
	return (size_t)__builtin_popcountll(sample_type & fields);
}

/* All events have their id in one place: from a sample's start, or from another record's end. */
static uint32_t event_of(const struct perf_file *file, struct cursor record, uint32_t type)
{
	const struct perf_event_attr *first = &file->events.items[0].attr;
	bool is_sample = type == PERF_RECORD_SAMPLE;
	uint64_t between =
		is_sample ? PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR
			  : PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU;
	size_t words = first->sample_type & PERF_SAMPLE_IDENTIFIER
			       ? 1
			       : 1 + count_fields(first->sample_type, between);

	if (file->events.count == 1 || (!is_sample && !first->sample_id_all) ||
	    !(first->sample_type & (PERF_SAMPLE_ID | PERF_SAMPLE_IDENTIFIER)))
		return 0;
	cursor_bytes(&record,
		     is_sample ? words * sizeof(uint64_t) : record.left - words * sizeof(uint64_t));

	uint64_t id = cursor_u64(&record);
	uint32_t event = map_get(&file->event_by_id, id);

	return event == NO_INDEX && (!id || !is_sample) ? 0 : event;
}

/* A BPF program or a trampoline is told as a mapping of the kernel's. */
static void parse_kernel_symbol(struct cursor body, struct perf_record *out)
{
	cursor_bytes(&body, sizeof(struct perf_event_header));
	out->mapping = (struct mapping_record){.start = cursor_u64(&body), .is_of_kernel = true};
	out->mapping.size = cursor_u32(&body);
	cursor_u16(&body);

	bool is_removal = cursor_u16(&body);

	out->mapping.path = cursor_string(&body);
	out->kind = body.failed || is_removal ? RECORD_IGNORED : RECORD_MAPPING;
}

static uint32_t parse(const struct perf_file *file, struct cursor record, uint32_t type,
		      struct perf_record *out)
{
	uint32_t event = event_of(file, record, type);

	out->kind = RECORD_IGNORED;
	if (event == NO_INDEX || type >= FILE_RECORD_ATTR)
		return event;

	const struct perf_event_attr *attr = &file->events.items[event].attr;
	const struct record_layout layout = {
		.sample_type =
			type == PERF_RECORD_SAMPLE || attr->sample_id_all ? attr->sample_type : 0,
		.register_mask = attr->sample_regs_user,
		.read_format = attr->read_format,
		.branch_sample_type = attr->branch_sample_type,
	};

	perf_record_parse(&layout, record, out);
	if (type == FILE_RECORD_KERNEL_SYMBOL)
		parse_kernel_symbol(record, out);
	return event;
}

static void enqueue(struct perf_stream *stream, struct cursor record, uint32_t type)
{
	struct perf_record parsed;

	parse(stream->file, record, type, &parsed);
	if (type == PERF_RECORD_LOST_SAMPLES) {
		cursor_bytes(&record, sizeof(struct perf_event_header));
		stream->lost_samples += cursor_u64(&record);
	} else if (parsed.kind == RECORD_IGNORED || parsed.kind >= RECORD_SWITCH_SAMPLE) {
		stream->damaged_samples += type == PERF_RECORD_SAMPLE;
		stream->skipped_records += type != FILE_RECORD_ATTR &&
					   type != FILE_RECORD_FEATURE &&
					   type != FILE_RECORD_BUILD_ID;
	} else {
		/* If only samples have times, the file's own order is the best there is. */
		uint64_t time_ns = stream->file->events.items[0].attr.sample_id_all
					   ? (uint64_t)MAX(parsed.time_ns, 0)
					   : 0;

		VECTOR_PUSH(&stream->queue, (struct queued_record){time_ns, record.next});
		stream->latest_ns = MAX(stream->latest_ns, time_ns);
	}
}

/* perf empties each CPU's ring once in a round, so nothing is overtaken by more than one round. */
static void read_round(struct perf_stream *stream)
{
	struct cursor record;
	uint32_t type = 0;
	bool has_more = true;

	if (stream->next)
		VECTOR_DROP_FRONT(&stream->queue, stream->next);
	stream->next = 0;
	while (stream->queue.count < QUEUE_LIMIT &&
	       (has_more = perf_file_take_record(&stream->rest, &record, &type)) &&
	       type != FILE_RECORD_FINISHED_ROUND) {
		input_note_read(stream->input, record.left);
		enqueue(stream, record, type);
	}
	VECTOR_SORT_BY(&stream->queue, time_ns);
	if (!has_more) {
		stream->rest.left = 0;
		stream->ready = stream->queue.count;
	} else if (type == FILE_RECORD_FINISHED_ROUND) {
		stream->ready =
			VECTOR_UPPER_BOUND(&stream->queue, time_ns, stream->latest_before_round_ns);
		stream->latest_before_round_ns = stream->latest_ns;
	} else {
		stream->ready = stream->queue.count / 2;
	}
}

bool perf_stream_next(struct perf_stream *stream, struct perf_record *out, uint32_t *event)
{
	while (stream->next == stream->ready) {
		if (!stream->rest.left && stream->next == stream->queue.count)
			return false;
		read_round(stream);
	}

	const uint8_t *bytes = stream->queue.items[stream->next++].bytes;
	struct cursor start = cursor_over(bytes, sizeof(struct perf_event_header));
	struct perf_event_header header = CURSOR_READ(&start, struct perf_event_header);

	input_note_read(stream->input, header.size);
	*event = parse(stream->file, cursor_over(bytes, header.size), header.type, out);
	return true;
}

void perf_stream_deinit(struct perf_stream *stream)
{
	vector_deinit(&stream->queue);
}
