/* What the routes that compare two runs have in common. */
#pragma once

#include "core/query/compare/pairing.h"
#include "web/request.h"

/* The runs that a request's `baseline` and `candidate` name, and how it wants them paired. */
struct compared_runs {
	struct profile_lease baseline;
	struct profile_lease candidate;
	int64_t ids[SIDE_COUNT];
	char *names[SIDE_COUNT];
	char *work_units[SIDE_COUNT]; /* as the catalog has them */
	struct pairing_request pairing;
};

struct error *compared_runs_init(struct compared_runs *runs, const struct request *request);
void compared_runs_deinit(struct compared_runs *runs);
DEFINE_AUTO_DEINIT(compared_runs)
