/* A growable array of any type. All zeros is an empty vector. Growth moves the items. */
#pragma once

#include <stddef.h>

#include "core/base/scope.h"

#define VECTOR(type)                                                                               \
	struct {                                                                                   \
		type *items;                                                                       \
		size_t count;                                                                      \
		size_t capacity;                                                                   \
	}

/* The layout of every vector, for code that handles items of any type. */
struct __attribute__((may_alias)) any_vector {
	void *items;
	size_t count;
	size_t capacity;
};

void any_vector_reserve(struct any_vector *vector, size_t capacity, size_t item_size);

/* Sets the count. Added items are zeroed. */
void any_vector_resize(struct any_vector *vector, size_t count, size_t item_size);

/* Frees a vector's array, but nothing that its items point to. */
void vector_deinit(void *vector);
#define AUTO_VECTOR __attribute__((cleanup(vector_deinit)))

#define VECTOR_RESERVE(vector, wanted)                                                             \
	any_vector_reserve((struct any_vector *)(vector), wanted, sizeof(*(vector)->items))

#define VECTOR_RESIZE(vector, wanted)                                                              \
	any_vector_resize((struct any_vector *)(vector), wanted, sizeof(*(vector)->items))

/* Appends an item and yields its index. The item is evaluated before the vector grows. */
#define VECTOR_PUSH(vector, ...)                                                                   \
	({                                                                                         \
		__typeof__(*(vector)->items) pushed_ = (__VA_ARGS__);                              \
		if (!(vector)->items || (vector)->count == (vector)->capacity)                     \
			VECTOR_RESERVE(vector, (vector)->count + 1);                               \
		(vector)->items[(vector)->count] = pushed_;                                        \
		(vector)->count++;                                                                 \
	})

void any_vector_drop_front(struct any_vector *vector, size_t count, size_t item_size);

/* Removes the first so many items, of which there are at least that many. */
#define VECTOR_DROP_FRONT(vector, dropped)                                                         \
	any_vector_drop_front((struct any_vector *)(vector), dropped, sizeof(*(vector)->items))

#define VECTOR_LAST(vector) ((vector)->items[(vector)->count - 1])

/* Loops with `item` pointing at each item. The vector must not grow meanwhile. */
/* NOLINTBEGIN(bugprone-macro-parentheses): `item` is a name that the loop declares. */
#define VECTOR_EACH(item, vector)                                                                  \
	for (__typeof__(*(vector)->items) *item = (vector)->items;                                 \
	     item && item < (vector)->items + (vector)->count; item++)
/* NOLINTEND(bugprone-macro-parentheses) */

#define VECTOR_SORT(vector, compare)                                                               \
	do {                                                                                       \
		if ((vector)->count > 1)                                                           \
			qsort((vector)->items, (vector)->count, sizeof(*(vector)->items),          \
			      compare);                                                            \
	} while (0)

void any_vector_sort_by(struct any_vector *vector, size_t item_size, size_t key_offset);

/* Sorts by a uint64_t member in linear time. Items with equal keys keep their order. */
#define VECTOR_SORT_BY(vector, member)                                                             \
	any_vector_sort_by((struct any_vector *)(vector), sizeof(*(vector)->items),                \
			   offsetof(typeof(*(vector)->items), member))

typedef int item_order(const void *left, const void *right, void *context);

void any_vector_keep_first(struct any_vector *vector, size_t item_size, size_t limit,
			   item_order *compare, void *context);

/* Sorts, and keeps at most `limit` items unless that is zero. A low limit makes it much faster. */
#define VECTOR_KEEP_FIRST(vector, limit, compare, context)                                         \
	any_vector_keep_first((struct any_vector *)(vector), sizeof(*(vector)->items), limit,      \
			      compare, context)

/* In a vector sorted by `member`, yields how many items have `member` <= `key`. */
#define VECTOR_UPPER_BOUND(vector, member, key)                                                    \
	({                                                                                         \
		size_t low_ = 0;                                                                   \
		size_t high_ = (vector)->count;                                                    \
		while (low_ < high_) {                                                             \
			size_t middle_ = low_ + (high_ - low_) / 2;                                \
			if ((vector)->items[middle_].member <= (key))                              \
				low_ = middle_ + 1;                                                \
			else                                                                       \
				high_ = middle_;                                                   \
		}                                                                                  \
		low_;                                                                              \
	})

/* The result of a comparison function, for any two numbers. */
#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))
