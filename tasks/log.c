#include "tasks/log.h"

#include <stdio.h>

#include "core/base/text.h"

void log_error(const struct error *error)
{
	if (!error)
		return;

	AUTO_FREE char *line = text_format("%s.%s%s", error->message, error->remedy ? " " : "",
					   error->remedy ? error->remedy : "");
	AUTO_FREE char *printable = text_printable(line);

	fprintf(stderr, "perfboard: %s\n", printable);
}

void log_and_destroy(struct error *error)
{
	log_error(error);
	error_destroy(error);
}
