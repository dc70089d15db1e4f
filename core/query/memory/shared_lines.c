#include "core/query/memory/shared_lines.h"

#include "core/base/clock.h"

/* Of the overlaps, for a line to be called by one kind. */
#define CLEAR_SHARE 0.8

/* Threads that take turns meet at each change-over, but are never in the midst of each other. */
#define OVERLAPS_PER_SAMPLE 0.05

enum {
	USUAL_LINE_BYTES = 64,
	USUAL_FREQUENCY_HZ = 1000,
	/* Accesses meet if they are this many sampling periods apart, at most. */
	MEETING_PERIODS = 4,
	NEIGHBOUR_LIMIT = 32,
	FEWEST_OVERLAPS = 3,
	FEWEST_SAMPLES = 5,
	SEVERAL_THREADS = NO_INDEX - 1,
};

const char *const sharing_kind_names[SHARING_KIND_COUNT] = {"false-sharing", "true-sharing",
							    "mixed", "unclear"};

uint32_t profile_line_bytes(const struct profile *profile)
{
	int64_t bytes =
		json_get_integer(json_object_get(profile->facts, "recording"), "line_bytes");

	return bytes >= 16 && bytes <= LINE_LIMIT_BYTES ? (uint32_t)bytes : USUAL_LINE_BYTES;
}

bool filter_takes_access(const struct filter *filter, const struct data_access *access)
{
	return filter_takes(
		filter, &(struct sample){
				.time_ns = access->time_ns,
				.execution = filter->run->threads.items[access->thread].execution,
				.stack = access->stack,
				.labels = access->labels,
				.thread = access->thread,
				.cpu = access->cpu,
			});
}

struct judge {
	struct shared_line *line;
	uint32_t line_bytes;
	uint64_t window_ns;
	struct map latest_by_streak;
};

/* What one access has met. */
struct meeting {
	bool is_near;
	bool overlaps;	 /* only then is it sure that both threads were at it together */
	bool same_bytes; /* in such an overlap */
};

static uint64_t time_between(const struct data_access *one, const struct data_access *other)
{
	return (uint64_t)MAX(one->time_ns, other->time_ns) -
	       (uint64_t)MIN(one->time_ns, other->time_ns);
}

static bool share_bytes(const struct judge *judge, const struct data_access *one,
			const struct data_access *other)
{
	struct byte_range first = access_range(one, judge->line_bytes);
	struct byte_range second = access_range(other, judge->line_bytes);

	return first.start < second.end && second.start < first.end;
}

/* A load counts as a write if its sample shows a store to the same place, as of `count++`. */
static bool is_write(const struct judge *judge, const struct line_access *first,
		     const struct line_access *end, const struct data_access *access)
{
	for (const struct line_access *near = first; near < end; near++) {
		if (near->row->thread == access->thread && near->row->time_ns == access->time_ns &&
		    (near->row->flags & ACCESS_WRITES) && share_bytes(judge, near->row, access))
			return true;
	}
	return false;
}

/* `earlier` is its thread's access before it, if that has run without a break since; or NULL. */
static struct meeting meet_neighbours(const struct judge *judge, size_t index,
				      const struct data_access *earlier)
{
	const struct line_access *all = judge->line->accesses;
	const struct line_access *first = all + index - MIN(index, NEIGHBOUR_LIMIT);
	const struct line_access *end =
		all + MIN(judge->line->access_count, index + NEIGHBOUR_LIMIT);
	const struct data_access *access = all[index].row;
	bool writes = is_write(judge, first, end, access);
	struct meeting meeting = {0};

	for (const struct line_access *near = first; near < end; near++) {
		const struct data_access *other = near->row;

		if (other->thread == access->thread || other->cpu == access->cpu ||
		    !(writes || (other->flags & ACCESS_WRITES)) ||
		    time_between(access, other) > judge->window_ns)
			continue;
		meeting.is_near = true;
		if (!earlier || other->time_ns <= earlier->time_ns ||
		    other->time_ns >= access->time_ns)
			continue;
		meeting.overlaps = true;
		meeting.same_bytes |= share_bytes(judge, access, other);
	}
	return meeting;
}

static void judge_access(struct judge *judge, size_t index)
{
	struct shared_line *line = judge->line;
	const struct data_access *access = line->accesses[index].row;
	uint32_t latest = map_get(&judge->latest_by_streak, access->streak);
	const struct data_access *earlier = latest == NO_INDEX ? NULL : line->accesses[latest].row;

	if (access->weight <= 0)
		return;
	map_put(&judge->latest_by_streak, access->streak, (uint32_t)index);

	struct meeting meeting = meet_neighbours(
		judge, index,
		earlier && time_between(earlier, access) <= judge->window_ns ? earlier : NULL);

	if (meeting.is_near)
		amount_add(&line->contended, (struct amount){(double)access->weight, 1});
	line->false_overlaps += meeting.overlaps && !meeting.same_bytes;
	line->overlaps += meeting.overlaps;
}

static enum sharing_kind kind_of(double on_other_bytes, double all)
{
	if (all <= 0)
		return SHARING_UNCLEAR;
	if (on_other_bytes >= CLEAR_SHARE * all)
		return SHARING_FALSE;
	return on_other_bytes <= (1 - CLEAR_SHARE) * all ? SHARING_TRUE : SHARING_MIXED;
}

static void find_writers(const struct shared_line *line, uint32_t line_bytes, uint32_t *writers)
{
	for (uint32_t byte = 0; byte < line_bytes; byte++)
		writers[byte] = NO_INDEX;
	for (size_t i = 0; i < line->access_count; i++) {
		const struct data_access *access = line->accesses[i].row;
		struct byte_range range = access_range(access, line_bytes);

		for (uint32_t byte = range.start;
		     (access->flags & ACCESS_WRITES) && byte < range.end; byte++)
			writers[byte] = writers[byte] == NO_INDEX || writers[byte] == access->thread
						? access->thread
						: SEVERAL_THREADS;
	}
}

static bool others_write(const uint32_t *writers, struct byte_range range, uint32_t thread)
{
	for (uint32_t byte = range.start; byte < range.end; byte++) {
		if (writers[byte] != NO_INDEX && writers[byte] != thread)
			return true;
	}
	return false;
}

/* The hardware has shown that the line moves, so it is enough to know who ever wrote where. */
static enum sharing_kind judge_by_hardware(struct shared_line *line, uint32_t line_bytes)
{
	uint32_t writers[LINE_LIMIT_BYTES];
	double on_other_bytes = 0;
	double explained = 0;

	find_writers(line, line_bytes, writers);
	for (size_t i = 0; i < line->access_count; i++) {
		const struct data_access *access = line->accesses[i].row;

		if (!(access->flags & ACCESS_HITM))
			continue;
		line->hitm++;
		line->hitm_cycles += access->latency;
		if (!others_write(writers, (struct byte_range){0, line_bytes}, access->thread))
			continue;
		explained++;
		on_other_bytes +=
			!others_write(writers, access_range(access, line_bytes), access->thread);
	}
	return kind_of(on_other_bytes, explained);
}

/* Most lines have one thread, or no writer. */
static bool may_be_shared(const struct shared_line *line)
{
	bool has_several = false;
	uint32_t flags = 0;

	for (size_t i = 0; i < line->access_count; i++) {
		has_several |= line->accesses[i].row->thread != line->accesses[0].row->thread;
		flags |= line->accesses[i].row->flags;
	}
	return (flags & ACCESS_HITM) || (has_several && (flags & ACCESS_WRITES));
}

static void judge_line(struct shared_lines *lines, struct shared_line line, uint64_t window_ns)
{
	struct judge judge = {&line, lines->line_bytes, window_ns};

	if (!may_be_shared(&line))
		return;
	for (size_t i = 0; i < line.access_count; i++)
		judge_access(&judge, i);
	map_deinit(&judge.latest_by_streak);
	line.kind = judge_by_hardware(&line, lines->line_bytes);

	bool is_inferred =
		line.contended.samples >= FEWEST_SAMPLES && line.overlaps >= FEWEST_OVERLAPS &&
		(double)line.overlaps >= OVERLAPS_PER_SAMPLE * (double)line.contended.samples;

	if (is_inferred)
		line.kind = kind_of((double)line.false_overlaps, (double)line.overlaps);
	if (is_inferred || line.hitm)
		VECTOR_PUSH(&lines->lines, line);
}

static uint64_t process_key(const struct profile *profile, const struct data_access *access)
{
	const struct thread *thread = &profile->threads.items[access->thread];

	return map_pair_key(thread->execution, thread->pid);
}

/* By process, line and time. */
static void sort_accesses(const struct profile *profile, struct shared_lines *lines)
{
	VECTOR_SORT_BY(&lines->accesses, key);
	VECTOR_EACH(access, &lines->accesses)
		access->key = access->row->address / lines->line_bytes;
	VECTOR_SORT_BY(&lines->accesses, key);
	VECTOR_EACH(access, &lines->accesses)
		access->key = process_key(profile, access->row);
	VECTOR_SORT_BY(&lines->accesses, key);
}

static void take_accesses(const struct filter *filter, struct shared_lines *lines)
{
	VECTOR_EACH(access, &filter->run->accesses) {
		if (!filter_takes_access(filter, access))
			continue;
		VECTOR_PUSH(&lines->accesses,
			    (struct line_access){(uint64_t)access->time_ns, access});
		lines->addressed_samples += access->weight > 0;
		lines->hardware_samples += !!(access->flags & ACCESS_HARDWARE);
		lines->hardware_cycles += access->latency;
	}
}

static int compare_costs(const void *left, const void *right)
{
	const struct shared_line *first = left;
	const struct shared_line *second = right;

	return COMPARE(second->contended.value, first->contended.value)
		       ?: COMPARE(second->hitm, first->hitm) ?: COMPARE(first->accesses, second->accesses);
}

void shared_lines_find(const struct filter *filter, struct shared_lines *out)
{
	double frequency_hz =
		json_get_number(json_object_get(filter->run->facts, "recording"), "frequency_hz");
	uint64_t window_ns = (uint64_t)(MEETING_PERIODS * NS_PER_S /
					(frequency_hz >= 1 ? frequency_hz : USUAL_FREQUENCY_HZ));

	out->line_bytes = profile_line_bytes(filter->run);
	take_accesses(filter, out);
	sort_accesses(filter->run, out);
	for (size_t start = 0, end = 0; start < out->accesses.count; start = end) {
		const struct line_access *first = &out->accesses.items[start];
		uint64_t address = first->row->address - first->row->address % out->line_bytes;

		while (end < out->accesses.count && out->accesses.items[end].key == first->key &&
		       out->accesses.items[end].row->address - address < out->line_bytes)
			end++;
		judge_line(out, (struct shared_line){address, first, end - start}, window_ns);
	}
	VECTOR_SORT(&out->lines, compare_costs);
}

void shared_lines_deinit(struct shared_lines *lines)
{
	vector_deinit(&lines->lines);
	vector_deinit(&lines->accesses);
}
