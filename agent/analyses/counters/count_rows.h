/* A plan's counts as rows for the scribe, each with what there is to say of it. */
#pragma once

#include "agent/analyses/counters/thread_set.h"
#include "core/base/buffer.h"

/* What goes with a count in a slot: why it is missing or estimated, and what it leaves out. */
char *count_describe(const struct count_plan *plan, size_t slot, struct count count);

/* `totals` has a count for each slot. */
void count_rows_add_totals(const struct count_plan *plan, const struct count *totals,
			   struct buffer *payload);

/* With a last thread for what the totals have beyond the others, if there may be any. */
void count_rows_add_threads(const struct count_plan *plan, const struct count *totals,
			    const struct thread_list *threads, bool may_have_others,
			    struct buffer *payload);
