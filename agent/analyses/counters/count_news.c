#include "agent/analyses/counters/count_news.h"

#include <math.h>

enum item {
	ITEM_THREAD,
	ITEM_TOTALS,
	ITEM_ROW
};

static void add_text(struct buffer *payload, const char *text)
{
	buffer_append_text(payload, text ? text : "");
	buffer_append_byte(payload, '\0');
}

void count_news_add_thread(struct buffer *payload, uint32_t pid, uint32_t tid, const char *name,
			   const char *process_name)
{
	buffer_append_byte(payload, ITEM_THREAD);
	buffer_append_uleb(payload, pid);
	buffer_append_uleb(payload, tid);
	add_text(payload, name);
	add_text(payload, process_name);
}

void count_news_end_threads(struct buffer *payload)
{
	buffer_append_byte(payload, ITEM_TOTALS);
}

void count_news_add_row(struct buffer *payload, const char *event, const char *unit, uint32_t group,
			struct count count)
{
	const struct event_count row = {
		.group = group,
		.source = count.source,
		.value = llround(count.value),
		.coverage = count.coverage,
	};

	buffer_append_byte(payload, ITEM_ROW);
	buffer_append(payload, &row, sizeof(row));
	add_text(payload, event);
	add_text(payload, unit);
	add_text(payload, count.note);
}

/* Rows of regions are not the counters' to replace. */
static void drop_rows(struct profile *profile, uint32_t execution, bool has_threads,
		      struct batch_encoder *encoder)
{
	struct event_count *rows = profile->event_counts.items;
	size_t kept = profile->event_counts.count;

	while (kept && rows[kept - 1].execution == execution)
		kept--;
	for (size_t i = kept; i < profile->event_counts.count; i++) {
		if (rows[i].region || (rows[i].thread != NO_INDEX && !has_threads))
			rows[kept++] = rows[i];
		else
			batch_restate(encoder, TABLE_EVENT_COUNTS, i);
	}
	profile->event_counts.count = kept;
}

static uint32_t take_thread(struct cursor *payload, uint32_t execution,
			    struct thread_index *threads)
{
	struct profile *profile = threads->profile;
	struct thread thread = {execution};

	thread.pid = (uint32_t)cursor_uleb(payload);
	thread.tid = (uint32_t)cursor_uleb(payload);
	thread.name = profile_intern(profile, cursor_string(payload));
	thread.process_name = profile_intern(profile, cursor_string(payload));
	return thread_index_put(threads, thread);
}

static void take_row(struct cursor *payload, uint32_t execution, uint32_t thread,
		     struct profile *profile)
{
	struct event_count row = CURSOR_READ(payload, struct event_count);

	row.execution = execution;
	row.thread = thread;
	row.event = profile_intern(profile, cursor_string(payload));
	row.unit = profile_intern(profile, cursor_string(payload));
	row.note = profile_intern(profile, cursor_string(payload));
	VECTOR_PUSH(&profile->event_counts, row);
}

void count_news_apply(const struct message *message, struct thread_index *threads)
{
	struct profile *profile = threads->profile;
	struct batch_encoder *encoder = threads->encoder;
	struct cursor payload = cursor_over(message->payload.bytes, message->payload.size);
	uint32_t execution = (uint32_t)json_get_integer(message->header, "execution");
	uint32_t thread = NO_INDEX;
	size_t first_counter =
		execution ? VECTOR_UPPER_BOUND(&profile->counters, execution, execution - 1) : 0;

	/* The report that follows repeats the totals there. */
	batch_restate(encoder, TABLE_COUNTERS, first_counter);
	drop_rows(profile, execution, json_get_bool(message->header, "has_threads"), encoder);
	while (payload.left) {
		enum item item = cursor_u8(&payload);

		if (item == ITEM_ROW)
			take_row(&payload, execution, thread, profile);
		else if (item == ITEM_THREAD)
			thread = take_thread(&payload, execution, threads);
		else
			thread = NO_INDEX;
	}
}
