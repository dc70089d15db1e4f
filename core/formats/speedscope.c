#include "core/formats/speedscope.h"

#include "core/base/json_writer.h"
#include "core/base/memory.h"

enum {
	THREAD_LIMIT = 64,
	/* Of the samples that are listed one by one, each with its whole stack. */
	TIMED_SAMPLE_LIMIT = 300000,
};

struct entry {
	uint64_t order;
	uint32_t stack;
	uint32_t thread;
	double weight;
};

struct entries {
	struct entry *items;
	size_t count;
	size_t capacity;
};

struct speedscope_writer {
	const struct weighing *weighing;
	const struct call_table *table;
	FILE *stream;
	VECTOR(uint32_t) path;
};

static void write_json(json_t *owned, FILE *stream)
{
	AUTO(buffer) struct buffer text = {0};

	json_write(owned, &text);
	fwrite(text.bytes, 1, text.size, stream);
	json_decref(owned);
}

static void write_frames(const struct profile *profile, FILE *stream)
{
	VECTOR_EACH(function, &profile->functions) {
		json_t *frame = json_object();

		json_set_text(frame, "name", profile_string(profile, function->name));
		/* It takes frames of one name and file for one function. */
		json_set_text(frame, "file",
			      file_path(profile, function->file)
				      ?: profile_string(profile,
							function_module(profile, function)->name));
		if (function->line)
			json_set_integer(frame, "line", function->line);
		fputs(function == profile->functions.items ? "" : ",", stream);
		write_json(frame, stream);
	}
}

static void write_stack(struct speedscope_writer *writer, uint32_t leaf)
{
	const struct stack *stacks = writer->weighing->profile->stacks.items;
	const uint32_t *starts = writer->table->starts.items;

	for (uint32_t stack = leaf; stack != NO_INDEX; stack = stacks[stack].parent) {
		for (size_t i = starts[stack + 1]; i-- > starts[stack];)
			VECTOR_PUSH(&writer->path,
				    (uint32_t)writer->table->calls.items[i].function);
	}
	fputc('[', writer->stream);
	while (writer->path.count--)
		fprintf(writer->stream, "%u%c", writer->path.items[writer->path.count],
			writer->path.count ? ',' : ']');
	writer->path.count = 0;
}

static void write_profile(struct speedscope_writer *writer, const char *name,
			  const struct entries *entries)
{
	const struct scale *scale = &writer->weighing->scale;
	AUTO_FREE char *title =
		text_format("%s: %s, %s", name, scale->name, value_source_names[scale->source]);
	const char *unit = text_equals(scale->unit, "bytes") ? "bytes" : "none";
	FILE *stream = writer->stream;
	double total = 0;

	fputs("{\"type\":\"sampled\",\"name\":", stream);
	write_json(json_text(title), stream);
	fprintf(stream, ",\"unit\":\"%s\",\"samples\":[",
		text_equals(scale->unit, "ns") ? "nanoseconds" : unit);
	for (size_t i = 0; i < entries->count; i++) {
		fputs(i ? "," : "", stream);
		write_stack(writer, entries->items[i].stack);
	}
	fputs("],\"weights\":[", stream);
	for (size_t i = 0; i < entries->count; i++) {
		fprintf(stream, "%s%.16g", i ? "," : "", entries->items[i].weight);
		total += entries->items[i].weight;
	}
	fprintf(stream, "],\"startValue\":0,\"endValue\":%.16g}", total);
}

static void write_thread(struct speedscope_writer *writer, const struct entries *timed,
			 uint32_t row)
{
	const struct profile *profile = writer->weighing->profile;
	const struct thread *thread = &profile->threads.items[row];
	AUTO_FREE char *name =
		text_format("%s %u", profile_string(profile, thread->name), thread->tid);
	AUTO_VECTOR struct entries own = {0};

	VECTOR_EACH(entry, timed) {
		if (entry->thread == row && own.count && VECTOR_LAST(&own).stack == entry->stack)
			VECTOR_LAST(&own).weight += entry->weight;
		else if (entry->thread == row)
			VECTOR_PUSH(&own, *entry);
	}
	fputc(',', writer->stream);
	write_profile(writer, name, &own);
}

static int compare_weights(const void *left, const void *right, void *context)
{
	(void)context;
	return COMPARE(((const struct entry *)right)->weight, ((const struct entry *)left)->weight);
}

static void write_threads(struct speedscope_writer *writer)
{
	const struct weighing *weighing = writer->weighing;
	AUTO_VECTOR struct entries timed = {0};
	AUTO_VECTOR struct entries threads = {0};

	for (uint32_t i = 0; i < weighing->profile->threads.count; i++)
		VECTOR_PUSH(&threads, (struct entry){.thread = i});
	VECTOR_EACH(sample, &weighing->profile->samples) {
		if (sample->thread >= threads.count || sample->time_ns < 0 ||
		    !weighing_takes(weighing, sample) || weighing_value(weighing, sample) <= 0)
			continue;
		VECTOR_PUSH(&timed, (struct entry){(uint64_t)sample->time_ns,
						   weighing_stack(weighing, sample), sample->thread,
						   weighing_value(weighing, sample)});
		threads.items[sample->thread].weight += VECTOR_LAST(&timed).weight;
	}
	VECTOR_SORT_BY(&timed, order);
	VECTOR_KEEP_FIRST(&threads, THREAD_LIMIT, compare_weights, NULL);
	VECTOR_EACH(thread, &threads) {
		if (thread->weight > 0)
			write_thread(writer, &timed, thread->thread);
	}
}

void speedscope_write(const struct weighing *weighing, const char *name, FILE *stream)
{
	AUTO(call_table) struct call_table *owned = NULL;
	struct speedscope_writer writer = {weighing, profile_call_table(weighing->profile, &owned),
					   stream};
	AUTO_VECTOR struct entries sums = {0};

	for (uint32_t i = 0; i < weighing->profile->stacks.count; i++) {
		if (weighing->stacks[i].value > 0)
			VECTOR_PUSH(&sums, (struct entry){.stack = i,
							  .weight = weighing->stacks[i].value});
	}
	fputs("{\"$schema\":\"https://www.speedscope.app/file-format-schema.json\","
	      "\"exporter\":\"Perfboard " PERFBOARD_VERSION "\",\"activeProfileIndex\":0,\"name\":",
	      stream);
	write_json(json_text(name), stream);
	fputs(",\"shared\":{\"frames\":[", stream);
	write_frames(weighing->profile, stream);
	fputs("]},\"profiles\":[", stream);
	write_profile(&writer, "All threads", &sums);
	if (weighing->total.samples <= TIMED_SAMPLE_LIMIT)
		write_threads(&writer);
	fputs("]}\n", stream);
	vector_deinit(&writer.path);
}
