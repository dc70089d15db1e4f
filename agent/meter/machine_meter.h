/* What every run notes of the whole machine: load, CPU time, steal, memory, swap and pressure. */
#pragma once

#include "agent/meter/meter.h"

struct meter *machine_meter_create(void);
