#include "agent/node/checklist.h"

#include <string.h>

#include "core/base/memory.h"

static PRINTF_LIKE(6, 0) void add_check(json_t *checks, const char *name, const char *status,
					const char *remedy, const char *command, const char *format,
					va_list arguments)
{
	AUTO_FREE char *detail = text_vformat(format, arguments);
	json_t *check = json_object();

	json_set_text(check, "name", name);
	json_set_text(check, "status", status);
	json_set_text(check, "detail", detail);
	json_set_text(check, "remedy", remedy);
	json_set_text(check, "command", command);
	json_array_append_new(checks, check);
}

void check_ok(json_t *checks, const char *name, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_check(checks, name, "ok", NULL, NULL, format, arguments);
	va_end(arguments);
}

void check_limited(json_t *checks, const char *name, const char *remedy, const char *command,
		   const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_check(checks, name, "limited", remedy, command, format, arguments);
	va_end(arguments);
}

void check_unavailable(json_t *checks, const char *name, const char *remedy, const char *command,
		       const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	add_check(checks, name, "unavailable", remedy, command, format, arguments);
	va_end(arguments);
}

void check_refused(json_t *checks, const char *name, const struct error *error)
{
	const char *quote = error->remedy ? strchr(error->remedy, '`') : NULL;
	AUTO_FREE char *command = quote ? memory_copy(quote + 1, strcspn(quote + 1, "`")) : NULL;

	check_unavailable(checks, name, error->remedy, command, "%s", error->message);
}

const json_t *check_find(const json_t *checks, const char *name)
{
	for (size_t i = 0; i < json_array_size(checks); i++) {
		if (text_equals(json_get_text(json_array_get(checks, i), "name"), name))
			return json_array_get(checks, i);
	}
	return NULL;
}

bool check_is_ok(const json_t *checks, const char *name)
{
	return text_equals(json_get_text(check_find(checks, name), "status"), "ok");
}
