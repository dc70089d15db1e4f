#include "agent/analyses/regions/marker_channel.h"

#include <inttypes.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/shm.h>

#include "core/base/clock.h"

_Static_assert(sizeof(struct perfboard_lane) == 128 &&
		       offsetof(struct perfboard_channel, owners) == 4096 &&
		       sizeof(struct perfboard_channel) == 67252224,
	       "Programs that are built already depend on this layout");

static bool give_to(int id, const struct account *account)
{
	struct shmid_ds status;

	if (shmctl(id, IPC_STAT, &status) != 0)
		return false;
	status.shm_perm.uid = account->uid;
	return shmctl(id, IPC_SET, &status) == 0;
}

/* Returns false with errno set. Its pages take memory only once they are touched. */
static bool create(struct marker_channel *channel, const struct account *account)
{
	uint64_t token = 0;
	int id = shmget(IPC_PRIVATE, sizeof(*channel->shared), SHM_NORESERVE | 0600);

	if (id < 0)
		return false;

	void *shared = shmat(id, NULL, 0);
	int code = errno;

	/* It goes with its last user, however that ends. Until then Linux lets others attach. */
	shmctl(id, IPC_RMID, NULL);
	errno = code;
	if (shared == MAP_FAILED)
		return false;
	channel->shared = shared;
	shared = mmap(NULL, sizeof(*channel->window), PROT_READ | PROT_WRITE,
		      MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	if (shared == MAP_FAILED)
		return false;
	channel->window = shared;
	/* The token tells this segment from a later one with its id. */
	if (!give_to(id, account) || getrandom(&token, sizeof(token), 0) < 0)
		return false;
	channel->shared->token = token;
	channel->variable = text_format(PERFBOARD_VARIABLE "=%d:%" PRIu64, id, token);
	channel->opened_ns = clock_monotonic_ns();
	return true;
}

/* Returns why its markers will not be recorded, or NULL. */
static char *open_for(struct marker_channel *channel, const struct job *job)
{
	if (job->spec->analysis == ANALYSIS_SYSTEM)
		return text_copy("A system analysis records no regions");
	if (task_spec_target(job->spec) != TARGET_LAUNCH)
		return text_copy("Regions are recorded only in a program that Perfboard launches");
	if (!create(channel, job->account)) {
		int code = errno;

		marker_channel_close(channel);
		return text_format("Regions need System V shared memory, which was refused: %s",
				   strerror(code));
	}
	marker_channel_begin(channel, INT64_MAX);
	channel->shared->is_read = !job->spec->simulate;
	return channel->shared->is_read ? NULL : text_copy("A simulated run ignores markers");
}

void marker_channel_open(struct marker_channel *channel, const struct job *job)
{
	char *lack = open_for(channel, job);

	channel->lack = lack;
}

void marker_channel_close(struct marker_channel *channel)
{
	if (channel->shared)
		shmdt(channel->shared);
	if (channel->window)
		munmap(channel->window, sizeof(*channel->window));
	free(channel->variable);
	free(channel->lack);
	*channel = (struct marker_channel){0};
}

void marker_channel_begin(const struct marker_channel *channel, int64_t from_ns)
{
	if (!channel->window)
		return;
	__atomic_store_n(&channel->window->from_ns, from_ns, __ATOMIC_SEQ_CST);
	__atomic_store_n(&channel->window->until_ns, INT64_MAX, __ATOMIC_SEQ_CST);
}

void marker_channel_end(const struct marker_channel *channel, int64_t until_ns)
{
	if (channel->window)
		__atomic_store_n(&channel->window->until_ns, until_ns, __ATOMIC_SEQ_CST);
}

struct recording_window marker_channel_window(const struct marker_channel *channel)
{
	/* In this order, one execution's start is never paired with the open end of the next. */
	int64_t until_ns = __atomic_load_n(&channel->window->until_ns, __ATOMIC_SEQ_CST);

	return (struct recording_window){
		__atomic_load_n(&channel->window->from_ns, __ATOMIC_SEQ_CST), until_ns};
}

bool marker_channel_was_found(const struct marker_channel *channel)
{
	return channel->shared && __atomic_load_n(&channel->shared->programs, __ATOMIC_RELAXED);
}
