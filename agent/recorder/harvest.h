/*
 * What the thread that drains the rings hands to the one that names and stores: new rows, whose
 * indexes are already those of the profile. But several modules may become one row: see namer.c.
 */
#pragma once

#include "agent/analyses/memory/memory_harvest.h"
#include "agent/analyses/regions/region_harvest.h"
#include "agent/analyses/wait/wait_harvest.h"
#include "agent/recorder/control.h"
#include "agent/recorder/jit_process.h"
#include "agent/waiting/clue.h"
#include "core/base/channel.h"
#include "core/profile/batch.h"

#define UNKNOWN_NAME "[unknown]"

enum {
	THREAD_NAME_BYTES = 16 /* the kernel's limit, with the NUL */
};

struct new_module {
	enum module_kind kind;
	char *path;			/* or its name in brackets */
	char *build_id;			/* or NULL */
	char *root;			/* as in struct binary_place */
	int fd;				/* of its ELF file, or -1 */
	const struct file_owner *owner; /* as in struct binary_place */
};

enum address_kind {
	ADDRESS_EXACT,
	ADDRESS_SKIDDED, /* an interrupt landed here, after the instruction that took the time */
	ADDRESS_RETURN,
	ADDRESS_KIND_COUNT
};

struct new_location {
	uint32_t module;
	enum address_kind kind;
	uint64_t address; /* an ELF address, or the run-time one in the kernel and in JIT code */
	const struct jit_process *jit; /* whose generated code it is in, or NULL */
};

/* A new row of `threads`, or new names for one. */
struct thread_change {
	uint32_t row;
	uint32_t execution;
	uint32_t pid;
	uint32_t tid;
	char name[THREAD_NAME_BYTES];
	char process_name[THREAD_NAME_BYTES];
};

struct event_tally {
	uint64_t samples;
	uint64_t exact_samples; /* at the very instruction that caused the event */
	uint64_t lost_samples;
	uint64_t throttles;
	uint64_t stood_in; /* occurrences that were lost, and given to other samples */
};

/* Counts since the start of the recording. */
struct record_tally {
	uint64_t lost_samples;
	uint64_t lost_changes;
	uint64_t throttles;
	struct event_tally events[SAMPLED_EVENT_LIMIT];
};

struct message_list {
	struct message *items;
	size_t count;
	size_t capacity;
};

struct harvest {
	VECTOR(struct new_module) modules;
	VECTOR(struct new_location) locations;
	VECTOR(struct jit_news) jit_news;
	VECTOR(struct new_clue) clues;
	VECTOR(struct stack) stacks;
	VECTOR(struct thread_change) threads;
	/*
	 * Their times are still CLOCK_MONOTONIC, a metric is a record_origin's event, and `labels`
	 * is the account of a marked region.
	 */
	struct sample_list samples;
	struct record_tally tally;
	struct wait_harvest waits;
	struct region_harvest regions;
	struct memory_harvest memory;

	struct message_list reports; /* from the supervisor */
};

void harvest_write_threads(const struct harvest *harvest, struct profile *profile,
			   struct batch_encoder *encoder);

void harvest_deinit(struct harvest *harvest);
DEFINE_AUTO_DEINIT(harvest)
