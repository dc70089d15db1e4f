/* What /proc can add to a ledger, where the kernel's records say nothing. */
#pragma once

#include "agent/analyses/wait/ledger.h"

/*
 * THREAD_RUNNING, which includes being ready to; THREAD_BLOCKED; or THREAD_UNSURE for a thread that
 * has ended or is hidden from us.
 */
enum thread_state thread_probe_state(uint32_t pid, uint32_t tid);

/* All the time that it has waited for a CPU, in waits that are over; or -1. */
int64_t thread_probe_delay_ns(uint32_t pid, uint32_t tid);

/* Whether this kernel keeps that figure. */
bool thread_probe_has_delays(void);
