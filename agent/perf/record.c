#include "agent/perf/record.h"

enum {
	BUILD_ID_ROOM_BYTES = 20,
	BRANCH_COUNTERS = 1 << 19, /* PERF_SAMPLE_BRANCH_COUNTERS, which older headers lack */
};

/* The fields that sample_id_all puts at the end of every record but a sample. */
#define TRAILER_FIELDS                                                                             \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |             \
	 PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER)

static struct cursor take_bytes(struct cursor *cursor, uint64_t size)
{
	const void *bytes = cursor_bytes(cursor, size);

	return cursor_over(bytes, bytes ? size : 0);
}

static struct cursor take_words(struct cursor *cursor, uint64_t count)
{
	return take_bytes(cursor, count > UINT32_MAX ? UINT64_MAX : count * sizeof(uint64_t));
}

static uint64_t optional_word(struct cursor *cursor, uint64_t is_present)
{
	return is_present ? cursor_u64(cursor) : 0;
}

static void parse_user_state(const struct record_layout *layout, struct cursor *body,
			     struct sample_record *sample)
{
	sample->register_abi = optional_word(body, layout->sample_type & PERF_SAMPLE_REGS_USER);
	if (sample->register_abi != PERF_SAMPLE_REGS_ABI_NONE)
		sample->registers =
			take_words(body, (uint64_t)__builtin_popcountll(layout->register_mask));

	uint64_t room = optional_word(body, layout->sample_type & PERF_SAMPLE_STACK_USER);

	if (room) {
		struct cursor copy = take_bytes(body, room);

		sample->stack = take_bytes(&copy, cursor_u64(body));
	}
}

static void parse_wakeup(const struct record_layout *layout, struct cursor *body,
			 struct perf_record *out)
{
	struct cursor raw = take_bytes(body, cursor_u32(body));

	cursor_bytes(&raw, layout->woken_tid_offset);
	out->pid = 0;
	out->tid = cursor_u32(&raw);
	out->kind = raw.failed ? RECORD_IGNORED : RECORD_WAKEUP;
}

static struct cursor take_counts(uint64_t format, struct cursor *body)
{
	uint64_t times = (uint64_t)__builtin_popcountll(
		format & (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
	uint64_t each =
		1 + (uint64_t)__builtin_popcountll(format & (PERF_FORMAT_ID | PERF_FORMAT_LOST));
	uint64_t count = format & PERF_FORMAT_GROUP ? (uint32_t)cursor_u64(body) : 1;

	return take_words(body, times + count * each);
}

static void skip_raw_and_branches(const struct record_layout *layout, struct cursor *body)
{
	if (layout->sample_type & PERF_SAMPLE_RAW)
		take_bytes(body, cursor_u32(body));
	if (!(layout->sample_type & PERF_SAMPLE_BRANCH_STACK))
		return;

	uint64_t count = (uint32_t)cursor_u64(body);

	optional_word(body, layout->branch_sample_type & PERF_SAMPLE_BRANCH_HW_INDEX);
	take_words(body, count * (layout->branch_sample_type & BRANCH_COUNTERS ? 4 : 3));
}

static void parse_memory_use(uint64_t type, struct cursor *body, struct sample_record *sample)
{
	sample->latency = optional_word(body, type & PERF_SAMPLE_WEIGHT_TYPE);
	/* Its upper half has other latencies. */
	if (type & PERF_SAMPLE_WEIGHT_STRUCT)
		sample->latency = (uint32_t)sample->latency;
	sample->data_source = optional_word(body, type & PERF_SAMPLE_DATA_SRC);
}

static void parse_sample(const struct record_layout *layout, uint16_t misc, struct cursor *body,
			 struct perf_record *out)
{
	struct sample_record *sample = &out->sample;
	uint64_t type = layout->sample_type;
	unsigned mode = misc & PERF_RECORD_MISC_CPUMODE_MASK;

	out->kind = layout->samples_switches ? RECORD_SWITCH_SAMPLE : RECORD_SAMPLE;
	sample->is_kernel = mode != PERF_RECORD_MISC_USER;
	sample->is_guest =
		mode == PERF_RECORD_MISC_GUEST_KERNEL || mode == PERF_RECORD_MISC_GUEST_USER;
	sample->is_exact = misc & PERF_RECORD_MISC_EXACT_IP;
	optional_word(body, type & PERF_SAMPLE_IDENTIFIER);
	sample->ip = optional_word(body, type & PERF_SAMPLE_IP);
	if (type & PERF_SAMPLE_TID) {
		out->pid = cursor_u32(body);
		out->tid = cursor_u32(body);
	}
	out->time_ns = (int64_t)optional_word(body, type & PERF_SAMPLE_TIME);
	sample->data_address = optional_word(body, type & PERF_SAMPLE_ADDR);
	optional_word(body, type & PERF_SAMPLE_ID);
	optional_word(body, type & PERF_SAMPLE_STREAM_ID);
	sample->cpu = (uint32_t)optional_word(body, type & PERF_SAMPLE_CPU);
	sample->period = optional_word(body, type & PERF_SAMPLE_PERIOD);
	if (type & PERF_SAMPLE_READ)
		sample->counts = take_counts(layout->read_format, body);
	sample->callchain = take_words(body, optional_word(body, type & PERF_SAMPLE_CALLCHAIN));
	if (layout->origin.takes_each) {
		sample->is_exact = true;
		sample->period = 1;
	}
	if (layout->woken_tid_offset) {
		parse_wakeup(layout, body, out);
		return;
	}
	skip_raw_and_branches(layout, body);
	parse_user_state(layout, body, sample);
	parse_memory_use(type, body, sample);
}

static void parse_file_identity(uint16_t misc, struct cursor *body, struct mapping_record *mapping)
{
	if (misc & PERF_RECORD_MISC_MMAP_BUILD_ID) {
		uint8_t size = (uint8_t)cursor_u32(body);
		struct cursor room = take_bytes(body, BUILD_ID_ROOM_BYTES);

		mapping->build_id = take_bytes(&room, size);
	} else {
		mapping->device = cursor_u64(body);
		mapping->inode = cursor_u64(body);
		cursor_u64(body); /* the inode's generation */
	}
	cursor_u64(body); /* protection and flags */
}

static void parse_mapping(struct perf_event_header header, struct cursor *body,
			  struct perf_record *out)
{
	struct mapping_record *mapping = &out->mapping;

	out->kind = RECORD_MAPPING;
	out->pid = cursor_u32(body);
	out->tid = cursor_u32(body);
	mapping->start = cursor_u64(body);
	mapping->size = cursor_u64(body);
	mapping->file_offset = cursor_u64(body);
	mapping->is_of_kernel =
		(header.misc & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_KERNEL;
	mapping->is_of_data = header.misc & PERF_RECORD_MISC_MMAP_DATA;
	if (header.type == PERF_RECORD_MMAP2)
		parse_file_identity(header.misc, body, mapping);
	mapping->path = cursor_string(body);
}

static void parse_name(uint16_t misc, struct cursor *body, struct perf_record *out)
{
	out->kind = RECORD_NAME;
	out->pid = cursor_u32(body);
	out->tid = cursor_u32(body);
	out->name.text = cursor_string(body);
	out->name.is_exec = misc & PERF_RECORD_MISC_COMM_EXEC;
}

static void parse_task(enum record_kind kind, struct cursor *body, struct perf_record *out)
{
	out->kind = kind;
	out->pid = cursor_u32(body);
	out->parent.pid = cursor_u32(body);
	out->tid = cursor_u32(body);
	out->parent.tid = cursor_u32(body);
}

/* Returns the CPU. */
static uint32_t parse_trailer(uint64_t sample_type, struct cursor body, struct perf_record *out)
{
	size_t size = sizeof(uint64_t) * (size_t)__builtin_popcountll(sample_type & TRAILER_FIELDS);

	cursor_bytes(&body, body.left - size);
	if (sample_type & PERF_SAMPLE_TID) {
		out->pid = cursor_u32(&body);
		out->tid = cursor_u32(&body);
	}
	out->time_ns = (int64_t)optional_word(&body, sample_type & PERF_SAMPLE_TIME);
	optional_word(&body, sample_type & PERF_SAMPLE_ID);
	optional_word(&body, sample_type & PERF_SAMPLE_STREAM_ID);
	return (uint32_t)optional_word(&body, sample_type & PERF_SAMPLE_CPU);
}

void perf_record_parse(const struct record_layout *layout, struct cursor bytes,
		       struct perf_record *out)
{
	struct perf_event_header header = CURSOR_READ(&bytes, struct perf_event_header);
	uint32_t cpu = 0;

	memset(out, 0, sizeof(*out));
	out->origin = layout->origin;
	if (header.type != PERF_RECORD_SAMPLE)
		cpu = parse_trailer(layout->sample_type, bytes, out);
	switch (header.type) {
	case PERF_RECORD_SAMPLE:
		parse_sample(layout, header.misc, &bytes, out);
		break;
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
		parse_mapping(header, &bytes, out);
		break;
	case PERF_RECORD_COMM:
		parse_name(header.misc, &bytes, out);
		break;
	case PERF_RECORD_FORK:
		parse_task(RECORD_FORK, &bytes, out);
		break;
	case PERF_RECORD_EXIT:
		parse_task(RECORD_EXIT, &bytes, out);
		break;
	case PERF_RECORD_LOST:
		out->kind = RECORD_LOST_SAMPLES;
		cursor_u64(&bytes); /* the event's id */
		out->lost_count = cursor_u64(&bytes);
		out->lost_cpu = cpu;
		break;
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		out->kind = header.misc & PERF_RECORD_MISC_SWITCH_OUT ? RECORD_SWITCH_OUT
								      : RECORD_SWITCH_IN;
		out->is_preempted = header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT;
		break;
	case PERF_RECORD_THROTTLE:
		out->kind = RECORD_THROTTLE;
		break;
	default:
		break;
	}
	if (bytes.failed)
		out->kind = RECORD_IGNORED;
}
