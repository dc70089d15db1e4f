/* The recorder's side of meter_log.h: puts what the meters found into the run. */
#pragma once

#include "core/base/channel.h"
#include "core/profile/batch.h"

/* `report` is a RECORDER_REPORT whose execution the profile has. */
void meter_news_apply(const struct message *report, struct profile *profile,
		      struct batch_encoder *encoder);

/* Before a batch: a series' readings pack far better side by side. */
void meter_news_sort_readings(struct profile *profile);
