#include "cli/password_input.h"

#include <stdio.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/text.h"
#include "web/accounts.h"

struct error *password_read_stdin(char **out)
{
	AUTO(buffer) struct buffer line = {0};

	/* It reads a little past the limit, so that a password that is too long is told as such. */
	for (int next; line.size < (size_t)2 * PASSWORD_LIMIT_BYTES && (next = getchar()) != EOF;) {
		if (next == '\n')
			break;
		if (next == '\0')
			return error_create(ERROR_INVALID, "Save it as UTF-8 text.",
					    "The password on standard input holds a NUL byte");
		buffer_append_byte(&line, (char)next);
	}
	if (text_ends_with(buffer_text(&line), "\r"))
		buffer_set_size(&line, line.size - 1);
	if (text_starts_with(buffer_text(&line), BYTE_ORDER_MARK))
		buffer_drop_front(&line, strlen(BYTE_ORDER_MARK));
	*out = buffer_take(&line);
	return NULL;
}

struct error *password_prompt(char **out)
{
	if (!isatty(STDIN_FILENO))
		return error_create(ERROR_INVALID,
				    "Add --password-stdin to read it from standard input.",
				    "There is no terminal on which to ask for the password");

	AUTO_FREE char *password = text_copy(getpass("New password: "));

	if (!password || !text_equals(password, getpass("The same again: ")))
		return error_create(ERROR_FAILED, "Try again.", "The two passwords differ");
	*out = TAKE(password);
	return NULL;
}
