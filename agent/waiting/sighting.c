#include "agent/waiting/sighting.h"

#include <errno.h>
#include <libdeflate.h>

#include "agent/process/process_memory.h"
#include "core/base/clock.h"
#include "core/base/memory.h"

/* The very same call can mean something else later, once its descriptor has been reused. */
#define EXPLAINED_FOR_NS (50 * NS_PER_MS)

static bool is_still_there(const struct sighting *sighting)
{
	const struct blocked_thread *before = &sighting->thread;
	struct blocked_thread now;

	return blocked_thread_glance(sighting->pid, sighting->tid, &now) &&
	       now.call.number == before->call.number && now.pc == before->pc &&
	       now.stack_pointer == before->stack_pointer &&
	       memcmp(now.call.arguments, before->call.arguments, sizeof(now.call.arguments)) == 0;
}

/* Registers that a call does not use hold anything, so only those that tell its reason count. */
static uint32_t call_sum_of(const struct blocked_thread *thread)
{
	const struct system_call *call = &thread->call;
	enum call_kind kind = system_call_kind(call->number);
	const uint64_t parts[] = {
		(uint64_t)call->number, thread->stack_pointer, thread->pc, call->arguments[0],
		kind == CALL_FUTEX || kind == CALL_FCNTL ? call->arguments[1] : 0};

	return libdeflate_crc32(0, parts, sizeof(parts));
}

/* Returns false, and gives the slot that is next to be reused, if the call is not remembered. */
static bool find_slot(const struct sighted_thread *thread, uint32_t call_sum, uint32_t *out)
{
	for (*out = 0; *out < SIGHTING_SLOT_COUNT; (*out)++) {
		if (thread->slots[*out].explained_ns && thread->slots[*out].call_sum == call_sum)
			return true;
	}
	*out = thread->next_slot % SIGHTING_SLOT_COUNT;
	return false;
}

/* This is the slow part, so a short wait may end meanwhile. Only its wchan is then another's. */
static void explain(struct sighting *sighting)
{
	struct blocked_thread *thread = &sighting->thread;

	if (thread->call.number == SYSCALL_NONE)
		return;
	blocked_thread_explain(sighting->pid, sighting->tid, thread);
	if (thread->facts.locks_file)
		sighting->locked_path = descriptor_path(sighting->tid, thread->call.arguments[0]);
	if (!thread->denial && !is_still_there(sighting))
		thread->hint = HINT_NONE;
}

static void explain_by_slot(struct sighting *sighting, struct sighting_slot *slot, bool is_fresh)
{
	if (is_fresh && !slot->facts.locks_file && sighting->thread.hint == HINT_NONE) {
		sighting->thread.facts = slot->facts;
		sighting->thread.hint = slot->hint;
		return;
	}
	explain(sighting);
	slot->facts = sighting->thread.facts;
	slot->hint = sighting->thread.hint;
	slot->explained_ns = sighting->from_ns;
}

static void read_stack(struct sighted_thread *thread, struct stack_room room, struct sighting *out)
{
	int64_t glanced_ns = out->to_ns;
	size_t size =
		process_memory_read(thread->tid, out->thread.stack_pointer, room.bytes, room.size);

	if (!size && (errno == EPERM || errno == EACCES || errno == ENOSYS))
		out->stack_denial = errno;
	out->to_ns = clock_monotonic_ns();

	bool is_sure = is_still_there(out);
	uint32_t call_sum = call_sum_of(&out->thread);
	uint32_t stack_sum = libdeflate_crc32(0, room.bytes, size);
	bool is_known = find_slot(thread, call_sum, &out->slot);
	struct sighting_slot *slot = &thread->slots[out->slot];
	/* A thread that was stopped goes on with the very same call. */
	bool is_fresh = is_known && slot->hint != HINT_STOPPED &&
			out->from_ns - slot->explained_ns < EXPLAINED_FOR_NS;

	if (is_known && (!is_sure || (is_fresh && stack_sum == slot->stack_sum))) {
		out->kind = stack_sum == slot->stack_sum ? SIGHTING_REPEATED : SIGHTING_ALIKE;
		out->to_ns = glanced_ns;
		return;
	}
	out->stack = size ? memory_copy(room.bytes, size) : NULL;
	out->stack_size = size;
	if (!is_sure) {
		out->kind = SIGHTING_UNPROVEN;
		explain(out);
		return;
	}
	explain_by_slot(out, slot, is_fresh);
	slot->call_sum = call_sum;
	slot->stack_sum = stack_sum;
	thread->next_slot += !is_known;
}

bool sighting_take(struct sighted_thread *thread, struct stack_room room, struct sighting *out)
{
	*out = (struct sighting){thread->pid, thread->tid, .from_ns = clock_monotonic_ns()};
	if (!blocked_thread_glance(thread->pid, thread->tid, &out->thread))
		return false;
	out->to_ns = clock_monotonic_ns();
	/* Only wchan tells what a page fault waits for, and it will be over in a moment. */
	if (out->thread.call.number == SYSCALL_NONE)
		blocked_thread_explain(thread->pid, thread->tid, &out->thread);
	if (!out->thread.denial) {
		read_stack(thread, room, out);
		return true;
	}
	explain(out);
	out->kind = SIGHTING_UNPROVEN;
	out->to_ns = clock_monotonic_ns();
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
