/* Keeps one comparison, so that searching and sorting its table does not make it again. */
#pragma once

#include <pthread.h>

#include "core/query/compare/compare.h"
#include "tasks/profile_cache.h"

struct last_comparison {
	pthread_mutex_t lock;
	json_t *key; /* what it was made from; both are NULL at first */
	struct comparison *comparison;
};

void last_comparison_init(struct last_comparison *last);
void last_comparison_deinit(struct last_comparison *last);

/* As query_compare(), for a request without a gate. Any thread may call it. */
struct error *last_comparison_query(struct last_comparison *last,
				    const struct profile_lease *baseline,
				    const struct profile_lease *candidate,
				    const struct compare_request *request, json_t **out);
