#include "web/gate.h"

#include "core/base/lock.h"

void gate_init(struct gate *gate, unsigned room, unsigned waiting_room)
{
	*gate = (struct gate){.room = room, .waiting_room = waiting_room};
	pthread_mutex_init(&gate->lock, NULL);
	pthread_cond_init(&gate->has_room, NULL);
}

void gate_deinit(struct gate *gate)
{
	pthread_cond_destroy(&gate->has_room);
	pthread_mutex_destroy(&gate->lock);
}

bool gate_enter(struct gate *gate)
{
	LOCK_SCOPE(&gate->lock);

	if (gate->waiting_room == 0)
		return false;
	gate->waiting_room--;
	while (gate->room == 0)
		pthread_cond_wait(&gate->has_room, &gate->lock);
	gate->waiting_room++;
	gate->room--;
	return true;
}

void gate_leave(struct gate *gate)
{
	LOCK_SCOPE(&gate->lock);

	gate->room++;
	pthread_cond_signal(&gate->has_room);
}
