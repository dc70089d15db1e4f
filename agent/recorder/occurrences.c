#include "agent/recorder/occurrences.h"

#include <sys/param.h>

#include "core/base/clock.h"

enum {
	/* After each so many occurrences, a sample may hold one more that is just like it. */
	MERGE_STEP = 16384,
	MERGE_WITHIN_NS = NS_PER_MS,
	/* If a spare would stand for more periods than this, spares were lost too. */
	MOST_PERIODS_PER_SPARE = 2,
};

/* One event on one CPU. */
struct occurrence_stream {
	struct sample_list spares; /* since `latest` */
	struct sample latest;	   /* its weight is 0 until the execution has had one */
	size_t row;		   /* of `latest` in the harvest, if that still has it */
	uint64_t count;
};

static struct occurrence_stream *stream_of(struct occurrences *occurrences, uint32_t event,
					   uint32_t cpu)
{
	uint64_t key = map_pair_key(event, cpu);
	uint32_t row = map_get(&occurrences->stream_rows, key);

	if (row == NO_INDEX) {
		row = (uint32_t)VECTOR_PUSH(&occurrences->streams, (struct occurrence_stream){0});
		map_put(&occurrences->stream_rows, key, row);
	}
	return &occurrences->streams.items[row];
}

static bool is_repeat(const struct sample *earlier, const struct sample *sample)
{
	return earlier->metric == sample->metric && earlier->cpu == sample->cpu &&
	       earlier->stack == sample->stack && earlier->thread == sample->thread &&
	       earlier->labels == sample->labels &&
	       sample->time_ns - earlier->time_ns < MERGE_WITHIN_NS;
}

void occurrences_add(struct occurrences *occurrences, struct sample sample)
{
	struct occurrence_stream *stream = stream_of(occurrences, sample.metric, sample.cpu);
	struct sample_list *samples = &occurrences->harvest->samples;
	struct sample *earlier = stream->row < samples->count ? &samples->items[stream->row] : NULL;
	int64_t heaviest = (int64_t)(stream->count++ / MERGE_STEP);

	stream->spares.count = 0;
	stream->latest = sample;
	if (earlier && earlier->weight <= heaviest && is_repeat(earlier, &sample))
		earlier->weight++;
	else
		stream->row = VECTOR_PUSH(samples, sample);
}

void occurrences_add_spare(struct occurrences *occurrences, struct sample sample)
{
	struct occurrence_stream *stream = stream_of(occurrences, sample.metric, sample.cpu);

	VECTOR_PUSH(&stream->spares, sample);
}

static void stand_in(struct occurrences *occurrences, struct sample sample, uint64_t count)
{
	if (count == 0)
		return;
	sample.weight = (int64_t)count;
	VECTOR_PUSH(&occurrences->harvest->samples, sample);
	occurrences->harvest->tally.events[sample.metric - 1].stood_in += count;
}

void occurrences_fill_gap(struct occurrences *occurrences, uint32_t event, uint32_t cpu,
			  uint64_t lost_count)
{
	struct occurrence_stream *stream = stream_of(occurrences, event, cpu);
	uint64_t most = MOST_PERIODS_PER_SPARE * occurrences->spare_period;
	size_t sharers = stream->spares.count + 1;

	/* Otherwise the gap is an earlier execution's. */
	if (stream->latest.weight == 0)
		return;
	/* The sample before the gap stands for its start, and a short gap has no other. */
	for (size_t i = 0; i < sharers; i++) {
		uint64_t share = lost_count / sharers + (i < lost_count % sharers);

		stand_in(occurrences, i ? stream->spares.items[i - 1] : stream->latest,
			 MIN(share, most));
	}
	stream->spares.count = 0;
}

void occurrences_end_execution(struct occurrences *occurrences)
{
	VECTOR_EACH(stream, &occurrences->streams) {
		/* The first may be the twin of the latest sample, and so prove no gap. */
		for (size_t i = 1; i < stream->spares.count; i++)
			stand_in(occurrences, stream->spares.items[i], occurrences->spare_period);
		stream->spares.count = 0;
		stream->latest.weight = 0;
	}
}

void occurrences_deinit(struct occurrences *occurrences)
{
	VECTOR_EACH(stream, &occurrences->streams)
		vector_deinit(&stream->spares);
	vector_deinit(&occurrences->streams);
	map_deinit(&occurrences->stream_rows);
}
