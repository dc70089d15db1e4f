/* What /proc can add to a ledger, where the kernel's records say nothing. */
#pragma once

#include "agent/analyses/wait/ledger.h"

/*
 * THREAD_RUNNING, which includes being ready to; THREAD_BLOCKED; or THREAD_UNSURE for a thread that
 * has ended or is hidden from us.
 */
enum thread_state thread_probe_state(uint32_t pid, uint32_t tid);

/* Whether the kernel adds up how long each thread has waited for a CPU. */
bool thread_probe_has_delays(void);

/*
 * Settles every thread of a ledger that holds waits. What the kernel's total has beyond the
 * ledger's came after wake-ups. It reads only so many threads, and catches up on the others later.
 */
void thread_probe_settle(struct ledger *ledger);
