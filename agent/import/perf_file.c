#include "agent/import/perf_file.h"

#include <sys/param.h>

#include "agent/import/unpack.h"

#define DAMAGED_REMEDY "Copy it again, or record again."

enum {
	PIPE_HEADER_BYTES = 16,
	FEATURE_WORDS = 4,
	UPDATE_OF_NAME = 2,
	EVENT_LIMIT = 256,
	ID_LIMIT = 1 << 22,
};

struct section {
	uint64_t offset;
	uint64_t size;
};

struct file_header {
	uint64_t magic;
	uint64_t size;
	uint64_t attr_size; /* with the section of its ids */
	struct section attrs;
	struct section data;
	struct section event_types;
	uint64_t features[FEATURE_WORDS];
};

/* As much of it as there is. It has failed unless that is all. */
static struct cursor section_of(struct cursor whole, struct section section)
{
	cursor_bytes(&whole, section.offset);
	whole.failed |= section.size > whole.left;
	whole.left = MIN(whole.left, section.size);
	return whole;
}

bool perf_file_take_record(struct cursor *rest, struct cursor *record, uint32_t *type)
{
	struct cursor body = cursor_over(rest->next, rest->left);
	struct cursor after = body;
	struct perf_event_header header = CURSOR_READ(&body, struct perf_event_header);

	*record = cursor_over(cursor_bytes(&after, header.size), header.size);
	*type = header.type;
	/* The size of these leaves out what follows them. */
	if (header.type == FILE_RECORD_AUXTRACE)
		cursor_bytes(&after, cursor_u64(&body));
	if (header.type == FILE_RECORD_TRACING_DATA)
		cursor_bytes(&after, cursor_u32(&body));
	if (header.size < sizeof(header) || after.failed)
		return false;
	*rest = after;
	return true;
}

/* The attributes have grown with the kernel, so a file's may be shorter or longer than ours. */
static void add_event(struct perf_file *file, struct cursor attr, struct cursor ids)
{
	struct file_event event = {0};

	if (file->events.count > EVENT_LIMIT)
		return;
	cursor_copy(&attr, &event.attr, MIN(attr.left, sizeof(event.attr)));
	while (ids.left >= sizeof(uint64_t) && file->event_by_id.count < ID_LIMIT)
		map_put(&file->event_by_id, cursor_u64(&ids), (uint32_t)file->events.count);
	VECTOR_PUSH(&file->events, event);
}

static void read_piped_event(struct perf_file *file, struct cursor body)
{
	struct cursor sizing = body;

	cursor_u32(&sizing);

	uint32_t size = cursor_u32(&sizing) ?: PERF_ATTR_SIZE_VER0;
	const void *attr = cursor_bytes(&body, size);

	if (attr)
		add_event(file, cursor_over(attr, size), body);
}

static void read_event_update(struct perf_file *file, struct cursor body)
{
	uint64_t kind = cursor_u64(&body);
	uint32_t event = map_get(&file->event_by_id, cursor_u64(&body));

	if (kind == UPDATE_OF_NAME && event < file->events.count)
		text_replace(&file->events.items[event].name, text_copy(cursor_string(&body)));
}

static void read_features(struct perf_file *file, struct cursor whole,
			  const struct file_header *header)
{
	struct cursor table = section_of(
		whole, (struct section){header->data.offset + header->data.size, UINT64_MAX});

	table.failed = false;
	for (unsigned bit = 0; bit < 64 * FEATURE_WORDS; bit++) {
		if (!(header->features[bit / 64] >> bit % 64 & 1))
			continue;

		struct cursor body = section_of(whole, CURSOR_READ(&table, struct section));

		file->is_cut |= table.failed || body.failed;
		if (!table.failed)
			perf_file_read_feature(file, bit, body);
	}
}

static void read_file_header(struct perf_file *file, struct cursor whole)
{
	struct cursor start = whole;
	const struct file_header header = CURSOR_READ(&start, struct file_header);
	struct cursor attrs = section_of(whole, header.attrs);

	while (header.attr_size > sizeof(struct section) && attrs.left >= header.attr_size) {
		size_t size = header.attr_size - sizeof(struct section);
		struct cursor attr = cursor_over(cursor_bytes(&attrs, size), size);

		add_event(file, attr, section_of(whole, CURSOR_READ(&attrs, struct section)));
	}
	/* perf writes the size last, so one that was killed has left it zero. */
	file->records = section_of(
		whole, (struct section){header.data.offset, header.data.size ?: UINT64_MAX});
	file->is_cut = file->records.failed;
	if (!file->is_cut)
		read_features(file, whole, &header);
}

/* A pipe has its header's parts among its records. Returns whether any are compressed. */
static bool survey(struct perf_file *file, struct input *input)
{
	struct cursor rest = file->records;
	bool is_compressed = false;
	struct cursor record;
	uint32_t type = 0;

	while (perf_file_take_record(&rest, &record, &type)) {
		struct cursor body = record;

		input_note_read(input, record.left);
		cursor_bytes(&body, sizeof(struct perf_event_header));
		is_compressed |= type == FILE_RECORD_COMPRESSED || type == FILE_RECORD_COMPRESSED2;
		file->has_hardware_trace |= type == FILE_RECORD_AUXTRACE;
		if (type == FILE_RECORD_ATTR)
			read_piped_event(file, body);
		else if (type == FILE_RECORD_BUILD_ID)
			perf_file_read_build_id(file, record);
		else if (type == FILE_RECORD_EVENT_UPDATE)
			read_event_update(file, body);
		else if (type == FILE_RECORD_FEATURE) {
			uint64_t feature = cursor_u64(&body);

			perf_file_read_feature(file, feature, body);
		}
	}
	file->is_cut |= rest.left > 0;
	return is_compressed;
}

/* All compressed records are one stream, which they cut anywhere, also inside a record. */
struct inflation {
	struct unpacker *unpacker;
	struct spool_file spool;
	struct buffer pending;
	uint64_t packed_bytes;
};

static void inflation_deinit(struct inflation *inflation)
{
	unpacker_destroy(inflation->unpacker);
	spool_file_deinit(&inflation->spool);
	buffer_deinit(&inflation->pending);
}
DEFINE_AUTO_DEINIT(inflation)

static struct error *inflate_record(struct inflation *inflation, struct cursor packed,
				    uint32_t type)
{
	struct buffer *pending = &inflation->pending;

	cursor_bytes(&packed, sizeof(struct perf_event_header));
	if (type == FILE_RECORD_COMPRESSED2) {
		uint64_t size = cursor_u64(&packed);

		packed.left = MIN(packed.left, size);
	}
	for (struct cursor piece; (piece = unpacker_next(inflation->unpacker, &packed)).left;) {
		struct cursor record;

		buffer_append(pending, piece.next, piece.left);

		struct cursor rest = cursor_over(pending->bytes, pending->size);

		while (perf_file_take_record(&rest, &record, &type))
			continue;
		if (rest.left > UINT16_MAX)
			return error_create(
				ERROR_CORRUPT, DAMAGED_REMEDY,
				"The file is damaged: its compressed records make no sense");
		TRY(spool_file_write(&inflation->spool, pending->bytes, pending->size - rest.left));
		TRY(format_check_expansion(inflation->packed_bytes, inflation->spool.size));
		buffer_drop_front(pending, pending->size - rest.left);
	}
	return NULL;
}

static struct error *inflate_records(struct perf_file *file, struct input *input)
{
	AUTO(inflation) struct inflation inflation = {
		unpacker_create(FORMAT_ZSTD), {.format = FORMAT_PERF_DATA, .knows_format = true}};
	struct cursor rest = file->records;
	struct cursor record;
	uint32_t type = 0;

	TRY(spool_file_open(&inflation.spool, input));
	while (perf_file_take_record(&rest, &record, &type)) {
		input_note_read(input, record.left);
		inflation.packed_bytes =
			MIN(input->given_bytes, inflation.packed_bytes + record.left);
		if (type == FILE_RECORD_COMPRESSED || type == FILE_RECORD_COMPRESSED2)
			TRY(inflate_record(&inflation, record, type));
		else if (type != FILE_RECORD_AUXTRACE && type != FILE_RECORD_TRACING_DATA)
			TRY(spool_file_write(&inflation.spool, record.next, record.left));
	}
	file->is_cut |= inflation.pending.size || unpacker_has_failed(inflation.unpacker);
	TRY(spool_file_replace(&inflation.spool, input));
	file->records = input->bytes;
	return NULL;
}

struct error *perf_file_open(struct perf_file *file, struct input *input)
{
	*file = (struct perf_file){
		.build_ids = json_object(), .machine = json_object(), .records = input->bytes};
	cursor_u64(&file->records);
	if (cursor_u64(&file->records) != PIPE_HEADER_BYTES)
		read_file_header(file, input->bytes);

	bool is_compressed = survey(file, input);

	if (file->is_folder)
		return error_create(
			ERROR_UNSUPPORTED,
			"Join them with `perf inject -i FOLDER -o FILE`, and import that.",
			"The file is one of several that `perf record --threads` wrote");
	if (file->events.count == 0)
		return error_create(ERROR_CORRUPT, DAMAGED_REMEDY,
				    "The file is truncated or damaged before it lists its events");
	if (file->events.count > EVENT_LIMIT)
		return error_create(ERROR_TOO_LARGE, "Record fewer.",
				    "The file has more than %d events", EVENT_LIMIT);
	return is_compressed ? inflate_records(file, input) : NULL;
}

void perf_file_deinit(struct perf_file *file)
{
	VECTOR_EACH(event, &file->events)
		free(event->name);
	vector_deinit(&file->events);
	map_deinit(&file->event_by_id);
	json_decref(file->build_ids);
	json_decref(file->machine);
	free(file->command);
}
