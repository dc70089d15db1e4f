#include "agent/binary/kernel_symbols.h"

#include <stdio.h>
#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/base/text.h"

enum {
	/* Code made at run time lies between the listed symbols, and is not part of the last one.
	 */
	LARGEST_FUNCTION_BYTES = 128 * 1024
};

struct kernel_symbol {
	uint64_t start;
	uint32_t name_offset;
	bool is_code;
};

/* The kernel's own symbols come first, in order. Those of modules follow, in no order. */
struct kernel_symbols {
	FILE *file; /* NULL once it is read to the end */
	char *line;
	size_t line_capacity;
	VECTOR(struct kernel_symbol) symbols;
	struct buffer names;
	bool is_sorted;
};

struct kernel_symbols *kernel_symbols_create(int fd)
{
	struct kernel_symbols *symbols = NEW(struct kernel_symbols);

	symbols->file = fd >= 0 ? fdopen(fd, "r") : NULL;
	symbols->is_sorted = true;
	return symbols;
}

void kernel_symbols_destroy(struct kernel_symbols *symbols)
{
	if (!symbols)
		return;
	if (symbols->file)
		fclose(symbols->file);
	free(symbols->line);
	vector_deinit(&symbols->symbols);
	buffer_deinit(&symbols->names);
	free(symbols);
}

/* A line is "ffffffff81000000 T name", perhaps followed by a tab and the module. */
static void add_line(struct kernel_symbols *symbols, const char *line)
{
	struct kernel_symbol symbol = {0};
	const char *rest = line;

	/* strtoull() would be a tenth of the time that the whole list takes. */
	for (; *rest > ' '; rest++)
		symbol.start = symbol.start << 4 |
			       (uint64_t)(*rest > '9' ? *rest - 'a' + 10 : *rest - '0');

	/* "__pfx_" marks the padding before a function. */
	if (strlen(rest) < 4 || text_starts_with(rest + 3, "__pfx_"))
		return;
	symbol.is_code = strchr("tTwW", rest[1]) && !text_starts_with(rest + 3, "_etext");
	if (symbol.start == 0 && !symbol.is_code)
		return;
	symbol.name_offset = (uint32_t)symbols->names.size;
	buffer_append(&symbols->names, rest + 3, strcspn(rest + 3, "\t\n"));
	buffer_append_byte(&symbols->names, '\0');
	if (symbols->symbols.count && symbol.start < VECTOR_LAST(&symbols->symbols).start)
		symbols->is_sorted = false;
	VECTOR_PUSH(&symbols->symbols, symbol);
}

static void read_line(struct kernel_symbols *symbols)
{
	if (getline(&symbols->line, &symbols->line_capacity, symbols->file) > 0) {
		add_line(symbols, symbols->line);
		symbols->is_sorted &= !strchr(symbols->line, '\t');
		return;
	}
	fclose(TAKE(symbols->file));
	if (!symbols->is_sorted)
		VECTOR_SORT_BY(&symbols->symbols, start);
	symbols->is_sorted = true;
}

bool kernel_symbols_are_visible(struct kernel_symbols *symbols)
{
	while (symbols->file && !(symbols->symbols.count && VECTOR_LAST(&symbols->symbols).is_code))
		read_line(symbols);
	return symbols->symbols.count && VECTOR_LAST(&symbols->symbols).start != 0;
}

void kernel_symbols_read_all(struct kernel_symbols *symbols)
{
	if (!kernel_symbols_are_visible(symbols))
		return;
	while (symbols->file)
		read_line(symbols);
}

static bool has_read_past(const struct kernel_symbols *symbols, uint64_t address)
{
	return symbols->is_sorted && address < VECTOR_LAST(&symbols->symbols).start &&
	       address >= symbols->symbols.items[0].start;
}

const char *kernel_symbols_find(struct kernel_symbols *symbols, uint64_t address, uint64_t *start)
{
	if (!symbols->symbols.count || VECTOR_LAST(&symbols->symbols).start == 0)
		return NULL;
	while (symbols->file && !has_read_past(symbols, address))
		read_line(symbols);

	size_t before = VECTOR_UPPER_BOUND(&symbols->symbols, start, address);
	const struct kernel_symbol *symbol = before ? &symbols->symbols.items[before - 1] : NULL;

	if (!symbol || !symbol->is_code || address - symbol->start > LARGEST_FUNCTION_BYTES)
		return NULL;
	*start = symbol->start;
	return symbols->names.bytes + symbol->name_offset;
}
