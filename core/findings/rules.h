/* Each rule has a file of its own, and a row in the table in rules.c. */
#pragma once

#include "core/findings/finding.h"

finding_rule find_verdict;
finding_rule find_machine_limits;

/* Ends in NULL. */
extern finding_rule *const finding_rules[];
