/* The tables of a memory analysis. See docs/memory.md. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum access_flag {
	ACCESS_READS = 1,
	ACCESS_WRITES = 2,
	ACCESS_ATOMIC = 4,
	ACCESS_LEARNED = 8,   /* the address is the one that the instruction had in a burst */
	ACCESS_HARDWARE = 16, /* the PMU gave it, with its level and its latency */
	ACCESS_HITM = 32,     /* another core had the line, and had changed it */
};

/* Where a load found its data. Of a store, the hardware tells at most whether L1 had the line. */
enum memory_level {
	LEVEL_UNKNOWN,
	LEVEL_L1,
	LEVEL_FILL_BUFFER,
	LEVEL_BEYOND_L1,
	LEVEL_L2,
	LEVEL_L3,
	LEVEL_OTHER_CACHE,
	LEVEL_MEMORY,
	LEVEL_REMOTE_MEMORY,
	LEVEL_COUNT
};

/* A use of memory that a sample showed. */
struct data_access {
	int64_t weight; /* the sample's CPU time if this instruction took it, in ns; else 0 */
	int64_t time_ns;
	uint64_t address;
	uint32_t thread;
	uint32_t location; /* of the instruction itself */
	uint32_t stack;	   /* the sample's, whose own location is near that one */
	uint32_t labels;   /* or NO_INDEX */
	uint32_t cpu;	   /* or NO_INDEX */
	uint32_t size;	   /* 0 if it is not known */
	uint32_t flags;	   /* enum access_flag */
	uint32_t streak;   /* the same while its thread stays on a CPU; 0 if that is not known */
	uint32_t object;   /* string: a variable, "heap", or a thread's stack */
	uint32_t field;	   /* string: the whole name, as `stats.hits`; only once an address has
			      recurred */
	uint32_t level;	   /* enum memory_level */
	uint32_t latency;  /* in cycles; 0 if it is not known */
};

enum pattern_kind {
	PATTERN_SEQUENTIAL,
	PATTERN_STRIDED,
	PATTERN_IRREGULAR,
	PATTERN_KIND_COUNT
};

/* How an instruction, with its unrolled copies, moved through memory during one burst. */
struct access_pattern {
	uint32_t location;
	uint32_t stack;	      /* of a sample in its block */
	uint64_t block_start; /* the straight code around it, in the module's addresses */
	uint64_t block_end;
	uint32_t kind;	 /* enum pattern_kind */
	uint32_t flags;	 /* enum access_flag */
	uint32_t size;	 /* of one access */
	uint32_t copies; /* 1 unless it is unrolled */
	uint32_t accesses;
	uint32_t object;       /* string */
	int64_t stride_bytes;  /* from one copy to the next; 0 if it is irregular */
	double used_bytes;     /* of each line that it fetched, by all of its block */
	double new_line_share; /* of its first accesses, those that touched a line for the first
				  time */
	double miss_share; /* in a model of the L1 cache; -1 if the burst was too short for that */
};

/* Whether it uses little of each line, and does not soon come back for the rest. */
static inline bool access_pattern_is_suspect(const struct access_pattern *pattern,
					     uint32_t line_bytes)
{
	return pattern->kind == PATTERN_STRIDED && pattern->new_line_share >= 0.9 &&
	       2 * pattern->used_bytes <= line_bytes;
}
