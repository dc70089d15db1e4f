/* What the routes that read runs have in common. */
#pragma once

#include "web/request.h"

/* A run that has no data yet, or never had any, is ERROR_CONFLICT. */
struct error *lease_profile(const struct request *request, struct run *run,
			    struct profile_lease *lease);
