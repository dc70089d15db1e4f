/* What rules need to know about blocked time, from any run or in full from a wait run. */
#pragma once

#include "core/findings/blame.h"
#include "core/query/waits.h"

/* Thread time, without idle threads. It is an estimate unless the run has waits. */
double survey_blocked_ns(const struct survey *survey, enum wait_reason reason);

/* Thread time on a CPU or blocked for any reason, without idle threads. */
double survey_working_ns(const struct survey *survey);

bool survey_has_waits(const struct survey *survey);

/* Those of the whole run. Needs deinit. */
void survey_waits(const struct survey *survey, struct waits *out);

/* The group's first sites that lie outside the runtime. */
struct blame blame_waits(const struct survey *survey, const struct wait_group *group);
