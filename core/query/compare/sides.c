#include "core/query/compare/sides.h"

#include <pthread.h>
#include <stdbool.h>

enum {
	SAMPLES_WORTH_A_THREAD = 50000
};

struct call {
	void (*job)(void *context, enum side side);
	void *context;
};

static void *run_candidate(void *argument)
{
	const struct call *call = argument;

	call->job(call->context, CANDIDATE);
	return NULL;
}

void sides_run(void (*job)(void *context, enum side side), void *context, size_t samples)
{
	struct call call = {job, context};
	pthread_t thread;
	bool has_thread = samples >= SAMPLES_WORTH_A_THREAD &&
			  pthread_create(&thread, NULL, run_candidate, &call) == 0;

	job(context, BASELINE);
	if (has_thread)
		pthread_join(thread, NULL);
	else
		job(context, CANDIDATE);
}
