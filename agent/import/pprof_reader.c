#include <math.h>
#include <sys/param.h>

#include "agent/binary/demangle.h"
#include "agent/import/named_code.h"
#include "agent/import/readers.h"
#include "core/base/clock.h"
#include "core/formats/pprof.h"
#include <pprof.pb-c.h>

#define DAMAGED_REMEDY "Copy it again, or check that `go tool pprof` reads it."

struct pprof_reader {
	Pprof__Profile *file;
	struct imported_run *run;
	struct named_code code;
	struct map mapping_by_id; /* these three give places in the file's lists */
	struct map function_by_id;
	struct map location_by_id;
	VECTOR(uint32_t) rows; /* of the file's locations; NO_INDEX until one is in a stack */
	struct string_pool label_keys;
	const char *fault; /* what is wrong with the file, or NULL */
};

static void pprof_reader_deinit(struct pprof_reader *reader)
{
	if (reader->file)
		pprof__profile__free_unpacked(reader->file, NULL);
	named_code_deinit(&reader->code);
	map_deinit(&reader->mapping_by_id);
	map_deinit(&reader->function_by_id);
	map_deinit(&reader->location_by_id);
	vector_deinit(&reader->rows);
	string_pool_deinit(&reader->label_keys);
}
DEFINE_AUTO_DEINIT(pprof_reader)

static const char *text_at(struct pprof_reader *reader, int64_t index)
{
	if ((uint64_t)index < reader->file->n_strings)
		return reader->file->strings[index];
	reader->fault = "it names a string that it lacks";
	return "";
}

static void index_file(struct pprof_reader *reader)
{
	const Pprof__Profile *file = reader->file;

	for (size_t i = 0; i < file->n_strings; i++)
		text_cut(file->strings[i], PROFILE_STRING_LIMIT_BYTES / 4);
	for (uint32_t i = 0; i < file->n_mappings; i++)
		map_put(&reader->mapping_by_id, file->mappings[i]->id, i);
	for (uint32_t i = 0; i < file->n_functions; i++)
		map_put(&reader->function_by_id, file->functions[i]->id, i);
	for (uint32_t i = 0; i < file->n_locations; i++) {
		map_put(&reader->location_by_id, file->locations[i]->id, i);
		VECTOR_PUSH(&reader->rows, NO_INDEX);
	}
}

static uint32_t line_number(int64_t number)
{
	return number > 0 && number < INT32_MAX ? (uint32_t)number : 0;
}

static struct function function_of(struct pprof_reader *reader, const Pprof__Function *given,
				   uint32_t module, uint64_t address)
{
	const char *system_name = text_at(reader, given->system_name);
	const char *name =
		*text_at(reader, given->name) ? text_at(reader, given->name) : system_name;
	const char *file = text_at(reader, given->file);
	struct function_name readable = {0};

	if (text_starts_with(name, "_Z") || text_starts_with(name, "_R"))
		readable = function_name_from_symbol(name);
	else if (!text_equals(name, system_name) && strchr(system_name, '('))
		readable.signature = text_copy(system_name);

	struct function function =
		named_code_function(&reader->code, module, readable.name ?: name, address);

	function.signature = profile_intern(reader->run->profile, readable.signature);
	function.file = *file ? frame_table_file(&reader->code.frames, file) : NO_INDEX;
	function.line = line_number(given->first_line);
	function_name_deinit(&readable);
	return function;
}

static uint32_t frame_of(struct pprof_reader *reader, const Pprof__Location *location,
			 uint32_t module, uint64_t address)
{
	static const Pprof__Function nameless;
	struct frame_table *frames = &reader->code.frames;
	size_t count = MIN(location->n_lines, PROFILE_INLINE_DEPTH_LIMIT);
	uint32_t frame = NO_INDEX;

	for (size_t i = MAX(count, 1); i-- > 0;) {
		const Pprof__Line *line = count ? location->lines[i] : NULL;
		uint32_t place =
			line ? map_get(&reader->function_by_id, line->function_id) : NO_INDEX;
		struct function function = function_of(
			reader, place == NO_INDEX ? &nameless : reader->file->functions[place],
			module, address);
		struct frame row = {0, function.file, line ? line_number(line->number) : 0, frame};

		row.function = frame_table_function(frames, function);
		frame = frame_table_frame(frames, row);
	}
	return frame;
}

static uint32_t add_location(struct pprof_reader *reader, const Pprof__Location *location)
{
	static const Pprof__Mapping nowhere;
	uint32_t place = map_get(&reader->mapping_by_id, location->mapping_id);
	const Pprof__Mapping *mapping =
		place == NO_INDEX ? &nowhere : reader->file->mappings[place];
	uint64_t offset = location->address - mapping->start + mapping->file_offset;
	uint32_t module = named_code_module(&reader->code, text_at(reader, mapping->path),
					    text_at(reader, mapping->build_id));

	return named_code_location(&reader->code, module,
				   frame_of(reader, location, module, offset), offset);
}

static uint32_t stack_of(struct pprof_reader *reader, const Pprof__Sample *sample)
{
	uint32_t stack = NO_INDEX;

	for (size_t i = sample->n_location_ids; i-- > 0;) {
		uint32_t place = map_get(&reader->location_by_id, sample->location_ids[i]);

		if (place >= reader->rows.count) {
			reader->fault = "a sample names a location that it lacks";
			break;
		}
		if (reader->rows.items[place] == NO_INDEX)
			reader->rows.items[place] =
				add_location(reader, reader->file->locations[place]);
		stack = named_code_stack(&reader->code, stack, reader->rows.items[place]);
	}
	if (stack != NO_INDEX)
		return stack;
	return named_code_stack(&reader->code, NO_INDEX, named_code_plain(&reader->code, NULL));
}

static uint32_t labels_of(struct pprof_reader *reader, const Pprof__Sample *sample)
{
	struct profile *profile = reader->run->profile;
	uint32_t set = NO_INDEX;

	for (size_t i = MIN(sample->n_labels, PROFILE_LABEL_LIMIT); i-- > 0;) {
		const Pprof__Label *label = sample->labels[i];
		const char *unit = text_at(reader, label->unit);
		AUTO_FREE char *value = label->text
						? text_copy(text_at(reader, label->text))
						: text_format("%lld%s%s", (long long)label->number,
							      *unit ? " " : "", unit);
		const struct label_set row = {profile_intern(profile, text_at(reader, label->key)),
					      profile_intern(profile, value), set};

		set = string_pool_intern_bytes(&reader->label_keys, &row, sizeof(row));
		if (set == profile->label_sets.count)
			VECTOR_PUSH(&profile->label_sets, row);
	}
	return set;
}

static void add_sample(struct pprof_reader *reader, const Pprof__Sample *sample)
{
	struct sample row = bare_sample(0, stack_of(reader, sample), 0);

	if (sample->n_values != reader->file->n_sample_types) {
		reader->fault = "a sample does not have one value for each type";
		return;
	}
	row.labels = labels_of(reader, sample);
	for (; row.metric < sample->n_values; row.metric++) {
		row.weight = sample->values[row.metric];
		if (row.weight)
			VECTOR_PUSH(&reader->run->profile->samples, row);
	}
}

/* An export of ours says so of a metric that was not measured. */
static enum value_source source_of(struct pprof_reader *reader, const char *name)
{
	for (enum value_source source = SOURCE_ESTIMATED; source < SOURCE_COUNT; source++) {
		AUTO_FREE char *comment = pprof_source_comment(name, source);

		for (size_t i = 0; i < reader->file->n_comments; i++) {
			if (text_equals(text_at(reader, reader->file->comments[i]), comment))
				return source;
		}
	}
	return SOURCE_MEASURED;
}

static void add_metric(struct pprof_reader *reader, const Pprof__ValueType *type)
{
	const Pprof__Profile *file = reader->file;
	const char *name = text_at(reader, type->type);
	double scale = 1;
	AUTO_FREE char *unit = pprof_read_unit(text_at(reader, type->unit), &scale);
	uint32_t index = imported_run_add_metric(reader->run, name, unit);
	struct metric *metric = &reader->run->profile->metrics.items[index];
	bool is_periodic = file->period_type && text_equals(unit, "ns") &&
			   text_equals(text_at(reader, file->period_type->type), name);

	metric->scale = scale;
	metric->source = source_of(reader, name);
	imported_run_set_period(reader->run, index,
				is_periodic ? (double)file->period : text_equals(name, "samples"));
	/* Without one that is named, it is the last. */
	if (text_equals(name, text_at(reader, file->default_type)) || !file->default_type)
		json_set_text(reader->run->recording, "default_metric",
			      profile_string(reader->run->profile, metric->name));
}

static void add_facts(const Pprof__Profile *file, struct imported_run *run)
{
	json_set_text(run->recording, "imported", "pprof");
	if (file->time_ns > 0)
		json_set_integer(json_object_get(run->profile->facts, "run"), "started_at",
				 file->time_ns / NS_PER_MS);
	if (file->duration_ns > 0)
		run->profile->executions.items[0].elapsed_ns = file->duration_ns;
}

struct error *pprof_read(struct input *input, struct imported_run *run)
{
	AUTO(pprof_reader) struct pprof_reader reader = {
		pprof__profile__unpack(NULL, input->bytes.left, input->bytes.next), run,
		.code.frames.profile = run->profile};
	const Pprof__Profile *file = reader.file;

	if (!file || input->is_cut || !file->n_sample_types)
		return error_create(
			ERROR_CORRUPT, DAMAGED_REMEDY,
			"The file begins like a pprof profile, but is truncated or damaged");
	if (file->n_sample_types > IMPORT_METRIC_LIMIT)
		return error_create(ERROR_TOO_LARGE, NULL, "The file has more than %d sample types",
				    IMPORT_METRIC_LIMIT);
	index_file(&reader);
	for (size_t i = 0; i < file->n_sample_types; i++)
		add_metric(&reader, file->sample_types[i]);
	for (size_t i = 0; i < file->n_samples && !reader.fault; i++)
		add_sample(&reader, file->samples[i]);
	if (reader.fault)
		return error_create(ERROR_CORRUPT, DAMAGED_REMEDY,
				    "The file is a damaged pprof profile: %s", reader.fault);
	named_code_grade_modules(&reader.code);
	add_facts(file, run);
	return NULL;
}
