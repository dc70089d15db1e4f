/* A simulated execution's rows of `event_counts` and `counters`. */
#pragma once

#include "agent/analyses/simulate/tally.h"

/*
 * Replaces those of the profile's latest execution, and has the encoder send them again. The events
 * of the fact `metrics` that are not simulated get rows too, which say why.
 */
void totals_write(const struct tally *tally, const struct geometry *geometry,
		  struct batch_encoder *encoder);
