/* The recorder's second thread: it names each harvest, and sends the run on in batches. */
#pragma once

#include "agent/recorder/namer.h"
#include "agent/recorder/recorder.h"
#include "core/base/channel.h"

struct run_builder;

/* Starts the thread. It borrows everything, and from the first harvest on is the only sender. */
struct error *run_builder_start(const struct recorder_setup *setup,
				const struct naming_sources *sources, struct channel *channel,
				struct run_builder **out);

/* Takes over a harvest, and never waits for the thread's work. */
void run_builder_add(struct run_builder *builder, struct harvest harvest);

/* Waits until all that was added is sent. */
void run_builder_finish(struct run_builder *builder);

void run_builder_destroy(struct run_builder *builder);
DEFINE_AUTO_DESTROY(run_builder)
