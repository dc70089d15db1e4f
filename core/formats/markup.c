#include "core/formats/markup.h"

#include <string.h>

#include "core/base/text.h"

void markup_write_text(const char *text, FILE *stream)
{
	AUTO_FREE char *printable = text_printable(text ?: "");

	for (const char *next = printable; *next; next++) {
		/* XML has no way to hold these two. */
		if (text_starts_with(next, "\xef\xbf\xbe") ||
		    text_starts_with(next, "\xef\xbf\xbf")) {
			fputs("\ufffd", stream);
			next += 2;
		} else if (strchr("<>&\"'", *next)) {
			fprintf(stream, "&#%d;", *next);
		} else {
			fputc(*next, stream);
		}
	}
}
