#include "agent/remote/journal.h"

#include <stdio.h>

#include "core/base/text.h"

void journal_say(const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	AUTO_FREE char *line = text_vformat(format, arguments);
	va_end(arguments);

	AUTO_FREE char *printable = text_printable(line);

	fprintf(stderr, "%s\n", printable);
}

void journal_say_error(const struct error *error, const char *lead_format, ...)
{
	va_list arguments;

	va_start(arguments, lead_format);
	AUTO_FREE char *lead = text_vformat(lead_format, arguments);
	va_end(arguments);
	journal_say("%s: %s.%s%s", lead, error->message, error->remedy ? " " : "",
		    error->remedy ? error->remedy : "");
}
