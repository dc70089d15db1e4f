/* The PMU's own samples of loads and stores, where this machine and this account have them. */
#pragma once

#include "agent/perf/sampled_events.h"

/* Fills empty `events` with those that open, which may be none. */
void hardware_events_choose(struct sampled_events *events, const struct event_venue *venue);
