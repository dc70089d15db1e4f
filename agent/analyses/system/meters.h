/* The meters of a system analysis. docs/system.md lists what they log. */
#pragma once

#include "agent/meter/meter.h"

/* CPUs, the scheduler, memory and the network's protocols. */
struct meter *kernel_meter_create(void);

/* Disks and network interfaces. */
struct meter *device_meter_create(void);

struct meter *process_meter_create(void);

/* Adds all of those and the machine's own, and notes its configuration. */
void system_meters_add(struct meter_set *set);
