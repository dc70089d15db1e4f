/* The text of `perf script`: a header for each sample, and then its frames, leaf first. */
#include <sys/param.h>

#include "agent/import/named_code.h"
#include "agent/import/readers.h"
#include "agent/import/script_lines.h"
#include "agent/import/text_lines.h"

#define LINE_REMEDY "Give the output of `perf script` as it is, with at least ip and sym."

enum {
	SURVEYED_LINES = 200,
	DEPTH_LIMIT = 8192,
};

/* Its texts are strings of the profile. */
struct held_frame {
	uint64_t address;
	uint32_t symbol;
	uint32_t module; /* a row; NO_INDEX if the frame is inlined */
	uint32_t file;
	uint32_t line;
};

struct script_reader {
	struct imported_run *run;
	struct named_code code;
	struct map metric_by_event;
	struct map thread_by_name;
	int64_t first_ns;
	bool has_sample;
	bool has_stacks;
	struct sample sample;
	VECTOR(struct held_frame) frames;
	bool has_header_frame; /* the only one, which a call chain would repeat */
};

static void script_reader_deinit(struct script_reader *reader)
{
	named_code_deinit(&reader->code);
	map_deinit(&reader->metric_by_event);
	map_deinit(&reader->thread_by_name);
	vector_deinit(&reader->frames);
}
DEFINE_AUTO_DEINIT(script_reader)

bool perf_script_recognise(struct input *input)
{
	AUTO(text_lines) struct text_lines lines = text_lines_over(input);
	struct script_frame frame;
	size_t count = 0;

	for (char *line; count < SURVEYED_LINES && (line = text_lines_next(&lines));) {
		count += *line != '#';
		if (*line == '#' || strchr(line, ';'))
			continue;
		if (script_line_has_time(line) ||
		    (*line == '\t' && script_frame_parse(line, &frame) && *frame.module))
			return true;
	}
	return false;
}

static uint32_t add_frame(struct script_reader *reader, const struct held_frame *held,
			  uint32_t module, uint32_t caller)
{
	struct named_code *code = &reader->code;
	struct function function = named_code_function(
		code, module, profile_string(reader->run->profile, held->symbol), held->address);

	return frame_table_frame(&code->frames,
				 (struct frame){frame_table_function(&code->frames, function),
						held->file, held->line, caller});
}

/* Inlined frames stand before the one that they are in, with its address. */
static uint32_t stack_of_frames(struct script_reader *reader)
{
	struct named_code *code = &reader->code;
	const struct held_frame *frames = reader->frames.items;
	uint32_t module = named_code_module(code, "", NULL);
	uint32_t stack = NO_INDEX;

	for (size_t i = reader->frames.count; i-- > 0;) {
		module = frames[i].module == NO_INDEX ? module : frames[i].module;

		uint32_t frame = add_frame(reader, &frames[i], module, NO_INDEX);

		for (size_t depth = 1;
		     depth < PROFILE_INLINE_DEPTH_LIMIT && i && frames[i - 1].module == NO_INDEX &&
		     frames[i - 1].address == frames[i].address;
		     depth++)
			frame = add_frame(reader, &frames[--i], module, frame);
		stack = named_code_stack(
			code, stack, named_code_location(code, module, frame, frames[i].address));
	}
	return stack != NO_INDEX ? stack
				 : named_code_stack(code, stack, named_code_plain(code, NULL));
}

static void end_sample(struct script_reader *reader)
{
	if (!reader->has_sample)
		return;
	reader->has_stacks |= reader->frames.count > 1;
	reader->sample.stack = stack_of_frames(reader);
	VECTOR_PUSH(&reader->run->profile->samples, reader->sample);
	reader->has_sample = false;
	reader->frames.count = 0;
	if (imported_run_is_full(reader->run, 0))
		imported_run_send(reader->run);
}

static void hold_frame(struct script_reader *reader, const struct script_frame *frame)
{
	AUTO_FREE char *symbol = frame->symbol ? text_format("%.65536s", frame->symbol) : NULL;

	if (reader->has_header_frame)
		reader->frames.count = 0;
	reader->has_header_frame = false;
	if (reader->frames.count < DEPTH_LIMIT)
		VECTOR_PUSH(&reader->frames,
			    (struct held_frame){
				    frame->address, profile_intern(reader->run->profile, symbol),
				    frame->is_inlined
					    ? NO_INDEX
					    : named_code_module(&reader->code, frame->module, NULL),
				    NO_INDEX});
}

/* NO_INDEX once there are too many. */
static uint32_t metric_of(struct script_reader *reader, const struct script_header *header)
{
	const char *event = header->event ?: "samples";
	uint64_t key = profile_intern(reader->run->profile, event);
	bool is_time = header->period >= 0 && (text_starts_with(event, "cpu-clock") ||
					       text_starts_with(event, "task-clock"));

	if (map_get(&reader->metric_by_event, key) == NO_INDEX &&
	    reader->metric_by_event.count < IMPORT_METRIC_LIMIT)
		map_put(&reader->metric_by_event, key,
			imported_run_add_metric(reader->run, event, is_time ? "ns" : "count"));
	return map_get(&reader->metric_by_event, key);
}

static uint32_t thread_of(struct script_reader *reader, const struct script_header *header)
{
	struct profile *profile = reader->run->profile;
	AUTO_FREE char *command = text_format("%.200s", header->command);
	uint32_t name = profile_intern(profile, command);
	uint64_t key = map_pair_key(name, header->tid);

	if (map_get(&reader->thread_by_name, key) == NO_INDEX)
		map_put(&reader->thread_by_name, key,
			(uint32_t)VECTOR_PUSH(
				&profile->threads,
				(struct thread){0, header->pid, header->tid, name, name}));
	return map_get(&reader->thread_by_name, key);
}

static bool begin_sample(struct script_reader *reader, char *line)
{
	struct execution *execution = &reader->run->profile->executions.items[0];
	struct script_header header;
	struct script_frame frame;

	end_sample(reader);
	if (strstr(line, " PERF_RECORD_"))
		return true;
	script_header_parse(line, &header);
	if (header.time_ns < 0 && !header.event && !header.tid)
		return false;
	reader->sample =
		bare_sample(metric_of(reader, &header), 0, header.period < 0 ? 1 : header.period);
	reader->sample.thread = thread_of(reader, &header);
	reader->sample.cpu = header.cpu;
	reader->has_sample = reader->sample.metric != NO_INDEX;
	if (header.time_ns >= 0) {
		reader->first_ns = execution->elapsed_ns < 0 ? header.time_ns : reader->first_ns;
		reader->sample.time_ns = MAX(0, header.time_ns - reader->first_ns);
		execution->elapsed_ns = MAX(execution->elapsed_ns, reader->sample.time_ns);
	}
	reader->has_header_frame = false;
	if (reader->has_sample && script_frame_parse(header.rest, &frame)) {
		hold_frame(reader, &frame);
		reader->has_header_frame = true;
	}
	return reader->has_sample;
}

static bool read_line(struct script_reader *reader, char *line)
{
	struct script_frame frame;
	const char *file = NULL;
	uint32_t number = 0;

	if (!*line || *line == '#') {
		end_sample(reader);
		return true;
	}
	if (skip_blanks(line) == line || script_line_has_time(line) || !reader->has_sample)
		return *line != '\t' && begin_sample(reader, line);
	if (script_frame_parse(line, &frame)) {
		hold_frame(reader, &frame);
		return true;
	}
	if (!reader->frames.count || !script_source_parse(line, &file, &number))
		return *line != '\t' && begin_sample(reader, line);
	if (file && strlen(file) < PATH_MAX) {
		VECTOR_LAST(&reader->frames).file = frame_table_file(&reader->code.frames, file);
		VECTOR_LAST(&reader->frames).line = number;
	}
	return true;
}

struct error *perf_script_read(struct input *input, struct imported_run *run)
{
	AUTO(script_reader) struct script_reader reader = {run,
							   .code.frames.profile = run->profile};
	AUTO(text_lines) struct text_lines lines = text_lines_over(input);

	for (char *line; (line = text_lines_next(&lines));) {
		if (!read_line(&reader, line))
			text_lines_skip(&lines);
	}
	end_sample(&reader);
	named_code_grade_modules(&reader.code);
	if (!run->profile->modules.count ||
	    (run->profile->locations.count == 1 && run->profile->modules.count == 1))
		return error_create(ERROR_UNSUPPORTED, LINE_REMEDY,
				    "The file has lines with times, but none with a function");
	json_set_text(run->recording, "imported", "perf script");
	if (!reader.has_stacks)
		json_set_text(run->recording, "call_stack", "none");
	text_lines_warn(&lines, LINE_REMEDY, run->warnings);
	return NULL;
}
