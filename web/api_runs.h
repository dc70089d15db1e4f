/* What the routes that read runs have in common. */
#pragma once

#include "core/query/selection.h"
#include "web/request.h"

/* For both, a run that has no data yet, or never had any, is ERROR_CONFLICT. */
struct error *require_data(const struct request *request, struct run *run);
struct error *lease_profile(const struct request *request, struct run *run,
			    struct profile_lease *lease);

/* The selection borrows the request's text. */
struct selection read_selection(const struct request *request);

/* Zero if the parameter is absent. */
struct error *read_count(const struct request *request, const char *name, size_t *out);

/* The `label` parameters, each KEY=VALUE. */
struct error *read_labels(const struct request *request, struct text_list *out);

/* The `state` parameter, or NULL. */
struct error *read_state(const struct request *request, const char **out);
