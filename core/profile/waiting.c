#include "core/profile/waiting.h"

const char *const wait_reason_names[REASON_COUNT] = {
	[REASON_CPU] = "cpu",	      [REASON_LOCK] = "lock",		[REASON_DISK] = "disk",
	[REASON_NETWORK] = "network", [REASON_PIPE] = "pipe",		[REASON_SLEEP] = "sleep",
	[REASON_CHILD] = "child",     [REASON_CONDITION] = "condition", [REASON_MEMORY] = "memory",
	[REASON_OTHER] = "other",     [REASON_UNKNOWN] = "unknown",
};
