#include "core/base/vector.h"

#include <string.h>

#include "core/base/memory.h"

enum {
	FIRST_CAPACITY = 8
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

void vector_deinit(void *vector)
{
	struct any_vector *any = vector;

	free(any->items);
	*any = (struct any_vector){0};
}
