/* Reading a zone's file, and converting times with it. */
#include "core/calendar/time_zone.h"

#include <endian.h>

#include "core/base/cursor.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/calendar/zone_rule.h"

enum {
	TYPE_BYTES = 6,
	UNUSED_HEADER_BYTES = 15
};

struct transition {
	int64_t instant;
	int64_t offset_s; /* from then on */
};

struct time_zone {
	char *name;
	int64_t first_offset_s;
	VECTOR(struct transition) transitions;
	bool has_rule;
	struct zone_rule rule;
};

/* The parts of a file's data block that matter here. */
struct block {
	struct cursor instants;
	struct cursor type_indexes;
	struct cursor types;
	bool counts_leap_seconds;
};

static struct cursor take_part(struct cursor *file, uint64_t size)
{
	const void *bytes = cursor_bytes(file, size);

	return cursor_over(bytes, bytes ? size : 0);
}

static struct block read_block(struct cursor *file, uint64_t instant_bytes)
{
	struct cursor magic = take_part(file, strlen("TZif"));
	struct block block;

	file->failed |= !cursor_equals(&magic, "TZif");
	cursor_bytes(file, 1 + UNUSED_HEADER_BYTES);

	uint64_t universal_flag_count = be32toh(cursor_u32(file));
	uint64_t standard_flag_count = be32toh(cursor_u32(file));
	uint64_t leap_count = be32toh(cursor_u32(file));
	uint64_t transition_count = be32toh(cursor_u32(file));
	uint64_t type_count = be32toh(cursor_u32(file));
	uint64_t abbreviation_bytes = be32toh(cursor_u32(file));

	block.instants = take_part(file, transition_count * instant_bytes);
	block.type_indexes = take_part(file, transition_count);
	block.types = take_part(file, type_count * TYPE_BYTES);
	block.counts_leap_seconds = leap_count > 0;
	cursor_bytes(file, abbreviation_bytes + leap_count * (instant_bytes + 4) +
				   standard_flag_count + universal_flag_count);
	return block;
}

static bool read_type_offset(struct cursor types, uint64_t index, int64_t *offset_s)
{
	cursor_bytes(&types, index * TYPE_BYTES);
	*offset_s = (int32_t)be32toh(cursor_u32(&types));
	return !types.failed && llabs(*offset_s) <= SECONDS_PER_DAY;
}

static bool read_footer(struct cursor *file, struct time_zone *zone)
{
	AUTO_FREE char *footer = text_to_utf8(file->next, file->left);
	AUTO_FREE char *text = text_trim(footer);

	zone->has_rule = text[0];
	return text_ends_with(footer, "\n") && file->left >= 2 &&
	       (!zone->has_rule || zone_rule_parse(text, &zone->rule));
}

static bool read_zone(struct cursor *file, struct time_zone *zone)
{
	/* The first block has 32-bit times, for old readers. */
	read_block(file, sizeof(int32_t));

	struct block block = read_block(file, sizeof(int64_t));

	if (file->failed || block.counts_leap_seconds ||
	    !read_type_offset(block.types, 0, &zone->first_offset_s))
		return false;
	while (block.type_indexes.left) {
		struct transition next = {.instant = (int64_t)be64toh(cursor_u64(&block.instants))};

		if (!read_type_offset(block.types, cursor_u8(&block.type_indexes), &next.offset_s))
			return false;
		VECTOR_PUSH(&zone->transitions, next);
	}
	return read_footer(file, zone);
}

struct error *time_zone_parse(const char *name, const struct buffer *bytes, struct time_zone **out)
{
	AUTO(time_zone) struct time_zone *zone = NEW(struct time_zone);

	zone->name = text_copy(name);
	if (bytes) {
		struct cursor file = cursor_over(bytes->bytes, bytes->size);

		if (!read_zone(&file, zone))
			return error_create(ERROR_INVALID, "Choose another, such as Europe/Berlin.",
					    "The time zone \"%s\" cannot be read", name);
	}
	*out = TAKE(zone);
	return NULL;
}

void time_zone_destroy(struct time_zone *zone)
{
	if (!zone)
		return;
	free(zone->name);
	vector_deinit(&zone->transitions);
	free(zone);
}

const char *time_zone_name(const struct time_zone *zone)
{
	return zone->name;
}

int64_t time_zone_offset_s(const struct time_zone *zone, int64_t instant)
{
	size_t passed = VECTOR_UPPER_BOUND(&zone->transitions, instant, instant);

	if (passed == zone->transitions.count && zone->has_rule)
		return zone_rule_offset_s(&zone->rule, instant);
	return passed ? zone->transitions.items[passed - 1].offset_s : zone->first_offset_s;
}

int64_t time_zone_instant(const struct time_zone *zone, int64_t wall_time)
{
	/* The instant is within a day of the wall time, and no zone changes twice in two days. */
	int64_t before_s = time_zone_offset_s(zone, wall_time - SECONDS_PER_DAY);
	int64_t after_s = time_zone_offset_s(zone, wall_time + SECONDS_PER_DAY);
	bool is_shown_before = time_zone_offset_s(zone, wall_time - before_s) == before_s;
	bool is_shown_after = time_zone_offset_s(zone, wall_time - after_s) == after_s;

	return wall_time - (is_shown_after && !is_shown_before ? after_s : before_s);
}
