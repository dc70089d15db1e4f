/* On the naming thread: names the generated code of all processes from their perf maps. */
#pragma once

#include "agent/recorder/harvest.h"
#include "agent/recorder/naming_context.h"
#include "agent/runtime/map_watch.h"
#include "core/profile/batch.h"

struct jit_namer;

struct jit_namer *jit_namer_create(struct naming_context *context, enum map_policy policy);
void jit_namer_destroy(struct jit_namer *namer);

/* For each harvest: the first before its locations are added, the last after. */
void jit_namer_begin_harvest(struct jit_namer *namer, const struct harvest *harvest);
struct location jit_namer_locate(struct jit_namer *namer, const struct new_location *location);
void jit_namer_end_harvest(struct jit_namer *namer);

/* Gets the last maps, for which it may wait some seconds, and warns of what is missing. */
void jit_namer_finish(struct jit_namer *namer);

/* Has the next batch carry the rows that were named again, or leaves that to a later one. */
void jit_namer_restate(struct jit_namer *namer, struct batch_encoder *encoder);
