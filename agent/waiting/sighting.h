/* One look at a blocked thread from outside: its call, its reason and the bytes of its stack. */
#pragma once

#include "agent/waiting/blocked_thread.h"

enum {
	/* How many of a thread's calls are remembered: the steps of most loops. */
	SIGHTING_SLOT_COUNT = 8
};

enum sighting_kind {
	SIGHTING_NEW,	   /* it was in the same call before and after its stack was read */
	SIGHTING_REPEATED, /* like the last new one in its slot, so the rest is left out */
	SIGHTING_ALIKE,	   /* the same, but it woke too soon for its stack to be compared */
	SIGHTING_UNPROVEN, /* it woke, so its stack holds only if it did not get a CPU in time */
};

/* A thread that was blocked at some moment between two times. */
struct sighting {
	uint32_t pid;
	uint32_t tid;
	int64_t from_ns;
	int64_t to_ns;
	enum sighting_kind kind;
	uint32_t slot;
	struct blocked_thread thread;
	uint8_t *stack; /* from its stack pointer up; NULL if that could not be read */
	size_t stack_size;
	int stack_denial;  /* the errno, if reading was not allowed */
	char *locked_path; /* or NULL */
};

struct sighting_list {
	struct sighting *items;
	size_t count;
	size_t capacity;
};

struct sighting_slot {
	uint32_t call_sum;
	uint32_t stack_sum;
	int64_t explained_ns;
	struct call_facts facts;
	enum kernel_hint hint;
};

/* What is remembered of a thread between looks. The rest starts as zeros. */
struct sighted_thread {
	uint32_t pid;
	uint32_t tid;
	uint32_t next_slot;
	struct sighting_slot slots[SIGHTING_SLOT_COUNT];
};

/* Room for a copy of a stack. */
struct stack_room {
	uint8_t *bytes;
	size_t size;
};

/* Returns false if the thread is not blocked. */
bool sighting_take(struct sighted_thread *thread, struct stack_room room, struct sighting *out);

void sighting_deinit(struct sighting *sighting);
void sighting_list_deinit(struct sighting_list *list);
DEFINE_AUTO_DEINIT(sighting_list)
