#include "core/findings/rules.h"

finding_rule *const finding_rules[] = {
	find_verdict,
	find_machine_limits,
	NULL,
};
