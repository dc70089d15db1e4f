#include "agent/perf/breakpoint.h"

#include <linux/hw_breakpoint.h>

#include "agent/arch/arch.h"
#include "agent/perf/access.h"

int breakpoint_open(pid_t tid, uint64_t runtime_addr)
{
	struct perf_event_attr attr = perf_attr_create(PERF_TYPE_BREAKPOINT, 0);

	attr.bp_type = HW_BREAKPOINT_X;
	attr.bp_addr = runtime_addr;
	attr.bp_len = arch_native() == &arch_x86_64 ? sizeof(long) : HW_BREAKPOINT_LEN_4;
	attr.sample_period = 1;
	attr.sample_type = PERF_SAMPLE_REGS_USER;
	attr.sample_regs_user = arch_native()->sampled_register_mask;
	return perf_open(&attr, tid, -1);
}
