#include "agent/binary/go_table.h"

#define MAGIC_GO_1_16 0xfffffffaU
#define MAGIC_GO_1_18 0xfffffff0U
#define MAGIC_GO_1_20 0xfffffff1U

enum {
	WORD_BYTES = 8,
	/* Where runtime.moduledata has the start of the code. */
	MODULE_TEXT_OFFSET = 22 * WORD_BYTES
};

/* The part of runtime._func that follows its address, and is the same in every layout. */
struct go_function {
	uint32_t name;
	uint32_t argument_bytes;
	uint32_t defer_return;
	uint32_t frame_sizes;
	uint32_t files;
	uint32_t lines;
	uint32_t other_table_count;
	uint32_t unit;
};

static struct cursor from(struct cursor bytes, uint64_t offset)
{
	cursor_bytes(&bytes, offset);
	return bytes;
}

/* For a table that leaves it to a relocation, or to the module's data. Zero if it is not known. */
static uint64_t find_text_start(const struct elf_file *file)
{
	struct cursor module = from(elf_file_section_bytes(file, ".go.module"), MODULE_TEXT_OFFSET);
	uint64_t start = cursor_u64(&module);
	GElf_Shdr text;

	/* A C linker, which leaves an .eh_frame, puts code of its own first. */
	if (!start && !elf_file_section(file, ".eh_frame", NULL) &&
	    elf_file_section(file, ".text", &text))
		return text.sh_addr;
	return start;
}

static bool parse(struct go_table *out, const struct elf_file *file, struct cursor whole)
{
	struct cursor header = whole;
	uint32_t magic = cursor_u32(&header);
	bool has_offsets = magic == MAGIC_GO_1_18 || magic == MAGIC_GO_1_20;
	struct go_table table = {.entry_bytes = has_offsets ? sizeof(uint32_t) : WORD_BYTES};

	if ((!has_offsets && magic != MAGIC_GO_1_16) || cursor_u16(&header) != 0)
		return false;
	table.instruction_unit = cursor_u8(&header);
	if (cursor_u8(&header) != WORD_BYTES || table.instruction_unit == 0)
		return false;
	table.function_count = cursor_u64(&header);
	cursor_u64(&header); /* the number of files */
	if (has_offsets) {
		table.text_start = cursor_u64(&header);
		if (!table.text_start)
			table.text_start = find_text_start(file);
	}
	table.names = from(whole, cursor_u64(&header));
	table.units = from(whole, cursor_u64(&header));
	table.paths = from(whole, cursor_u64(&header));
	table.values = from(whole, cursor_u64(&header));
	table.functions = from(whole, cursor_u64(&header));
	if (header.failed || (has_offsets && !table.text_start) ||
	    table.function_count >= table.functions.left / 2 / table.entry_bytes)
		return false;
	*out = table;
	return true;
}

void go_table_init(struct go_table *table, const struct elf_file *file)
{
	*table = (struct go_table){0};
	if (parse(table, file, elf_file_section_bytes(file, ".gopclntab")) ||
	    parse(table, file, elf_file_section_bytes(file, ".data.rel.ro.gopclntab")) ||
	    !elf_file_section(file, ".go.buildinfo", NULL))
		return;
	/* A C linker merges it with other data. */
	for (struct cursor data = elf_file_section_bytes(file, ".data.rel.ro");
	     data.left && !parse(table, file, data);)
		cursor_bytes(&data, WORD_BYTES);
}

/* The table has a start and an offset for each function, and then the end of the last. */
static uint64_t entry_at(const struct go_table *table, uint64_t index)
{
	struct cursor entry = from(table->functions, index * table->entry_bytes);

	return table->entry_bytes == WORD_BYTES ? cursor_u64(&entry) : cursor_u32(&entry);
}

static uint64_t start_of(const struct go_table *table, uint64_t function)
{
	return table->text_start + entry_at(table, 2 * function);
}

static struct go_function function_at(const struct go_table *table, uint64_t function)
{
	struct cursor record =
		from(from(table->functions, entry_at(table, 2 * function + 1)), table->entry_bytes);

	return CURSOR_READ(&record, struct go_function);
}

static const char *text_at(struct cursor texts, uint32_t offset)
{
	cursor_bytes(&texts, offset);
	return cursor_string(&texts);
}

void go_table_add_symbols(const struct go_table *table, struct symbol_table *symbols)
{
	for (uint64_t i = 0; i < table->function_count; i++) {
		struct symbol symbol = {
			.start = start_of(table, i),
			.end = start_of(table, i + 1),
			.name = text_at(table->names, function_at(table, i).name),
			.binding = STB_GLOBAL,
		};

		if (symbol.name[0] && symbol.end > symbol.start)
			VECTOR_PUSH(&symbols->symbols, symbol);
	}
}

/* Gives the function around an address, and how far into it that is. */
static bool find(const struct go_table *table, uint64_t elf_addr, struct go_function *function,
		 uint64_t *offset)
{
	uint64_t low = 0;
	uint64_t high = table->function_count;

	if (!high || elf_addr < start_of(table, 0) || elf_addr >= start_of(table, high))
		return false;
	while (high - low > 1) {
		uint64_t middle = low + (high - low) / 2;

		if (start_of(table, middle) <= elf_addr)
			low = middle;
		else
			high = middle;
	}
	*function = function_at(table, low);
	*offset = elf_addr - start_of(table, low);
	return true;
}

/* Values are pairs of a change, with its sign in the lowest bit, and the length that it holds for.
 */
static int32_t value_at(const struct go_table *table, uint32_t values_offset, uint64_t code_offset)
{
	struct cursor pairs = from(table->values, values_offset);
	uint32_t value = UINT32_MAX;

	for (uint64_t end = 0; values_offset && !pairs.failed;) {
		uint32_t change = (uint32_t)cursor_uleb(&pairs);

		if (change == 0 && end != 0)
			break;
		value += change & 1 ? ~(change >> 1) : change >> 1;
		end += cursor_uleb(&pairs) * table->instruction_unit;
		if (code_offset < end)
			return (int32_t)value;
	}
	return -1;
}

struct go_line go_table_line(const struct go_table *table, uint64_t elf_addr)
{
	struct go_function function;
	uint64_t offset = 0;

	if (!find(table, elf_addr, &function, &offset))
		return (struct go_line){0};

	int32_t file = value_at(table, function.files, offset);
	int32_t line = value_at(table, function.lines, offset);
	struct cursor slot =
		from(table->units, ((uint64_t)function.unit + (uint32_t)file) * sizeof(uint32_t));
	const char *path = text_at(table->paths, cursor_u32(&slot));

	if (file < 0 || line < 0 || slot.failed || !path[0])
		return (struct go_line){0};
	return (struct go_line){path, (uint32_t)line};
}

int32_t go_table_frame_bytes(const struct go_table *table, uint64_t elf_addr)
{
	struct go_function function;
	uint64_t offset = 0;

	return find(table, elf_addr, &function, &offset)
		       ? value_at(table, function.frame_sizes, offset)
		       : -1;
}

/* NULL outside every function. */
static const char *name_at(const struct go_table *table, uint64_t elf_addr)
{
	struct go_function function;
	uint64_t offset = 0;

	return find(table, elf_addr, &function, &offset) ? text_at(table->names, function.name)
							 : NULL;
}

bool go_table_starts_stack(const struct go_table *table, uint64_t elf_addr)
{
	static const char *const names[] = {"runtime.goexit",	 "runtime.rt0_go",
					    "runtime.mstart",	 "runtime.mcall",
					    "runtime.morestack", "runtime.cgoSigtramp"};

	return text_index(name_at(table, elf_addr), names, ARRAY_LENGTH(names)) >= 0;
}

bool go_table_interrupts(const struct go_table *table, uint64_t elf_addr)
{
	return text_equals(name_at(table, elf_addr), "runtime.asyncPreempt");
}
