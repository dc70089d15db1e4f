/* Lets only a few threads at a time into costly work, and only so many wait for their turn. */
#pragma once

#include <pthread.h>
#include <stdbool.h>

struct gate {
	pthread_mutex_t lock;
	pthread_cond_t has_room;
	unsigned room;
	unsigned waiting_room;
};

void gate_init(struct gate *gate, unsigned room, unsigned waiting_room);
void gate_deinit(struct gate *gate);

/* Waits for a turn, which gate_leave() ends. Returns false at once if too many are waiting. */
bool gate_enter(struct gate *gate);
void gate_leave(struct gate *gate);
