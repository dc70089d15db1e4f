#include "core/base/vector.h"

#include <stdint.h>
#include <string.h>

#include "core/base/memory.h"

enum {
	FIRST_CAPACITY = 8,
	DIGIT_BITS = 8,
	DIGIT_VALUES = 1 << DIGIT_BITS,
};

void any_vector_reserve(struct any_vector *vector, size_t capacity, size_t item_size)
{
	if (capacity <= vector->capacity)
		return;

	size_t doubled = vector->capacity ? vector->capacity * 2 : FIRST_CAPACITY;

	vector->capacity = capacity > doubled ? capacity : doubled;
	vector->items = memory_resize(vector->items, vector->capacity, item_size);
}

void any_vector_resize(struct any_vector *vector, size_t count, size_t item_size)
{
	any_vector_reserve(vector, count, item_size);
	if (count > vector->count)
		memset((char *)vector->items + vector->count * item_size, 0,
		       (count - vector->count) * item_size);
	vector->count = count;
}

/* An item's key, and where the item was. */
struct sort_entry {
	uint64_t key;
	size_t index;
};

static void sort_by_digit(const struct sort_entry *from, struct sort_entry *to, size_t count,
			  unsigned shift)
{
	size_t starts[DIGIT_VALUES + 1] = {0};

	for (size_t i = 0; i < count; i++)
		starts[(from[i].key >> shift) % DIGIT_VALUES + 1]++;
	for (size_t digit = 1; digit < DIGIT_VALUES; digit++)
		starts[digit] += starts[digit - 1];
	for (size_t i = 0; i < count; i++)
		to[starts[(from[i].key >> shift) % DIGIT_VALUES]++] = from[i];
}

void any_vector_sort_by(struct any_vector *vector, size_t item_size, size_t key_offset)
{
	size_t count = vector->count;
	AUTO_FREE struct sort_entry *entries = NEW_ARRAY(struct sort_entry, count);
	AUTO_FREE struct sort_entry *spare = NEW_ARRAY(struct sort_entry, count);
	AUTO_FREE char *items = vector->items;
	uint64_t differing_bits = 0;

	for (size_t i = 0; i < count; i++) {
		entries[i].index = i;
		memcpy(&entries[i].key, items + i * item_size + key_offset, sizeof(uint64_t));
		differing_bits |= entries[i].key ^ entries[0].key;
	}
	for (unsigned shift = 0; shift < 64; shift += DIGIT_BITS) {
		if ((differing_bits >> shift) % DIGIT_VALUES == 0)
			continue;
		sort_by_digit(entries, spare, count, shift);

		struct sort_entry *sorted = spare;

		spare = entries;
		entries = sorted;
	}
	*vector = (struct any_vector){.count = count};
	any_vector_reserve(vector, count, item_size);
	for (size_t i = 0; i < count; i++)
		memcpy((char *)vector->items + i * item_size, items + entries[i].index * item_size,
		       item_size);
}

void any_vector_keep_first(struct any_vector *vector, size_t item_size, size_t limit,
			   item_order *compare, void *context)
{
	char *items = vector->items;
	const char *last_kept = NULL; /* as of the latest sorting; what follows it has no chance */
	size_t kept = 0;

	if (limit == 0 || limit > vector->count)
		limit = vector->count;
	for (size_t i = 0; i < vector->count; i++) {
		if (last_kept && compare(items + i * item_size, last_kept, context) >= 0)
			continue;
		memmove(items + kept++ * item_size, items + i * item_size, item_size);
		if (kept == 2 * limit) {
			qsort_r(items, kept, item_size, compare, context);
			kept = limit;
			last_kept = items + (limit - 1) * item_size;
		}
	}
	if (kept > 1)
		qsort_r(items, kept, item_size, compare, context);
	vector->count = limit;
}

void any_vector_drop_front(struct any_vector *vector, size_t count, size_t item_size)
{
	vector->count -= count;
	if (count)
		memmove(vector->items, (char *)vector->items + count * item_size,
			vector->count * item_size);
}

void vector_deinit(void *vector)
{
	struct any_vector *any = vector;

	free(any->items);
	*any = (struct any_vector){0};
}
