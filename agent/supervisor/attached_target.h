/* Running processes. They are only observed: nothing signals, stops or traces them. */
#pragma once

#include "agent/supervisor/target.h"

/* Opens events on each of their threads, and tells the recorder what they have mapped. */
struct error *attached_target_open(const struct job *job, struct recording *recording,
				   struct target **out);
