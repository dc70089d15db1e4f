#include "agent/meter/meter.h"

#include "core/base/clock.h"

#define FIRST_INTERVAL_NS (250 * NS_PER_MS)

enum {
	READINGS_BEFORE_DOUBLING = 256
};

int64_t meter_next_reading_ns(int64_t time_ns)
{
	int64_t interval_ns = FIRST_INTERVAL_NS;

	while (time_ns >= READINGS_BEFORE_DOUBLING * interval_ns)
		interval_ns *= 2;
	return (time_ns / interval_ns + 1) * interval_ns;
}

void meter_set_begin(struct meter_set *set, uint32_t execution)
{
	meter_log_begin_execution(&set->log, execution);
	for (size_t i = set->meters.count; i-- > 0;)
		set->meters.items[i]->operations->begin(set->meters.items[i], &set->log);
	set->is_running = true;
}

int64_t meter_set_due_ns(const struct meter_set *set)
{
	int64_t due_ns = INT64_MAX;

	VECTOR_EACH(meter, &set->meters) {
		if (set->is_running && (*meter)->due_ns < due_ns)
			due_ns = (*meter)->due_ns;
	}
	if (due_ns == INT64_MAX || !set->step_ns)
		return due_ns;
	return (due_ns + set->step_ns - 1) / set->step_ns * set->step_ns;
}

void meter_set_advance(struct meter_set *set, int64_t time_ns)
{
	if (time_ns < meter_set_due_ns(set))
		return;
	set->log.time_ns = time_ns;
	VECTOR_EACH(meter, &set->meters) {
		if ((*meter)->due_ns <= time_ns)
			(*meter)->operations->read(*meter, &set->log);
	}
}

void meter_set_note_exit(struct meter_set *set, int64_t time_ns, pid_t pid,
			 const struct rusage *usage)
{
	set->log.time_ns = time_ns;
	VECTOR_EACH(meter, &set->meters) {
		if (set->is_running && (*meter)->operations->note_exit)
			(*meter)->operations->note_exit(*meter, &set->log, pid, usage);
	}
}

void meter_set_end(struct meter_set *set, int64_t time_ns)
{
	if (!set->is_running)
		return;
	set->is_running = false;
	set->log.time_ns = time_ns;
	VECTOR_EACH(meter, &set->meters)
		(*meter)->operations->end(*meter, &set->log);
}

void meter_set_deinit(struct meter_set *set)
{
	VECTOR_EACH(meter, &set->meters)
		(*meter)->operations->destroy(*meter);
	vector_deinit(&set->meters);
	meter_log_deinit(&set->log);
}
