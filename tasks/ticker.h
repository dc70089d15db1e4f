/* A thread that calls a function at once, and then about every second. */
#pragma once

#include <stdbool.h>

#include "core/base/error.h"

struct ticker;

/*
 * Sets *has_more to be called again without a pause. An error is logged, though not while the same
 * one keeps coming.
 */
typedef struct error *tick_function(void *context, bool *has_more);

struct error *ticker_create(tick_function *tick, void *context, struct ticker **out);

/* Cuts the present or the next pause short. Any thread may call it. */
void ticker_wake(struct ticker *ticker);

/* Waits for a call that is under way. */
void ticker_destroy(struct ticker *ticker);
