/* A function that can fail returns an error, or NULL for success. The caller owns the error. */
#pragma once

#include "core/base/scope.h"

/* `ulimit -n` cannot pass the hard limit, which is the one that counts. */
#define RAISE_OPEN_FILES_COMMAND "sudo prlimit --pid $$ --nofile=1048576"
#define RAISE_OPEN_FILES_REMEDY                                                                    \
	"Raise the limit with `" RAISE_OPEN_FILES_COMMAND "`, in the shell that starts Perfboard."

enum error_kind {
	ERROR_FAILED,	       /* the system or a library refused */
	ERROR_INVALID,	       /* bad input from the user */
	ERROR_NOT_FOUND,       /* the thing that was named does not exist */
	ERROR_UNAUTHENTICATED, /* who is asking is not known */
	ERROR_FORBIDDEN,       /* the caller may not do this */
	ERROR_CONFLICT,	       /* not possible in the present state */
	ERROR_TOO_LARGE,       /* past a stated limit */
	ERROR_BUSY,	       /* possible later */
	ERROR_UNSUPPORTED,     /* this version or machine cannot */
	ERROR_CORRUPT,	       /* a damaged file or message */
	ERROR_KIND_COUNT
};

struct error {
	enum error_kind kind;
	char *message; /* the cause, as a sentence without its full stop */
	char *remedy;  /* what to do, as whole sentences; may be NULL */
	char *field;   /* the API field at fault; may be NULL */
};

struct error *error_create(enum error_kind kind, const char *remedy, const char *format, ...)
	PRINTF_LIKE(3, 4) __attribute__((returns_nonnull));

/*
 * Like error_create, with the kind taken from `code` and its description after the message. EMFILE
 * has one remedy, wherever it strikes.
 */
struct error *error_from_errno(int code, const char *remedy, const char *format, ...)
	PRINTF_LIKE(3, 4) __attribute__((returns_nonnull));

/* These amend an error and return it. NULL passes through, so they can wrap a call. */
struct error *error_with_field(struct error *error, const char *field);
struct error *error_with_remedy(struct error *error, const char *format, ...) PRINTF_LIKE(2, 3);

/* Its message and its remedy as one paragraph, which the caller frees. */
char *error_to_sentences(const struct error *error);

void error_destroy(struct error *error);
DEFINE_AUTO_DESTROY(error)

/* Returns from the calling function if `call` fails. */
#define TRY(call)                                                                                  \
	do {                                                                                       \
		struct error *tried_ = (call);                                                     \
		if (tried_)                                                                        \
			return tried_;                                                             \
	} while (0)

#ifdef __clang_analyzer__
/* Before release 15 it ignores returns_nonnull, and so follows each failure on as a success. */
static inline struct error *error_known(struct error *error)
{
	if (!error)
		__builtin_unreachable();
	return error;
}
#define error_create(...) error_known(error_create(__VA_ARGS__))
#define error_from_errno(...) error_known(error_from_errno(__VA_ARGS__))
#endif
