/* Sending one run from its spool to the server, as it grows. */
#pragma once

#include "agent/remote/retry.h"
#include "agent/remote/spool.h"
#include "agent/remote/uplink.h"

enum parcel {
	PARCEL_NEWS,	/* batches, progress and output */
	PARCEL_LAST,	/* the same, with `finished` */
	PARCEL_PROBE,	/* nothing: is it the content that is refused, or any request? */
	PARCEL_FAILURE, /* only a `finished` that says why the rest cannot be delivered */
};

/* All zeros has sent nothing. */
struct delivery {
	struct http_transfer *transfer;
	enum parcel parcel;
	size_t parcel_end; /* the batches that the server has, if it takes this parcel */
	size_t sent_batches;
	size_t most_sent_batches; /* more than those, after it has started over */
	struct retry retry;
	struct error *refusal;	/* of the last parcel with content */
	unsigned refusal_count; /* since a new batch was last taken */
	bool is_over;		/* the server has the run, or wants no more of it */
};

/* Takes the answer to a request that has ended, and starts the next. It never blocks. */
void delivery_advance(struct delivery *delivery, struct spool *spool, struct uplink *uplink);

/* Has it try again now, since the server is back. */
void delivery_resume(struct delivery *delivery, struct spool *spool);

/* Cancels the request under way. */
void delivery_deinit(struct delivery *delivery);
