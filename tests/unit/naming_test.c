/* Perf maps and the names in them, Go's tables, and the vDSO's stubs. */
#include <inttypes.h>

#include "agent/binary/go_table.h"
#include "agent/binary/vdso.h"
#include "agent/runtime/jit_name.h"
#include "agent/runtime/perf_map.h"
#include "core/base/buffer.h"
#include "tests/unit/unit.h"

static void the_latest_entry_at_an_address_counts(void **state UNUSED)
{
	static uint32_t painted[1 << 16];
	struct perf_map map = {0};
	uint64_t seed = 1;

	for (uint32_t number = 1; number <= 600; number++) {
		uint64_t start = random_below(&seed, ARRAY_LENGTH(painted) / 2);
		uint64_t size = random_below(&seed, 2U << random_below(&seed, 12));
		AUTO_FREE char *line =
			text_format("0x%" PRIx64 " %" PRIx64 " %u\r", start, size, number);

		perf_map_add_line(&map, line);
		for (uint64_t i = 0; i < size; i++)
			painted[start + i] = number;
	}
	for (uint64_t address = 0; address < ARRAY_LENGTH(painted); address++) {
		uint32_t entry = perf_map_find(&map, address);

		assert_int_equal(entry == NO_INDEX ? 0
						   : strtoul(perf_map_name(&map, entry), NULL, 10),
				 painted[address]);
	}
	perf_map_deinit(&map);
}

static void malformed_lines_add_nothing(void **state UNUSED)
{
	static const char *const lines[] = {"",
					    "10",
					    "10 20",
					    "10 20 ",
					    "10 0 a",
					    "10 -1 a",
					    "10 2g a",
					    "ffffffffffffffff 2 a",
					    "10 ffffffffff a"};
	struct perf_map map = {0};

	for (size_t i = 0; i < ARRAY_LENGTH(lines); i++)
		perf_map_add_line(&map, lines[i]);
	assert_int_equal(map.entries.count, 0);
	perf_map_deinit(&map);
}

static void assert_reads(const char *text, enum runtime runtime, const char *expected)
{
	AUTO(jit_name) struct jit_name name = jit_name_parse(text, runtime);

	assert_owned_text(
		text_format("%s|%s|%u", name.function.name, name.path ? name.path : "", name.line),
		expected);
}

static void names_are_read_as_people_wrote_them(void **state UNUSED)
{
	assert_reads("JS:*get area /my app/a.js:12:9", RUNTIME_NODE, "get area|/my app/a.js|12");
	assert_reads("LazyCompile:~f /a.js:3", RUNTIME_NODE, "f|/a.js|3");
	assert_reads("JS:^ file:///my%20app/a.mjs:7:1", RUNTIME_NODE,
		     "(anonymous a.mjs:7)|/my app/a.mjs|7");
	assert_reads("JS:~read node:fs:5:1", RUNTIME_NODE, "read||5");
	assert_reads("RegExp:a b(c)", RUNTIME_NODE, "RegExp:a b(c)||0");
	assert_reads("py::A.b:/x:y/a.py", RUNTIME_PYTHON, "A.b|/x:y/a.py|0");
	assert_reads("py::<module>:<string>", RUNTIME_PYTHON, "<module>||0");
	assert_reads("int[] a.B$C.d(int, a.E)", RUNTIME_JVM, "a.B$C.d||0");
	assert_reads("StubRoutines (1)", RUNTIME_JVM, "StubRoutines (1)||0");
}

#define APPEND(buffer, type, ...)                                                                  \
	buffer_append(buffer, (type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__}))

enum {
	GO_TEXT = 0x400000
};

/* One function, main.f, of 16 bytes: 4 on line 10 of a.go, and 12 on line 8. */
static void append_go_table(struct buffer *out, uint32_t magic)
{
	bool is_1_16 = magic == 0xfffffffa;
	uint64_t names = is_1_16 ? 64 : 72;

	APPEND(out, uint32_t, magic, 0x08010000);
	APPEND(out, uint64_t, 1, 1);
	if (!is_1_16)
		APPEND(out, uint64_t, GO_TEXT);
	APPEND(out, uint64_t, names, names + 7, names + 11, names + 16, names + 25);
	buffer_append(out, "main.f\0\0\0\0\0a.go", 16);
	APPEND(out, uint8_t, 0, 2, 16, 0, 22, 4, 3, 12, 0);
	if (is_1_16)
		APPEND(out, uint64_t, GO_TEXT, 24, GO_TEXT + 16, GO_TEXT);
	else
		APPEND(out, uint32_t, 0, 12, 16, 0);
	APPEND(out, uint32_t, 0, 0, 0, 0, 1, 4, 0, 0);
}

static struct elf_file *file_with_go_table(const struct buffer *table)
{
	static const char names[] = "\0.gopclntab";
	size_t names_at = sizeof(Elf64_Ehdr) + 3 * sizeof(Elf64_Shdr);
	AUTO(buffer) struct buffer image = {0};

	APPEND(&image, Elf64_Ehdr,
	       {.e_ident = ELFMAG "\2\1\1",
		.e_shoff = sizeof(Elf64_Ehdr),
		.e_shentsize = sizeof(Elf64_Shdr),
		.e_shnum = 3,
		.e_shstrndx = 1});
	APPEND(&image, Elf64_Shdr, {0}, {0, SHT_STRTAB, .sh_offset = names_at, sizeof(names)},
	       {1, SHT_PROGBITS, .sh_offset = names_at + sizeof(names), table->size});
	buffer_append(&image, names, sizeof(names));
	buffer_append(&image, table->bytes, table->size);
	return elf_file_open_bytes(image.bytes, image.size);
}

/* Describes what a table says, so that every part of it is read. */
static char *describe_go_table(const struct buffer *bytes)
{
	AUTO(elf_file) struct elf_file *file = file_with_go_table(bytes);
	struct symbol_table symbols = {0};
	struct buffer text = {0};
	struct go_table table;

	go_table_init(&table, file);
	go_table_add_symbols(&table, &symbols);
	VECTOR_EACH(symbol, &symbols.symbols)
		buffer_format(&text, "%s %" PRIu64, symbol->name, symbol->end - symbol->start);
	for (uint64_t offset = 0; offset <= 16; offset += 8) {
		struct go_line line = go_table_line(&table, GO_TEXT + offset);

		buffer_format(&text, " %s:%u", line.path ? line.path : "", line.line);
	}
	symbol_table_deinit(&symbols);
	return buffer_take(&text);
}

static void each_layout_of_go_is_read_and_damage_is_survived(void **state UNUSED)
{
	static const uint32_t magics[] = {0xfffffffa, 0xfffffff0, 0xfffffff1};
	uint64_t seed = 1;

	for (int round = 0; round < 600; round++) {
		AUTO(buffer) struct buffer table = {0};

		append_go_table(&table, magics[round % 3]);
		assert_owned_text(describe_go_table(&table), "main.f 16 a.go:10 a.go:8 :0");
		table.bytes[random_below(&seed, table.size)] = (char)random_below(&seed, 256);
		free(describe_go_table(&table));
	}
}

#ifdef __aarch64__
#define STUB "bti c; b 1f"
#define GAP "brk 0"
#else
#define STUB "endbr64; jmp 1f"
#define GAP "int3"
#endif

/* As some kernels' vDSO has it. This program's own file stands in for that. */
__asm__(".pushsection .text\n"
	".type exported_stub, @function\n"
	"exported_stub: " STUB "\n"
	".size exported_stub, . - exported_stub\n" GAP "\n"
	"1: ret\n"
	".popsection");

static void the_target_of_a_stub_gets_its_name(void **state UNUSED)
{
	AUTO(elf_file) struct elf_file *file = elf_file_open_path("/proc/self/exe");
	struct symbol_table table = {0};
	uint64_t target = 0;

	symbol_table_add_elf(&table, file, SHT_SYMTAB);
	symbol_table_sort(&table);
	VECTOR_EACH(symbol, &table.symbols) {
		if (text_equals(symbol->name, "exported_stub"))
			target = symbol->end + file->arch->instructions->unit_bytes;
	}
	vdso_add_symbols(&table, file);
	assert_int_equal(symbol_table_preceding(&table, target)->start, target);
	assert_string_equal(symbol_table_preceding(&table, target)->name, "exported_stub");
	symbol_table_deinit(&table);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_latest_entry_at_an_address_counts),
		cmocka_unit_test(malformed_lines_add_nothing),
		cmocka_unit_test(names_are_read_as_people_wrote_them),
		cmocka_unit_test(each_layout_of_go_is_read_and_damage_is_survived),
		cmocka_unit_test(the_target_of_a_stub_gets_its_name),
	};

	elf_version(EV_CURRENT);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
