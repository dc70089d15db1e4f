/* A run's shared cache lines and access patterns. The rules of query.h hold. */
#pragma once

#include "core/query/selection.h"

/* Whether it is of the memory analysis, or was imported with samples of loads or stores. */
bool profile_has_memory(const struct profile *profile);

/* The schema Memory of docs/openapi/memory.yaml. The selection's metric does not apply. */
struct error *query_memory(const struct profile *profile, const struct selection *selection,
			   size_t limit, json_t **out);

/* Sets "memory", if the run has any. */
void memory_add_to_report(const struct profile *profile, const struct selection *selection,
			  json_t *report);
