#include "web/fair_shares.h"

#include <inttypes.h>

#include "core/base/lock.h"
#include "core/base/memory.h"

enum {
	/* A user may spend this many seconds' requests at once. */
	BURST_S = 10,
	QUERIES_AT_ONCE = 4,
	QUERIES_WAITING = 128,
};

struct share {
	int64_t user_id;
	int64_t full_at_ns; /* when the whole burst is theirs again */
	struct gate queries;
};

struct fair_shares {
	pthread_mutex_t lock;
	VECTOR(struct share *) users;
};

struct fair_shares *fair_shares_create(void)
{
	struct fair_shares *shares = NEW(struct fair_shares);

	pthread_mutex_init(&shares->lock, NULL);
	return shares;
}

void fair_shares_destroy(struct fair_shares *shares)
{
	VECTOR_EACH(share, &shares->users) {
		gate_deinit(&(*share)->queries);
		free(*share);
	}
	vector_deinit(&shares->users);
	pthread_mutex_destroy(&shares->lock);
	free(shares);
}

static struct share *share_of(struct fair_shares *shares, int64_t user_id)
{
	LOCK_SCOPE(&shares->lock);

	VECTOR_EACH(share, &shares->users) {
		if ((*share)->user_id == user_id)
			return *share;
	}

	struct share *share = NEW(struct share);

	share->user_id = user_id;
	gate_init(&share->queries, QUERIES_AT_ONCE, QUERIES_WAITING);
	VECTOR_PUSH(&shares->users, share);
	return share;
}

static bool take_request(struct fair_shares *shares, int64_t user_id, int64_t interval_ns)
{
	struct share *share = share_of(shares, user_id);
	LOCK_SCOPE(&shares->lock);
	int64_t now_ns = clock_monotonic_ns();
	int64_t full_at_ns =
		(share->full_at_ns > now_ns ? share->full_at_ns : now_ns) + interval_ns;

	if (full_at_ns - now_ns > BURST_S * NS_PER_S)
		return false;
	share->full_at_ns = full_at_ns;
	return true;
}

struct error *fair_share_count_request(struct request *request)
{
	const struct server *server = request->server;

	if (!request->user.id || !server->max_request_rate ||
	    take_request(server->shares, request->user.id, NS_PER_S / server->max_request_rate))
		return NULL;
	request->retry_after_s = 1;
	return error_create(ERROR_BUSY, "Slow down, or ask an admin to raise --max-request-rate.",
			    "You have made more than %" PRId64 " requests a second",
			    server->max_request_rate);
}

struct error *fair_share_enter_query(struct request *request, struct gate **gate)
{
	*gate = &share_of(request->server->shares, request->user.id)->queries;
	if (gate_enter(*gate))
		return NULL;
	request->retry_after_s = 1;
	return error_create(ERROR_BUSY, "Wait for their answers, and then try again.",
			    "You have over %d queries under way",
			    QUERIES_AT_ONCE + QUERIES_WAITING);
}
