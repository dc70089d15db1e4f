#include "agent/waiting/sighting.h"

#include <errno.h>
#include <libdeflate.h>

#include "agent/process/process_memory.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

/* The very same call can mean something else later, once its descriptor has been reused. */
#define EXPLAINED_FOR_NS (20 * NS_PER_MS)

static bool is_still_there(const struct sighting *sighting)
{
	const struct blocked_thread *before = &sighting->thread;
	struct blocked_thread now;

	return blocked_thread_glance(sighting->pid, sighting->tid, &now) &&
	       now.call.number == before->call.number && now.pc == before->pc &&
	       now.stack_pointer == before->stack_pointer &&
	       memcmp(now.call.arguments, before->call.arguments, sizeof(now.call.arguments)) == 0;
}

static uint32_t checksum_of(const struct blocked_thread *thread, const uint8_t *stack, size_t size)
{
	const uint64_t place[] = {(uint64_t)thread->call.number, thread->stack_pointer, thread->pc};
	uint32_t sum = libdeflate_crc32(0, place, sizeof(place));

	sum = libdeflate_crc32(sum, thread->call.arguments, sizeof(thread->call.arguments));
	return libdeflate_crc32(sum, stack, size);
}

/* This is the slow part, so a short wait may end meanwhile. Only its wchan is then another's. */
static void explain(struct sighting *sighting)
{
	struct blocked_thread *thread = &sighting->thread;

	blocked_thread_explain(sighting->pid, sighting->tid, thread);
	if (thread->facts.locks_file)
		sighting->locked_path = descriptor_path(sighting->tid, thread->call.arguments[0]);
	if (!thread->denial && !is_still_there(sighting))
		thread->hint = HINT_NONE;
}

bool sighting_take(struct sighted_thread *thread, struct stack_room room, struct sighting *out)
{
	*out = (struct sighting){thread->pid, thread->tid, .from_ns = clock_monotonic_ns()};
	if (!blocked_thread_glance(thread->pid, thread->tid, &out->thread))
		return false;
	if (out->thread.denial) {
		explain(out);
		out->to_ns = clock_monotonic_ns();
		return true;
	}

	size_t size =
		process_memory_read(thread->tid, out->thread.stack_pointer, room.bytes, room.size);
	uint32_t checksum = checksum_of(&out->thread, room.bytes, size);

	if (!size && (errno == EPERM || errno == EACCES || errno == ENOSYS))
		out->stack_denial = errno;
	out->is_as_before = checksum == thread->checksum &&
			    out->from_ns - thread->explained_ns < EXPLAINED_FOR_NS;
	if (!out->is_as_before && !is_still_there(out))
		return false;
	out->to_ns = clock_monotonic_ns();
	if (out->is_as_before)
		return true;
	out->stack = size ? memory_copy(room.bytes, size) : NULL;
	out->stack_size = size;
	explain(out);
	thread->checksum = checksum;
	thread->explained_ns = out->from_ns;
	return true;
}

void sighting_deinit(struct sighting *sighting)
{
	free(sighting->stack);
	free(sighting->locked_path);
	*sighting = (struct sighting){0};
}

void sighting_list_deinit(struct sighting_list *list)
{
	VECTOR_EACH(sighting, list)
		sighting_deinit(sighting);
	vector_deinit(list);
}
