/* When a process is reaped, all that it ever used turns up in its parent's figures. */
#pragma once

#include "agent/analyses/triage/target_watch.h"

/* After a look: drops the processes that are gone, and keeps the total from having them twice. */
void inheritance_settle(struct target_watch *watch);
