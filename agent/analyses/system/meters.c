#include "agent/analyses/system/meters.h"

#include "agent/analyses/system/configuration.h"
#include "agent/meter/machine_meter.h"
#include "core/base/clock.h"

void system_meters_add(struct meter_set *set)
{
	/* CPU times come in ticks of 10 ms, so shorter intervals would show mostly their rounding.
	 */
	set->step_ns = NS_PER_S;
	meter_log_set_fact(&set->log, "configuration", configuration_describe());
	VECTOR_PUSH(&set->meters, machine_meter_create());
	VECTOR_PUSH(&set->meters, kernel_meter_create());
	VECTOR_PUSH(&set->meters, device_meter_create());
	VECTOR_PUSH(&set->meters, process_meter_create());
}
