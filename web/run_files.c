#include "web/run_files.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "core/query/selection.h"

enum {
	FILE_STEM_LIMIT_BYTES = 100
};

struct error *enter_file_gate(struct server *server)
{
	if (gate_enter(&server->file_gate))
		return NULL;
	return error_create(ERROR_BUSY, "Try again in a moment.",
			    "Too many files are waiting to be read or written");
}

struct error *refuse_multipart(const struct request *request)
{
	const char *content_type = request_header(request, "Content-Type");

	if (!content_type || !text_starts_with(content_type, "multipart/"))
		return NULL;
	return error_create(ERROR_INVALID,
			    "Send the file as the whole body: `curl --data-binary @FILE`.",
			    "An upload is not a multipart form");
}

struct error *read_source_switch(const struct request *request, bool *out)
{
	*out = true;
	return selection_read_switch(request_parameter(request, "source"), "source", out);
}

char *download_name(const char *title, int64_t run_id, const char *suffix)
{
	AUTO_FREE char *valid = text_to_utf8(title, strlen(title));
	AUTO_FREE char *name = text_as_seen(valid);
	AUTO(buffer) struct buffer stem = {0};

	text_cut(name, FILE_STEM_LIMIT_BYTES);
	for (const char *next = name; *next; next++) {
		unsigned char byte = (unsigned char)*next;

		if (!isascii(byte) || isalnum(byte) || (stem.size && strchr("._", byte)))
			buffer_append_byte(&stem, *next);
		else if (stem.size && stem.bytes[stem.size - 1] != '-')
			buffer_append_byte(&stem, '-');
	}
	if (!text_ends_with(buffer_text(&stem), "-"))
		buffer_append_text(&stem, stem.size ? "-" : "run-");
	return text_format("%s%" PRId64 "%s", stem.bytes, run_id, suffix);
}
