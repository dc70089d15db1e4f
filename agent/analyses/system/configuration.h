/* How the machine is built and set up. docs/system.md gives the shape. */
#pragma once

#include "core/base/json.h"

json_t *configuration_describe(void);

/* Its parts, each of which sets its own members. */
void configuration_add_processors(json_t *configuration, const json_t *machine);
void configuration_add_devices(json_t *configuration);
