/* When to try a request again, and which of its failures are worth a line in the log. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "core/base/error.h"

/* All zeros is a request that has not failed. */
struct retry {
	int64_t due_ns;
	int64_t pause_ns;
	int64_t first_failure_ns;
	int64_t last_news_ns;
	unsigned told_kinds; /* a bit for each error_kind */
};

/* Sets due_ns. True for an outage's first failure of each kind, and for one each ten minutes. */
bool retry_note_failure(struct retry *retry, const struct error *error);
