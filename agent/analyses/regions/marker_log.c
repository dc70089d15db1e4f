#include "agent/analyses/regions/marker_log.h"

#include <endian.h>
#include <string.h>

static uint64_t word_at(const uint64_t *log, uint32_t position)
{
	return __atomic_load_n(&log[position % PERFBOARD_LOG_WORDS], __ATOMIC_RELAXED);
}

static struct thread_stamp stamp_at(const uint64_t *log, uint32_t position)
{
	uint64_t faults = word_at(log, position + 2);
	uint64_t switches = word_at(log, position + 3);

	return (struct thread_stamp){
		.time_ns = (int64_t)word_at(log, position),
		/* So that no difference overflows. */
		.cpu_ns = (int64_t)(word_at(log, position + 1) & INT64_MAX / 4),
		.counts = {(uint32_t)faults, faults >> 32, (uint32_t)switches, switches >> 32},
	};
}

bool marker_log_read(const uint64_t log[PERFBOARD_LOG_WORDS], uint32_t *position, uint32_t head,
		     struct marker *out)
{
	uint64_t first = word_at(log, *position);
	uint64_t name_words = ((first >> 8) + 7) / 8;
	uint32_t unread = head - *position;

	out->kind = (uint8_t)first & ~PERFBOARD_PAUSES;
	if (out->kind < PERFBOARD_BEGIN || out->kind > PERFBOARD_RESUME ||
	    first >> 8 > PERFBOARD_NAME_BYTES || unread > PERFBOARD_LOG_WORDS ||
	    unread < PERFBOARD_RECORD_WORDS + name_words)
		return false;
	out->pauses = first & PERFBOARD_PAUSES;
	out->name_size = first >> 8;
	out->stamp = stamp_at(log, *position + 1);
	*position += PERFBOARD_RECORD_WORDS;
	for (size_t i = 0; i < name_words; i++) {
		uint64_t letters = htole64(word_at(log, (*position)++));

		memcpy(out->name + i * sizeof(letters), &letters, sizeof(letters));
	}
	return true;
}
