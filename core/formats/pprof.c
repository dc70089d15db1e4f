#include "core/formats/pprof.h"

#include <libdeflate.h>
#include <string.h>

#include "core/base/clock.h"
#include "core/base/memory.h"
#include "core/query/executions.h"
#include <pprof.pb-c.h>

#define NANOSECONDS "nanoseconds"

enum {
	GZIP_LEVEL = 6,
	THREAD_LABEL_COUNT = 2,
};

struct pprof_writer {
	const struct profile *profile;
	const struct call_table *table;
	bool has_addresses;
	VECTOR(void *) blocks; /* all that the messages are made of */
	struct string_pool strings;
	VECTOR(Pprof__Function *) functions;
	struct map function_ids;
	VECTOR(Pprof__Location *) locations;
	struct map location_ids;
	VECTOR(Pprof__Sample *) samples;
	struct string_pool sample_keys;
};

static void pprof_writer_deinit(struct pprof_writer *writer)
{
	VECTOR_EACH(block, &writer->blocks)
		free(*block);
	vector_deinit(&writer->blocks);
	string_pool_deinit(&writer->strings);
	vector_deinit(&writer->functions);
	map_deinit(&writer->function_ids);
	vector_deinit(&writer->locations);
	map_deinit(&writer->location_ids);
	vector_deinit(&writer->samples);
	string_pool_deinit(&writer->sample_keys);
}
DEFINE_AUTO_DEINIT(pprof_writer)

static void *allocate(struct pprof_writer *writer, size_t count, size_t size)
{
	VECTOR_PUSH(&writer->blocks, memory_allocate(count, size));
	return VECTOR_LAST(&writer->blocks);
}

static void *new_message(struct pprof_writer *writer, const ProtobufCMessageDescriptor *kind)
{
	void *message = allocate(writer, 1, kind->sizeof_message);

	protobuf_c_message_init(kind, message);
	return message;
}

/* The format's strings must be UTF-8. */
static int64_t add_text(struct pprof_writer *writer, const char *text)
{
	AUTO_FREE char *valid = text_to_utf8(text ?: "", text ? strlen(text) : 0);

	return string_pool_intern(&writer->strings, valid);
}

static int64_t add_string(struct pprof_writer *writer, uint32_t string)
{
	return add_text(writer, profile_string(writer->profile, string));
}

/* A line takes its file from its function, so there is one for each file that a function has. */
static uint64_t function_id(struct pprof_writer *writer, const struct frame *frame)
{
	const struct function *function = &writer->profile->functions.items[frame->function];
	uint32_t index =
		group_number(&writer->function_ids, map_pair_key(frame->function, frame->file));

	if (index == writer->functions.count) {
		Pprof__Function *added = new_message(writer, &pprof__function__descriptor);

		added->id = index + 1;
		added->name = add_string(writer, function->name);
		/* With the name here too, pprof would take the templates out of it. */
		added->system_name = function->signature == function->name
					     ? 0
					     : add_string(writer, function->signature);
		added->file = add_text(writer, file_path(writer->profile, frame->file));
		added->first_line = frame->file == function->file ? function->line : 0;
		VECTOR_PUSH(&writer->functions, added);
	}
	return index + 1;
}

static uint64_t location_id(struct pprof_writer *writer, uint32_t stack)
{
	const struct profile *profile = writer->profile;
	const uint32_t *starts = writer->table->starts.items;
	uint32_t leaf = call_table_innermost(writer->table, stack).frame;
	uint32_t row = writer->has_addresses ? profile->stacks.items[stack].location : leaf;
	uint32_t index = group_number(&writer->location_ids, row);

	if (index < writer->locations.count)
		return index + 1;

	Pprof__Location *added = new_message(writer, &pprof__location__descriptor);

	added->id = index + 1;
	added->mapping_id = frame_function(profile, leaf)->module + 1;
	added->address = writer->has_addresses ? profile->locations.items[row].credited_address : 0;
	added->lines = allocate(writer, starts[stack + 1] - starts[stack], sizeof(*added->lines));
	for (size_t i = starts[stack + 1]; i-- > starts[stack];) {
		const struct frame *frame =
			&profile->frames.items[writer->table->calls.items[i].frame];
		Pprof__Line *line = new_message(writer, &pprof__line__descriptor);

		line->function_id = function_id(writer, frame);
		line->number = frame->line;
		added->lines[added->n_lines++] = line;
	}
	VECTOR_PUSH(&writer->locations, added);
	return index + 1;
}

static Pprof__Label *add_label(struct pprof_writer *writer, Pprof__Sample *sample, int64_t key,
			       int64_t text)
{
	Pprof__Label *label = new_message(writer, &pprof__label__descriptor);

	label->key = key;
	label->text = text;
	sample->labels[sample->n_labels++] = label;
	return label;
}

static void add_labels(struct pprof_writer *writer, Pprof__Sample *out, const struct sample *sample)
{
	const struct label_set *sets = writer->profile->label_sets.items;
	size_t count = THREAD_LABEL_COUNT;

	for (uint32_t set = sample->labels; set != NO_INDEX; set = sets[set].rest)
		count++;
	out->labels = allocate(writer, count, sizeof(*out->labels));
	for (uint32_t set = sample->labels; set != NO_INDEX; set = sets[set].rest)
		add_label(writer, out, add_string(writer, sets[set].key),
			  add_string(writer, sets[set].value));
	if (sample->thread == NO_INDEX)
		return;

	const struct thread *thread = &writer->profile->threads.items[sample->thread];

	add_label(writer, out, add_text(writer, "thread"), add_string(writer, thread->name));
	add_label(writer, out, add_text(writer, "tid"), 0)->number = thread->tid;
}

/* Samples with one stack, thread and set of labels share a row. */
static Pprof__Sample *row_of(struct pprof_writer *writer, const struct sample *sample,
			     uint32_t leaf)
{
	const struct stack *stacks = writer->profile->stacks.items;
	const uint32_t key[] = {leaf, sample->thread, sample->labels};
	uint32_t index = string_pool_intern_bytes(&writer->sample_keys, key, sizeof(key));
	size_t depth = 0;

	if (index < writer->samples.count)
		return writer->samples.items[index];

	Pprof__Sample *row = new_message(writer, &pprof__sample__descriptor);

	for (uint32_t stack = leaf; stack != NO_INDEX; stack = stacks[stack].parent)
		depth++;
	row->location_ids = allocate(writer, depth, sizeof(*row->location_ids));
	for (uint32_t stack = leaf; stack != NO_INDEX; stack = stacks[stack].parent)
		row->location_ids[row->n_location_ids++] = location_id(writer, stack);
	row->n_values = writer->profile->metrics.count;
	row->values = allocate(writer, row->n_values, sizeof(*row->values));
	add_labels(writer, row, sample);
	VECTOR_PUSH(&writer->samples, row);
	return row;
}

static Pprof__ValueType *add_metric(struct pprof_writer *writer, struct weighing weighing,
				    uint32_t metric)
{
	Pprof__ValueType *type = new_message(writer, &pprof__value_type__descriptor);

	weighing.scale = scale_of_metric(weighing.filter.run, metric);

	const struct scale *scale = &weighing.scale;
	bool has_fractions = !scale->rounds && scale->factor > 0 && scale->factor < 1;
	double parts = has_fractions ? rint(1 / scale->factor) : 1;
	const char *unit = text_equals(scale->unit, "ns") ? NANOSECONDS : scale->unit;
	AUTO_FREE char *small_unit = text_format("%s/%.0f", unit, parts);

	type->type = add_text(writer, scale->name);
	type->unit = add_text(writer, parts > 1 ? small_unit : unit);
	VECTOR_EACH(sample, &weighing.profile->samples) {
		if (!weighing_takes(&weighing, sample))
			continue;

		int64_t *sum =
			&row_of(writer, sample, weighing_stack(&weighing, sample))->values[metric];

		__builtin_add_overflow(*sum, llrint(parts * weighing_value(&weighing, sample)),
				       sum);
	}
	return type;
}

static void add_metrics(struct pprof_writer *writer, const struct weighing *weighing,
			Pprof__Profile *out)
{
	const struct profile *run = weighing->filter.run;

	out->sample_types = allocate(writer, run->metrics.count, sizeof(*out->sample_types));
	out->comments = allocate(writer, run->metrics.count, sizeof(*out->comments));
	for (uint32_t i = 0; i < run->metrics.count; i++) {
		const struct metric *metric = &run->metrics.items[i];
		AUTO_FREE char *comment =
			pprof_source_comment(profile_string(run, metric->name), metric->source);

		out->sample_types[out->n_sample_types++] = add_metric(writer, *weighing, i);
		if (metric->source != SOURCE_MEASURED)
			out->comments[out->n_comments++] = add_text(writer, comment);
	}
	out->default_type = add_text(writer, weighing->scale.name);
}

/* They say that they have all names, so that pprof does not look for the binaries. */
static void add_mappings(struct pprof_writer *writer, Pprof__Profile *out)
{
	out->mappings = allocate(writer, writer->profile->modules.count, sizeof(*out->mappings));
	VECTOR_EACH(module, &writer->profile->modules) {
		Pprof__Mapping *mapping = new_message(writer, &pprof__mapping__descriptor);

		out->mappings[out->n_mappings++] = mapping;
		mapping->id = out->n_mappings;
		mapping->end = INT64_MAX;
		mapping->path = add_string(writer, module->path);
		mapping->build_id = add_string(writer, module->build_id);
		mapping->has_functions = mapping->has_files = true;
		mapping->has_lines = mapping->has_inlined = true;
	}
}

static void write_gzipped(const Pprof__Profile *message, FILE *stream)
{
	size_t size = pprof__profile__get_packed_size(message);
	struct libdeflate_compressor *compressor = libdeflate_alloc_compressor(GZIP_LEVEL);
	size_t room = libdeflate_gzip_compress_bound(compressor, size);
	AUTO_FREE uint8_t *plain = NEW_ARRAY(uint8_t, size);
	AUTO_FREE uint8_t *packed = NEW_ARRAY(uint8_t, room);

	pprof__profile__pack(message, plain);
	fwrite(packed, 1, libdeflate_gzip_compress(compressor, plain, size, packed, room), stream);
	libdeflate_free_compressor(compressor);
}

void pprof_write(const struct weighing *weighing, FILE *stream)
{
	const struct profile *run = weighing->filter.run;
	AUTO(call_table) struct call_table *owned = NULL;
	AUTO(pprof_writer) struct pprof_writer writer = {
		weighing->profile, profile_call_table(weighing->profile, &owned),
		!weighing->filter.reshaped};
	AUTO_JSON json_t *execution = executions_to_json(run);
	Pprof__Profile message = PPROF__PROFILE__INIT;

	add_text(&writer, "");
	add_metrics(&writer, weighing, &message);
	add_mappings(&writer, &message);
	__builtin_mul_overflow(json_get_integer(json_object_get(run->facts, "run"), "started_at"),
			       NS_PER_MS, &message.time_ns);
	message.duration_ns = json_get_integer(execution, "elapsed_ns");
	message.samples = writer.samples.items;
	message.n_samples = writer.samples.count;
	message.locations = writer.locations.items;
	message.n_locations = writer.locations.count;
	message.functions = writer.functions.items;
	message.n_functions = writer.functions.count;
	message.strings = allocate(&writer, writer.strings.strings.count, sizeof(*message.strings));
	VECTOR_EACH(text, &writer.strings.strings)
		message.strings[message.n_strings++] = text->bytes;
	write_gzipped(&message, stream);
}

char *pprof_read_unit(const char *unit, double *scale)
{
	char *name = text_format("%.100s", *unit ? unit : "count");
	char *parts = strstr(name, "/10");

	if (parts && !parts[2 + strspn(parts + 2, "0")]) {
		*scale = 1 / strtod(parts + 1, NULL);
		*parts = '\0';
	}
	if (text_equals(name, NANOSECONDS))
		text_replace(&name, text_copy("ns"));
	return name;
}

char *pprof_source_comment(const char *metric, enum value_source source)
{
	return text_format("%s is %s", metric, value_source_names[source]);
}
