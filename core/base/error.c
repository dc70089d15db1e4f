#include "core/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"

/* The analyser has macros of these names. */
#undef error_create
#undef error_from_errno

static struct error *error_adopt(enum error_kind kind, const char *remedy, char *message)
{
	struct error *error = NEW(struct error);

	error->kind = kind;
	error->message = message;
	error->remedy = text_copy(remedy);
	return error;
}

struct error *error_create(enum error_kind kind, const char *remedy, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	char *message = text_vformat(format, arguments);
	va_end(arguments);
	return error_adopt(kind, remedy, message);
}

static enum error_kind kind_of_errno(int code)
{
	switch (code) {
	case ENOENT:
		return ERROR_NOT_FOUND;
	case EACCES:
	case EPERM:
		return ERROR_FORBIDDEN;
	default:
		return ERROR_FAILED;
	}
}

struct error *error_from_errno(int code, const char *remedy, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *action = text_vformat(format, arguments);
	va_end(arguments);
	return error_adopt(kind_of_errno(code), code == EMFILE ? RAISE_OPEN_FILES_REMEDY : remedy,
			   text_format("%s: %s", action, strerror(code)));
}

struct error *error_with_field(struct error *error, const char *field)
{
	if (error)
		text_replace(&error->field, text_copy(field));
	return error;
}

struct error *error_with_remedy(struct error *error, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return NULL;
	va_start(arguments, format);
	text_replace(&error->remedy, text_vformat(format, arguments));
	va_end(arguments);
	return error;
}

char *error_to_sentences(const struct error *error)
{
	return error->remedy ? text_format("%s. %s", error->message, error->remedy)
			     : text_format("%s.", error->message);
}

void error_destroy(struct error *error)
{
	if (!error)
		return;
	free(error->message);
	free(error->remedy);
	free(error->field);
	free(error);
}
