#include "agent/waiting/poller.h"

#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include "core/base/lock.h"
#include "core/base/memory.h"

/* The mean pause between rounds, while some thread blocks again and again, and while none does. */
#define BUSY_PAUSE_NS (300 * NS_PER_US)
#define CALM_PAUSE_NS (2 * NS_PER_MS)

#define SHORTEST_SLICE_NS (100 * NS_PER_US)

enum {
	/* It rests this many times as long as it works, however many threads there are. */
	REST_MULTIPLE = 6,
	UNTAKEN_LIMIT_BYTES = 32 << 20,
};

/* How many of each need one round looks at. */
static const size_t round_limits[POLL_NEED_COUNT] = {
	[POLL_ONCE] = 256, [POLL_SELDOM] = 4, [POLL_OFTEN] = 32};

struct watched_thread {
	struct sighted_thread sighted;
	enum poll_need need;
};

struct watch_list {
	struct watched_thread *items;
	size_t count;
	size_t capacity;
};

struct poller {
	pthread_t thread;
	pthread_mutex_t lock; /* guards the next four, and is never held during a look */
	struct watch_list requests;
	struct sighting_list sightings;
	size_t untaken_bytes;
	bool is_stopping;
	pthread_cond_t changed;

	/* The thread's own. */
	struct watch_list threads;
	struct map thread_by_tid;
	size_t counts[POLL_NEED_COUNT];
	size_t turns[POLL_NEED_COUNT]; /* where each need's last round stopped */
	struct stack_room room;
	unsigned seed;
};

static void forget(struct poller *poller, uint32_t index)
{
	struct watched_thread *thread = &poller->threads.items[index];
	uint32_t tid = thread->sighted.tid;

	poller->counts[thread->need]--;
	*thread = poller->threads.items[--poller->threads.count];
	map_put(&poller->thread_by_tid, thread->sighted.tid, index);
	map_remove(&poller->thread_by_tid, tid);
}

static void apply(struct poller *poller, struct watched_thread request)
{
	uint32_t index = map_get(&poller->thread_by_tid, request.sighted.tid);

	if (index != NO_INDEX) {
		request.sighted = poller->threads.items[index].sighted;
		forget(poller, index);
	}
	if (request.need == POLL_NEVER)
		return;
	poller->counts[request.need]++;
	map_put(&poller->thread_by_tid, request.sighted.tid,
		(uint32_t)VECTOR_PUSH(&poller->threads, request));
}

static void look_at(struct poller *poller, struct sighted_thread *thread)
{
	struct sighting sighting;

	if (!sighting_take(thread, poller->room, &sighting))
		return;

	LOCK_SCOPE(&poller->lock);

	if (poller->untaken_bytes > UNTAKEN_LIMIT_BYTES) {
		*thread = (struct sighted_thread){thread->pid, thread->tid};
		sighting_deinit(&sighting);
		return;
	}
	poller->untaken_bytes += sizeof(sighting) + sighting.stack_size;
	VECTOR_PUSH(&poller->sightings, sighting);
}

static void take_turns(struct poller *poller, enum poll_need need)
{
	size_t *turn = &poller->turns[need];

	for (size_t left = MIN(poller->counts[need], round_limits[need]); left; left--) {
		do
			*turn = *turn + 1 < poller->threads.count ? *turn + 1 : 0;
		while (poller->threads.items[*turn].need != need);
		look_at(poller, &poller->threads.items[*turn].sighted);
		if (need == POLL_ONCE)
			forget(poller, (uint32_t)*turn);
	}
}

/* The pause varies, so that rounds cannot fall into step with a loop of the program. */
static int64_t pause_after(struct poller *poller, int64_t worked_ns)
{
	int64_t mean_ns = poller->counts[POLL_OFTEN] ? BUSY_PAUSE_NS : CALM_PAUSE_NS;

	if (poller->counts[POLL_ONCE])
		return 0;
	mean_ns = MAX(mean_ns, worked_ns * REST_MULTIPLE);
	return mean_ns / 2 + mean_ns * (rand_r(&poller->seed) % 1024) / 1024;
}

/* Returns false when it is time to stop. */
static bool rest(struct poller *poller, int64_t until_ns, struct watch_list *requests)
{
	LOCK_SCOPE(&poller->lock);

	while (!poller->is_stopping &&
	       condition_wait_until(&poller->changed, &poller->lock, until_ns))
		continue;
	while (!poller->is_stopping && !poller->threads.count && !poller->requests.count)
		pthread_cond_wait(&poller->changed, &poller->lock);
	*requests = poller->requests;
	poller->requests = (struct watch_list){0};
	return !poller->is_stopping;
}

/* From Linux 6.12 on, a thread that asks for short turns gets them sooner. See sched_setattr(2). */
static void ask_for_short_turns(void)
{
	struct {
		uint32_t size, policy;
		uint64_t flags;
		int32_t nice;
		uint32_t priority;
		uint64_t runtime, deadline, period;
	} wish = {.size = sizeof(wish),
		  .nice = getpriority(PRIO_PROCESS, 0),
		  .runtime = SHORTEST_SLICE_NS};

	syscall(SYS_sched_setattr, 0, &wish, 0);
}

static void *run(void *argument)
{
	struct poller *poller = argument;

	prctl(PR_SET_NAME, "perfboard-poll");
	/* With slack, its timer would tend to fire with the program's, just as their waits end. */
	prctl(PR_SET_TIMERSLACK, 1);
	ask_for_short_turns();
	for (int64_t next_ns = 0;;) {
		AUTO_VECTOR struct watch_list requests = {0};

		if (!rest(poller, next_ns, &requests))
			return NULL;

		int64_t used_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID);

		VECTOR_EACH(request, &requests)
			apply(poller, *request);
		take_turns(poller, POLL_OFTEN);
		take_turns(poller, POLL_SELDOM);
		take_turns(poller, POLL_ONCE);
		used_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - used_ns;
		next_ns = clock_monotonic_ns() + pause_after(poller, used_ns);
	}
}

static void release(struct poller *poller)
{
	vector_deinit(&poller->requests);
	sighting_list_deinit(&poller->sightings);
	vector_deinit(&poller->threads);
	map_deinit(&poller->thread_by_tid);
	pthread_mutex_destroy(&poller->lock);
	pthread_cond_destroy(&poller->changed);
	free(poller->room.bytes);
	free(poller);
}

struct poller *poller_create(size_t stack_bytes)
{
	struct poller *poller = NEW(struct poller);

	pthread_mutex_init(&poller->lock, NULL);
	pthread_cond_init(&poller->changed, NULL);
	poller->room = (struct stack_room){NEW_ARRAY(uint8_t, stack_bytes + 1), stack_bytes};
	if (pthread_create(&poller->thread, NULL, run, poller) == 0)
		return poller;
	release(poller);
	return NULL;
}

void poller_destroy(struct poller *poller)
{
	if (!poller)
		return;
	pthread_mutex_lock(&poller->lock);
	poller->is_stopping = true;
	pthread_cond_signal(&poller->changed);
	pthread_mutex_unlock(&poller->lock);
	pthread_join(poller->thread, NULL);
	release(poller);
}

void poller_watch(struct poller *poller, uint32_t pid, uint32_t tid, enum poll_need need)
{
	if (!poller)
		return;

	LOCK_SCOPE(&poller->lock);

	if (!poller->requests.count)
		pthread_cond_signal(&poller->changed);
	VECTOR_PUSH(&poller->requests, (struct watched_thread){{pid, tid}, need});
}

void poller_take(struct poller *poller, struct sighting_list *out)
{
	if (!poller)
		return;

	LOCK_SCOPE(&poller->lock);

	VECTOR_EACH(sighting, &poller->sightings)
		VECTOR_PUSH(out, *sighting);
	poller->sightings.count = 0;
	poller->untaken_bytes = 0;
}
