/* The run that an importer fills, and sends on in batches. */
#pragma once

#include "agent/import/binary_finder.h"
#include "agent/import/input.h"
#include "core/base/channel.h"
#include "core/profile/batch.h"
#include "core/profile/conversion.h"

/* As many as a run may have. */
#define IMPORT_METRIC_LIMIT 256

struct imported_run {
	struct profile *profile;
	json_t *recording; /* these two are borrowed from its facts */
	json_t *warnings;
	struct binary_finder *finder; /* borrowed */
	struct channel *channel;      /* borrowed */
	struct batch_encoder encoder;
	uint64_t sent_samples;
};

void imported_run_init(struct imported_run *run, struct binary_finder *finder,
		       struct channel *channel);
void imported_run_deinit(struct imported_run *run);
DEFINE_AUTO_DEINIT(imported_run)

/* A name that is taken gets a number. */
uint32_t imported_run_add_metric(struct imported_run *run, const char *name, const char *unit);

/* For a format whose rows are sums: what one sample adds to a metric, or 0 if that is not known. */
void imported_run_set_period(struct imported_run *run, uint32_t metric, double period);

/* Whether the samples so far are worth a batch. */
bool imported_run_is_full(const struct imported_run *run, size_t waiting_samples);
void imported_run_send(struct imported_run *run);

void imported_run_warn_cut(struct imported_run *run);

/* A sample that has only a stack and a weight. */
static inline struct sample bare_sample(uint32_t metric, uint32_t stack, int64_t weight)
{
	return (struct sample){weight, -1, 0, metric, stack, NO_INDEX, NO_INDEX, NO_INDEX};
}
