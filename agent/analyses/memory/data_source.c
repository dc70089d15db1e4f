#include "agent/analyses/memory/data_source.h"

#include <sys/param.h>

#include "core/base/text.h"

/* Older headers lack these. */
enum {
	SNOOP_OF_PEER = 2,
	LEVEL_NUMBER_L2_BUFFER = 5,
};

/* Newer kernels give a level's number. */
static enum memory_level level_by_number(union perf_mem_data_src source)
{
	switch (source.mem_lvl_num) {
	case PERF_MEM_LVLNUM_L1:
		return LEVEL_L1;
	case PERF_MEM_LVLNUM_LFB:
		return LEVEL_FILL_BUFFER;
	case PERF_MEM_LVLNUM_L2:
	case LEVEL_NUMBER_L2_BUFFER:
		return LEVEL_L2;
	case PERF_MEM_LVLNUM_L3:
	case PERF_MEM_LVLNUM_L4:
		return source.mem_remote ? LEVEL_OTHER_CACHE : LEVEL_L3;
	case PERF_MEM_LVLNUM_ANY_CACHE:
		return LEVEL_OTHER_CACHE;
	case PERF_MEM_LVLNUM_RAM:
	case PERF_MEM_LVLNUM_PMEM:
		return source.mem_remote ? LEVEL_REMOTE_MEMORY : LEVEL_MEMORY;
	default:
		return LEVEL_UNKNOWN;
	}
}

static enum memory_level level_by_bits(unsigned bits)
{
	static const struct {
		unsigned bits;
		enum memory_level level;
	} levels[] = {
		{PERF_MEM_LVL_L1, LEVEL_L1},
		{PERF_MEM_LVL_LFB, LEVEL_FILL_BUFFER},
		{PERF_MEM_LVL_L2, LEVEL_L2},
		{PERF_MEM_LVL_L3, LEVEL_L3},
		{PERF_MEM_LVL_REM_CCE1 | PERF_MEM_LVL_REM_CCE2, LEVEL_OTHER_CACHE},
		{PERF_MEM_LVL_LOC_RAM, LEVEL_MEMORY},
		{PERF_MEM_LVL_REM_RAM1 | PERF_MEM_LVL_REM_RAM2, LEVEL_REMOTE_MEMORY},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(levels); i++) {
		if (bits & levels[i].bits)
			return levels[i].level;
	}
	return LEVEL_UNKNOWN;
}

static enum memory_level level_of(union perf_mem_data_src source)
{
	enum memory_level level = level_by_number(source) ?: level_by_bits(source.mem_lvl);

	/* The level is then one that it missed, and where it went on to is not told. */
	if ((source.mem_lvl & (PERF_MEM_LVL_MISS | PERF_MEM_LVL_HIT)) == PERF_MEM_LVL_MISS)
		return level == LEVEL_UNKNOWN ? level : LEVEL_BEYOND_L1;
	return level;
}

bool data_source_fill(const struct sample_record *sample, struct data_access *row)
{
	const union perf_mem_data_src source = {sample->data_source};
	bool is_hitm =
		(source.mem_snoop & PERF_MEM_SNOOP_HITM) || (source.mem_snoopx & SNOOP_OF_PEER);

	row->address = sample->data_address;
	row->flags = ACCESS_HARDWARE | (source.mem_op & PERF_MEM_OP_LOAD ? ACCESS_READS : 0) |
		     (source.mem_op & PERF_MEM_OP_STORE ? ACCESS_WRITES : 0) |
		     (source.mem_lock & PERF_MEM_LOCK_LOCKED ? ACCESS_ATOMIC | ACCESS_WRITES : 0) |
		     (is_hitm ? ACCESS_HITM : 0);
	row->level = is_hitm ? LEVEL_OTHER_CACHE : level_of(source);
	row->latency = (uint32_t)MIN(sample->latency, UINT32_MAX);
	return row->address && (row->flags & (ACCESS_READS | ACCESS_WRITES));
}
