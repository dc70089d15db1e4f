/*
 * The memory that a launched program's markers write to: see include/perfboard.h. It is a System V
 * segment and not a descriptor, as launchers close those. All of it is untrusted.
 */
#pragma once

#define PERFBOARD_LAYOUT_ONLY
#include "include/perfboard.h"

#include "agent/process/launch_plan.h"

/* On CLOCK_MONOTONIC. Each is INT64_MAX until it has come. */
struct recording_window {
	int64_t from_ns;
	int64_t until_ns;
};

/* All zeros is no channel. A forked child shares it. */
struct marker_channel {
	struct perfboard_channel *shared;
	struct recording_window *window; /* out of the program's reach */
	char *variable;			 /* NAME=VALUE, for the program */
	int64_t opened_ns;
	char *lack; /* why markers are not recorded, or NULL if they are */
};

/* Opens one if the job launches its target. */
void marker_channel_open(struct marker_channel *channel, const struct job *job);
void marker_channel_close(struct marker_channel *channel);

/* For an execution that is recorded from then on; with INT64_MAX, for one in its delay. */
void marker_channel_begin(const struct marker_channel *channel, int64_t from_ns);
void marker_channel_end(const struct marker_channel *channel, int64_t until_ns);
struct recording_window marker_channel_window(const struct marker_channel *channel);

/* Whether a program that was built with markers has found it. */
bool marker_channel_was_found(const struct marker_channel *channel);
