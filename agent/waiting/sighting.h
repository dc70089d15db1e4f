/* One look at a blocked thread from outside: its call, its reason and the bytes of its stack. */
#pragma once

#include "agent/waiting/blocked_thread.h"

/* A thread that was blocked in the same call at both times. */
struct sighting {
	uint32_t pid;
	uint32_t tid;
	int64_t from_ns;
	int64_t to_ns;
	bool is_as_before; /* like the thread's last one, so the rest is left out */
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

/* What is remembered of a thread between looks. The rest starts as zeros. */
struct sighted_thread {
	uint32_t pid;
	uint32_t tid;
	uint32_t checksum; /* of its last sighting's call and stack */
	int64_t explained_ns;
};

/* Room for a copy of a stack. */
struct stack_room {
	uint8_t *bytes;
	size_t size;
};

/* Returns false if the thread is not blocked, or moved on during the look. */
bool sighting_take(struct sighted_thread *thread, struct stack_room room, struct sighting *out);

void sighting_deinit(struct sighting *sighting);
void sighting_list_deinit(struct sighting_list *list);
DEFINE_AUTO_DEINIT(sighting_list)
