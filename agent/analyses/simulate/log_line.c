#include "agent/analyses/simulate/log_line.h"

#include <ctype.h>
#include <string.h>

#include "core/base/text.h"

static const struct {
	const char *start;
	enum log_news news;
} starts[] = {
	{"Using Valgrind-", LOG_VERSION},
	{"Command: ", LOG_START},
	{"Reading syms from ", LOG_OBJECT},
	{"svma ", LOG_BIAS},
	{"Dump to ", LOG_DUMP_BEGUN},
	{"Dumping done.", LOG_DUMPS_DONE},
	{"vex amd64->IR: unhandled instruction bytes: ", LOG_BAD_BYTES},
	{"vex x86->IR: unhandled instruction bytes: ", LOG_BAD_BYTES},
	{"disInstr(arm64): unhandled instruction ", LOG_BAD_BYTES},
	{"Valgrind: debuginfo reader: Possibly corrupted", LOG_BAD_DEBUG_INFO},
	{"Warning: Can't execute setuid/setgid/setcap executable: ", LOG_REFUSED_EXEC},
};

static const char *const failures[] = {
	"Error: can not open cache simulation output file",
	"Valgrind's memory management: out of memory",
	"Use --max-threads=",
	"valgrind: the 'impossible' happened",
	"Callgrind: the 'impossible' happened",
	"vex: the `impossible' happened",
	"VALGRIND INTERNAL ERROR",
	NULL,
};

/* The length of a mark such as "==123== " or "--123-- " at the start of `text`, or 0. */
static size_t mark_length(const char *text)
{
	if (!text_starts_with(text, "==") && !text_starts_with(text, "--"))
		return 0;

	size_t digits = strspn(text + 2, "0123456789");
	const char *end = text + 2 + digits;

	return digits && strncmp(end, text, 2) == 0 && end[2] == ' ' ? digits + 5 : 0;
}

/* As in "0x0000001040, avma 0x0000109040". */
static bool read_bias(const char *text, uint64_t *bias)
{
	static const char between[] = ", avma ";
	char *end = NULL;
	uint64_t elf_addr = strtoull(text, &end, 16);

	if (!text_starts_with(end, between))
		return false;
	*bias = strtoull(end + strlen(between), NULL, 16) - elf_addr;
	return true;
}

static struct log_line read_message(const char *text, uint32_t pid)
{
	struct log_line line = {.pid = pid, .text = text + strspn(text, " ")};

	if (text_starts_with_any(line.text, failures) || strstr(line.text, "): Assertion '"))
		line.news = LOG_FAILURE;
	for (size_t i = 0; i < ARRAY_LENGTH(starts); i++) {
		if (text_starts_with(line.text, starts[i].start)) {
			line.news = starts[i].news;
			line.text += strlen(starts[i].start);
			break;
		}
	}
	if (line.news == LOG_BIAS && !read_bias(line.text, &line.number))
		line.news = LOG_OTHER;
	return line;
}

struct log_line log_line_parse(const char *line)
{
	/* A long message is written in pieces, and another process's may follow one of those. */
	for (const char *mark = line; (mark = strpbrk(mark, "=-")); mark++) {
		size_t length = mark_length(mark);
		struct log_line found = {0};

		if (length)
			found = read_message(mark + length, (uint32_t)strtoul(mark + 2, NULL, 10));
		if (found.news != LOG_OTHER)
			return found;
	}
	return read_message(line, 0);
}
