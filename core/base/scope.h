/* Cleanup at the end of a scope, so that an early return leaks nothing. */
#pragma once

#include <stdlib.h>
#include <unistd.h>

#define ARRAY_LENGTH(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(format_index, first_index)                                                     \
	__attribute__((format(printf, format_index, first_index)))

/* `AUTO(name) struct name variable` releases the variable when it goes out of scope. */
#define AUTO(name) __attribute__((cleanup(name##_cleanup)))

/* Makes AUTO work for a pointer that is released by name_destroy(), which accepts NULL. */
#define DEFINE_AUTO_DESTROY(name)                                                                  \
	static inline void name##_cleanup(struct name **object)                                    \
	{                                                                                          \
		name##_destroy(*object);                                                           \
	}

/* Makes AUTO work for a value that is released by name_deinit(), which accepts all zeros. */
#define DEFINE_AUTO_DEINIT(name)                                                                   \
	static inline void name##_cleanup(struct name *object)                                     \
	{                                                                                          \
		name##_deinit(object);                                                             \
	}

/* Moves a pointer out of a variable, which is left NULL. */
#define TAKE(pointer)                                                                              \
	({                                                                                         \
		__typeof__(pointer) taken_ = (pointer);                                            \
		(pointer) = NULL;                                                                  \
		taken_;                                                                            \
	})

/* Moves a descriptor out of a variable, which is left -1. */
static inline int fd_take(int *fd)
{
	int taken = *fd;

	*fd = -1;
	return taken;
}

/* Closes *fd if it is open, and leaves it -1. */
static inline void fd_close(int *fd)
{
	if (*fd >= 0)
		close(fd_take(fd));
}

static inline void heap_cleanup(void *variable)
{
	free(*(void **)variable);
}

#define AUTO_FREE __attribute__((cleanup(heap_cleanup)))
#define AUTO_FD __attribute__((cleanup(fd_close)))
