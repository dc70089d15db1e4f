#include "core/profile/waiting.h"

#include "core/base/text.h"

const char *const wait_reason_names[REASON_COUNT] = {
	[REASON_CPU] = "cpu",	      [REASON_LOCK] = "lock",		[REASON_DISK] = "disk",
	[REASON_NETWORK] = "network", [REASON_PIPE] = "pipe",		[REASON_SLEEP] = "sleep",
	[REASON_CHILD] = "child",     [REASON_CONDITION] = "condition", [REASON_MEMORY] = "memory",
	[REASON_OTHER] = "other",     [REASON_UNKNOWN] = "unknown",
};

bool is_wait_marker(const char *function_name)
{
	return text_equals(function_name, UNSEEN_STACK_NAME) ||
	       text_equals(function_name, THREAD_START_NAME) ||
	       text_equals(function_name, UNSAMPLED_CPU_NAME);
}
