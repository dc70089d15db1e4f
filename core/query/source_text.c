#include "core/query/source_text.h"

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"

/* Whether no byte above ASCII is part of a UTF-8 character: each one then grows to U+FFFD. */
static bool lacks_utf8(const char *bytes, size_t size)
{
	AUTO_FREE char *valid = text_to_utf8(bytes, size);
	size_t replaced_size = size;

	for (size_t i = 0; i < size; i++) {
		if (bytes[i] == 0 || (unsigned char)bytes[i] >= 0x80)
			replaced_size += strlen("\ufffd") - 1;
	}
	return strlen(valid) == replaced_size;
}

char *source_text_decode(const struct blob *file)
{
	size_t start = text_starts_with(file->bytes, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
	bool is_latin1 = lacks_utf8(file->bytes, file->size);
	AUTO(buffer) struct buffer text = {0};

	for (size_t i = start; i < file->size; i++) {
		unsigned char byte = (unsigned char)file->bytes[i];

		/* gcc and clang end a line at CRLF, and also at a lone CR. */
		if (byte == '\r' && file->bytes[i + 1] == '\n')
			continue;
		if (is_latin1 && byte >= 0x80) {
			buffer_append_byte(&text, (char)(0xc0 | byte >> 6));
			byte &= 0xbf;
		}
		buffer_append_byte(&text, (char)(byte == '\r' ? '\n' : byte));
	}
	return text_to_utf8(text.bytes, text.size);
}
