/* How counts travel from a supervisor to its scribe, and into the table event_counts. */
#pragma once

#include "agent/analyses/counters/scaling.h"
#include "agent/recorder/thread_index.h"
#include "core/base/channel.h"

/*
 * To the scribe, before a report of the same execution: {"execution", "has_threads"}, and rows as
 * the payload. They replace the execution's totals, and with "has_threads" its threads' rows too.
 */
#define RECORDER_COUNTS "counts"

/* The row for what no listed thread has counted. Its ids are 0. */
#define OTHER_THREADS_NAME "[other threads]"

/* Whose the following rows are. Before the first call, and after the second, they are totals. */
void count_news_add_thread(struct buffer *payload, uint32_t pid, uint32_t tid, const char *name,
			   const char *process_name);
void count_news_end_threads(struct buffer *payload);

void count_news_add_row(struct buffer *payload, const char *event, const char *unit, uint32_t group,
			struct count count);

void count_news_apply(const struct message *message, struct thread_index *threads);
