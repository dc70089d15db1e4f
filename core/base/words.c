#include "core/base/words.h"

#include <ctype.h>
#include <string.h>

#include "core/base/buffer.h"

static bool is_blank(char byte)
{
	return byte == ' ' || byte == '\t' || byte == '\n' || byte == '\r';
}

/* The size of a backslash and line break at `next`, which join two lines; else zero. */
static size_t continuation_size(const char *next)
{
	if (text_starts_with(next, "\\\r\n"))
		return 3;
	return text_starts_with(next, "\\\n") ? 2 : 0;
}

static struct error *read_quoted(const char **line, struct buffer *word)
{
	const char *next = *line;
	char quote = *next++;

	while (*next != quote) {
		if (!*next)
			return error_create(
				ERROR_INVALID, "Close the quote, or put a backslash before it.",
				"A %s quote is never closed", quote == '"' ? "double" : "single");
		if (quote == '"' && continuation_size(next)) {
			next += continuation_size(next);
			continue;
		}
		if (quote == '"' && next[0] == '\\' && next[1] && strchr("\"\\$`", next[1]))
			next++;
		buffer_append_byte(word, *next++);
	}
	*line = next + 1;
	return NULL;
}

static struct error *read_word(const char **line, const char *home, struct buffer *word)
{
	const char *next = *line;

	if (home && next[0] == '~' && (next[1] == '/' || !next[1] || is_blank(next[1]))) {
		buffer_append_text(word, home);
		next++;
	}
	while (*next && !is_blank(*next)) {
		if (*next == '\'' || *next == '"') {
			TRY(read_quoted(&next, word));
		} else if (continuation_size(next)) {
			next += continuation_size(next);
		} else {
			next += next[0] == '\\' && next[1];
			buffer_append_byte(word, *next++);
		}
	}
	*line = next;
	return NULL;
}

struct error *words_split(const char *line, const char *home, struct text_list *words)
{
	while (*line) {
		size_t gap = is_blank(*line) ? 1 : continuation_size(line);
		AUTO(buffer) struct buffer word = {0};

		if (gap) {
			line += gap;
			continue;
		}
		TRY(read_word(&line, home, &word));
		text_list_adopt(words, buffer_take(&word));
	}
	return NULL;
}

static bool needs_quotes(const char *word)
{
	for (const unsigned char *next = (const unsigned char *)word; *next; next++) {
		if (*next < 0x80 && !isalnum(*next) && !strchr("_-+=/.,:@%", *next))
			return true;
	}
	return !word[0];
}

char *words_quote(const char *word)
{
	struct buffer out = {0};

	if (!needs_quotes(word))
		return text_copy(word);
	buffer_append_byte(&out, '\'');
	for (; *word; word++) {
		if (*word == '\'')
			buffer_append_text(&out, "'\\''");
		else
			buffer_append_byte(&out, *word);
	}
	buffer_append_byte(&out, '\'');
	return buffer_take(&out);
}

char *words_join(const struct text_list *words)
{
	struct buffer out = {0};

	for (size_t i = 0; i < words->count; i++) {
		AUTO_FREE char *quoted = words_quote(words->items[i]);

		buffer_format(&out, "%s%s", i ? " " : "", quoted);
	}
	return buffer_take(&out);
}
