/* One thread's share of a target's counts. */
#pragma once

#include "agent/analyses/counters/bank.h"

#define THREAD_NAME_BYTES 16

struct counted_thread {
	pid_t pid;
	pid_t tid;
	char name[THREAD_NAME_BYTES];
	char process_name[THREAD_NAME_BYTES];

	struct bank own; /* counters that no other thread inherits */
	bool was_tried;
	bool is_followed;
	bool is_newborn; /* it began while this execution was counted */
	bool is_late;	 /* it ran before its counters did */

	/* Of a thread that was launched or attached to: its counts with those of all that it
	 * starts. */
	struct bank *family;
	bool has_offspring;
	bool has_shared_start; /* its hardware counts begin with the family's */
};

struct counted_thread *counted_thread_create(const struct count_plan *plan, pid_t pid, pid_t tid);
void counted_thread_destroy(struct counted_thread *thread);

/* Opens its own counters. They return false if it is gone, or descriptors have run out. */
bool counted_thread_open_software(struct counted_thread *thread, enum bank_start start);
bool counted_thread_open_hardware(struct counted_thread *thread, enum bank_start start);

/* Adds what /proc says that it did before its counters were open: its faults and its CPU time. */
void counted_thread_catch_up(struct counted_thread *thread);

/* As last read. */
struct count counted_thread_count(const struct counted_thread *thread, size_t slot);
