#include "agent/analyses/simulate/dump.h"

#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "core/base/text.h"

#define NO_OBJECT "???"

static const char *const cost_names[COST_COUNT] = {
	"Ir", "I1mr", "ILmr", "Dr", "D1mr", "DLmr", "Dw", "D1mw", "DLmw", "Bc", "Bcm", "Bi", "Bim",
};

struct parser {
	struct dump *dump;
	enum cost columns[COST_COUNT];
	bool has_columns;
	bool has_addresses;
	uint32_t object;
	bool is_in_call; /* the next row is the cost of a whole call, which other rows hold too */
	struct costs sum;
	bool is_whole;
};

void costs_add(struct costs *sum, const struct costs *more)
{
	for (enum cost cost = 0; cost < COST_COUNT; cost++)
		sum->of[cost] = MIN(sum->of[cost] + more->of[cost], COST_LIMIT);
}

static bool skip(const char **text, const char *prefix)
{
	if (!text_starts_with(*text, prefix))
		return false;
	*text += strlen(prefix);
	return true;
}

/* Takes a number and the spaces after it. One that overflows reads as the largest. */
static bool read_number(const char **text, uint64_t limit, uint64_t *out)
{
	char *end = NULL;

	if (!isdigit((unsigned char)**text))
		return false;
	*out = strtoull(*text, &end, text_starts_with(*text, "0x") ? 16 : 10);
	*text = end + strspn(end, " ");
	return *out <= limit && (*end == ' ' || *end == '\0');
}

static bool read_id(const char *text, uint32_t *out)
{
	uint64_t number = 0;
	bool is_number = read_number(&text, INT32_MAX, &number);

	*out = (uint32_t)number;
	return is_number;
}

static bool read_columns(struct parser *parser, const char *text)
{
	AUTO_FREE char *copy = text_copy(text);
	char *rest = copy;
	unsigned seen = 0;

	for (size_t i = 0; i < COST_COUNT; i++) {
		const char *name = strsep(&rest, " ");
		int cost = name ? text_index(name, cost_names, COST_COUNT) : -1;

		if (cost < 0 || (seen & 1U << cost))
			return false;
		seen |= 1U << cost;
		parser->columns[i] = (enum cost)cost;
	}
	parser->has_columns = true;
	return !rest;
}

/* Zeros at the end of a row are left out. */
static bool read_costs(const struct parser *parser, const char *text, struct costs *out)
{
	for (size_t i = 0; i < COST_COUNT && *text; i++) {
		uint64_t number = 0;

		if (!read_number(&text, COST_LIMIT, &number))
			return false;
		out->of[parser->columns[i]] = (int64_t)number;
	}
	return parser->has_columns && !*text;
}

static bool read_row(struct parser *parser, const char *text)
{
	struct dump_row row = {.object = parser->object};

	if (parser->is_in_call) {
		parser->is_in_call = false;
		return true;
	}
	if (!parser->has_addresses || !read_number(&text, UINT64_MAX - 1, &row.address) ||
	    !read_costs(parser, text, &row.costs))
		return false;
	costs_add(&parser->sum, &row.costs);
	VECTOR_PUSH(&parser->dump->rows, row);
	return true;
}

static bool read_totals(struct parser *parser, const char *text)
{
	struct costs totals = {0};

	parser->is_whole = read_costs(parser, text, &totals) &&
			   memcmp(&totals, &parser->sum, sizeof(totals)) == 0;
	return parser->is_whole;
}

static bool read_span(struct dump *dump, const char *text)
{
	return read_number(&text, COST_LIMIT, &dump->first_block) && skip(&text, "- ") &&
	       read_number(&text, COST_LIMIT, &dump->last_block);
}

/* Lines that tell of functions, files and callees are not needed. */
static bool read_line(struct parser *parser, const char *line)
{
	struct dump *dump = parser->dump;

	if (parser->is_whole)
		return !*line;
	if (isdigit((unsigned char)*line))
		return read_row(parser, line);
	if (skip(&line, "pid: "))
		return read_id(line, &dump->pid);
	if (skip(&line, "thread: "))
		return read_id(line, &dump->thread);
	if (skip(&line, "desc: Timerange: Basic block "))
		return read_span(dump, line);
	if (skip(&line, "events: "))
		return read_columns(parser, line);
	if (skip(&line, "totals: "))
		return read_totals(parser, line);
	if (skip(&line, "ob="))
		parser->object = text_equals(line, NO_OBJECT)
					 ? NO_INDEX
					 : string_pool_intern(&dump->objects, line);
	else if (skip(&line, "calls="))
		parser->is_in_call = true;
	else if (skip(&line, "positions: "))
		parser->has_addresses = text_equals(line, "instr");
	else if (skip(&line, "desc: Trigger: --dump-before="))
		dump->cause = DUMP_BEFORE_CALL;
	else if (skip(&line, "desc: Trigger: Program termination"))
		dump->cause = DUMP_AT_EXIT;
	return true;
}

struct error *dump_parse(const struct buffer *text, struct dump *out)
{
	struct parser parser = {.dump = out, .object = NO_INDEX};
	AUTO(buffer) struct buffer line = {0};
	const char *next = buffer_text(text);
	const char *end = next + text->size;
	size_t number = 1;

	for (const char *newline; (newline = memchr(next, '\n', (size_t)(end - next))); number++) {
		buffer_set_size(&line, 0);
		buffer_append(&line, next, (size_t)(newline - next));
		if (!read_line(&parser, buffer_text(&line)))
			return error_create(ERROR_CORRUPT, NULL, "line %zu is malformed", number);
		next = newline + 1;
	}
	if (!parser.is_whole || !out->pid || !out->thread)
		return error_create(ERROR_CORRUPT, NULL, "it is cut short");
	return NULL;
}

void dump_deinit(struct dump *dump)
{
	string_pool_deinit(&dump->objects);
	vector_deinit(&dump->rows);
}
