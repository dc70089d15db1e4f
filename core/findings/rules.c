#include "core/findings/rules.h"

finding_rule *const finding_rules[] = {
	find_verdict,	       find_machine_limits,
	find_allocator_heavy,  find_copy_heavy,
	find_counted,	       find_lock_contention,
	find_page_fault_heavy, find_synchronous_writes,
	find_tiny_syscalls,    find_uneven_threads,
	find_unoptimised,      find_sharing,
	find_strides,	       NULL,
};
