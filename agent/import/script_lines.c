#include "agent/import/script_lines.h"

#include "agent/import/text_lines.h"
#include "core/base/clock.h"
#include "core/base/map.h"

#define DIGITS "0123456789"

enum {
	ADDRESS_DIGIT_LIMIT = 16,
	SECOND_DIGIT_LIMIT = 10,
};

static size_t word_size(const char *word)
{
	return strcspn(word, " \t");
}

static char *next_word(const char *word)
{
	return skip_blanks(word + word_size(word));
}

static bool is_made_of(const char *word, const char *characters)
{
	return *word && strspn(word, characters) == word_size(word);
}

static bool is_time(const char *word)
{
	size_t whole = strspn(word, DIGITS);

	if (!whole || whole > SECOND_DIGIT_LIMIT || word[whole] != '.')
		return false;

	size_t size = whole + 1 + strspn(word + whole + 1, DIGITS);

	return word[size] == ':' && word_size(word) == size + 1;
}

static bool is_event(const char *word)
{
	return word_size(word) > 1 && word[word_size(word) - 1] == ':';
}

/* Or the line's end. */
static char *find_word(const char *line, bool (*fits)(const char *word))
{
	char *word = skip_blanks(line);

	while (*word && !fits(word))
		word = next_word(word);
	return word;
}

bool script_line_has_time(const char *line)
{
	return *line != '\t' && *find_word(line, is_time);
}

static int64_t parse_time(const char *word)
{
	char *digit = NULL;
	uint64_t time_ns = strtoull(word, &digit, 10) * NS_PER_S;

	for (uint64_t unit = NS_PER_S / 10; *++digit != ':'; unit /= 10)
		time_ns += unit * (uint64_t)(*digit - '0');
	return (int64_t)(time_ns & INT64_MAX);
}

/* Takes the last word off `text`, if it has only these characters and is not the only one. */
static const char *take_last_word(char *text, const char *characters)
{
	char *word = text + strlen(text);

	while (word > text && word[-1] != ' ' && word[-1] != '\t')
		word--;
	if (word == text || !is_made_of(word, characters))
		return NULL;
	cut_with_blanks(text, word);
	return word;
}

/* "comm pid/tid [cpu]". A lone number is the thread's. */
static void parse_thread(char *text, struct script_header *out)
{
	const char *cpu = text_ends_with(text, "]") ? take_last_word(text, "[]-" DIGITS) : NULL;
	const char *ids = take_last_word(text, "/-" DIGITS);

	out->command = text;
	if (cpu)
		out->cpu = (uint32_t)strtoul(cpu + 1, NULL, 10);
	if (!ids)
		return;
	out->pid = (uint32_t)strtoul(ids, NULL, 10);
	out->tid = strchr(ids, '/') ? (uint32_t)strtoul(strchr(ids, '/') + 1, NULL, 10) : out->pid;
}

void script_header_parse(char *line, struct script_header *out)
{
	char *start = skip_blanks(line);
	char *time = find_word(start, is_time);
	char *lead_end = *time ? time : find_word(start, is_event);
	char *word = *time ? next_word(time) : lead_end;

	*out = (struct script_header){.cpu = NO_INDEX, .time_ns = -1, .period = -1};
	if (*time)
		out->time_ns = parse_time(time);
	if (is_made_of(word, DIGITS) && (!*next_word(word) || is_event(next_word(word)))) {
		out->period = strtoll(word, NULL, 10);
		word = next_word(word);
	}
	out->rest = is_event(word) ? next_word(word) : word;
	if (is_event(word)) {
		out->event = word;
		word[word_size(word) - 1] = '\0';
	}
	out->command = "";
	if (lead_end == start)
		return;
	cut_with_blanks(start, lead_end);
	parse_thread(start, out);
}

/* Takes "(module)" off the end. Both a symbol and a path may have brackets of their own. */
static const char *take_module(char *text)
{
	size_t size = strlen(text);
	int depth = 0;

	if (!size || text[size - 1] != ')')
		return "";
	for (size_t i = size; i-- > 0;) {
		depth += (text[i] == ')') - (text[i] == '(');
		if (depth)
			continue;
		if (i && text[i - 1] != ' ')
			return "";
		text[size - 1] = '\0';
		cut_with_blanks(text, text + i);
		return text + i + 1;
	}
	return "";
}

bool script_frame_parse(char *line, struct script_frame *out)
{
	char *word = skip_blanks(line);
	char *symbol = next_word(word);

	if (!is_made_of(word, DIGITS "abcdef") || word_size(word) > ADDRESS_DIGIT_LIMIT)
		return false;
	*out = (struct script_frame){strtoull(word, NULL, 16), symbol, take_module(symbol)};
	out->is_inlined = text_equals(out->module, "inlined");

	char *offset = strrchr(symbol, '+');

	if (offset && text_starts_with(offset, "+0x"))
		*offset = '\0';
	if (!*symbol || text_equals(symbol, "[unknown]"))
		out->symbol = NULL;
	return true;
}

bool script_source_parse(char *line, const char **file, uint32_t *number)
{
	char *text = skip_blanks(line);
	char *colon = strrchr(text, ':');

	*file = NULL;
	/* What has no line is "module[address]". */
	if (!colon || !is_made_of(colon + 1, DIGITS))
		return text != line &&
		       (text_ends_with(text, "]") || text_ends_with(text, "(inlined)"));
	*colon = '\0';
	*number = (uint32_t)strtoul(colon + 1, NULL, 10);
	*file = *number ? text : NULL;
	return true;
}
