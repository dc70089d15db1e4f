/* Each rule has a file of its own, and a row in the table in rules.c. */
#pragma once

#include "core/findings/finding.h"

finding_rule find_verdict;
finding_rule find_machine_limits;
finding_rule find_allocator_heavy;
finding_rule find_copy_heavy;
finding_rule find_counted;
finding_rule find_lock_contention;
finding_rule find_page_fault_heavy;
finding_rule find_synchronous_writes;
finding_rule find_tiny_syscalls;
finding_rule find_uneven_threads;
finding_rule find_unoptimised, find_sharing, find_strides;

/* Ends in NULL. */
extern finding_rule *const finding_rules[];
