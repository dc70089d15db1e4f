#include <string.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/disasm/flow_graph.h"
#include "core/disasm/skid.h"
#include "tests/unit/unit.h"

enum {
	BASE = 0x1000,
	GRAPH_SIZE = 24,
};

static char *text_of(const struct architecture *architecture, enum syntax syntax, const void *bytes,
		     size_t size)
{
	void *printer = architecture->printer_create(syntax);
	struct buffer text = {0};

	assert_non_null(printer);
	architecture->print(printer, &(struct code_view){bytes, size, BASE}, &text);
	architecture->printer_destroy(printer);
	return buffer_take(&text);
}

static void x86_text_is_as_people_write_it(void **state UNUSED)
{
	static const struct {
		const char *bytes;
		const char *intel;
		const char *att;
	} cases[] = {
		{"\x77\x02", "ja 0x1004", "ja 0x1004"},
		{"\x0f\x94\xc0", "sete al", "sete %al"},
		{"\x0f\xb6\x07", "movzx eax, byte ptr [rdi]", "movzbl (%rdi), %eax"},
		{"\x48\xf7\x37", "div qword ptr [rdi]", "divq (%rdi)"},
		{"\xf2\x0f\x10\x02", "movsd xmm0, qword ptr [rdx]", "movsd (%rdx), %xmm0"},
		{"\xff\xe2", "jmp rdx", "jmp *%rdx"},
		{"\x48\x8b\x47\x08", "mov rax, qword ptr [rdi+0x8]", "mov 0x8(%rdi), %rax"},
		{"\xf0\x83\x07\x01", "lock add dword ptr [rdi], 0x1", "lock addl $0x1, (%rdi)"},
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		const char *bytes = cases[i].bytes;

		assert_owned_text(text_of(&architecture_x86_64, SYNTAX_INTEL, bytes, strlen(bytes)),
				  cases[i].intel);
		assert_owned_text(text_of(&architecture_x86_64, SYNTAX_ATT, bytes, strlen(bytes)),
				  cases[i].att);
	}
}

static void aarch64_flow_is_known_whatever_capstone_knows(void **state UNUSED)
{
	static const struct {
		uint32_t word;
		enum instruction_flow flow;
		uint64_t target;
	} cases[] = {
		{0x17ffffff, FLOW_JUMP, BASE - 4},    /* b */
		{0x94000002, FLOW_CALL, BASE + 8},    /* bl */
		{0x54ffffc1, FLOW_BRANCH, BASE - 8},  /* b.ne */
		{0xb4000060, FLOW_BRANCH, BASE + 12}, /* cbz x0 */
		{0x37ffffe0, FLOW_BRANCH, BASE - 4},  /* tbnz w0, #31 */
		{0xd61f0200, FLOW_JUMP},	      /* br x16 */
		{0xd73f0822, FLOW_CALL},	      /* blraa x1, x2 */
		{0xd65f0bff, FLOW_RETURN},	      /* retaa */
		{0xd4207d00, FLOW_TRAP},	      /* brk */
		{0xb8e10041, FLOW_NEXT},	      /* ldaddal */
	};
	struct instruction found;

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		struct code_view code = {(const uint8_t *)&cases[i].word, 4, BASE};

		assert_true(architecture_find("aarch64")->decode(&code, BASE, &found));
		assert_int_equal(found.flow, cases[i].flow);
		assert_int_equal(found.target, cases[i].target);
		code.size = 3;
		assert_false(architecture_aarch64.decode(&code, BASE, &found));
	}
	assert_owned_text(text_of(&architecture_aarch64, SYNTAX_INTEL, "\xff\xff\xff\xff", 4),
			  ".inst 0xffffffff");
	assert_null(architecture_find("riscv64"));
}

static void the_sweep_finds_its_way_back_after_data(void **state UNUSED)
{
	static const uint8_t code[] = {
		0xeb, 0x03,	  /*  0: jmp 5 */
		0x06, 0x06, 0xe8, /*  2: no instructions, and what would swallow the next */
		0xff, 0xe0,	  /*  5: jmp rax */
		0xb8,		  /*  7: the same, before a sampled address */
		0x31, 0xc0, 0x90, /*  8: xor eax, eax; nop */
		0xc3, 0x0f,	  /* 11: ret; half an instruction */
	};
	static const uint8_t offsets[] = {0, 2, 5, 7, 8, 10, 11, 12};
	static const bool is_start[sizeof(code)] = {[8] = true};
	AUTO_VECTOR struct instruction_list list = {0};

	sweep_code(&architecture_x86_64, &(struct code_view){code, sizeof(code), BASE}, is_start,
		   &list);
	assert_int_equal(list.count, sizeof(offsets));
	for (size_t i = 0; i < list.count; i++) {
		assert_int_equal(list.items[i].address, BASE + offsets[i]);
		assert_int_equal(list.items[i].is_data, i == 1 || i == 3 || i == 7);
	}
}

static void any_bytes_are_covered_exactly_once(void **state UNUSED)
{
	uint64_t seed = 7;
	uint8_t code[201];
	bool is_start[sizeof(code)];

	for (int round = 0; round < 400; round++) {
		AUTO_VECTOR struct instruction_list list = {0};
		uint64_t next = BASE;

		for (size_t i = 0; i < sizeof(code); i++) {
			code[i] = (uint8_t)random_below(&seed, 256);
			is_start[i] = random_below(&seed, 20) == 0;
		}
		sweep_code(round % 2 ? &architecture_x86_64 : &architecture_aarch64,
			   &(struct code_view){code, sizeof(code), BASE}, is_start, &list);
		VECTOR_EACH(item, &list) {
			assert_int_equal(item->address, next);
			next += item->size;
		}
		assert_int_equal(next, BASE + sizeof(code));
	}
}

static void skid_is_not_moved_into_padding_and_outlasts_data(void **state UNUSED)
{
	/* jmp rax; nop; a case of the switch: inc eax; ret; data; inc eax; ret */
	static const uint8_t code[] = {0xff, 0xe0, 0x90, 0xff, 0xc0, 0xc3, 0x06, 0xff, 0xc0, 0xc3};
	static const uint8_t expected[sizeof(code)] = {[5] = 2, [9] = 2};
	AUTO_FREE uint8_t *table = skid_table_create(&architecture_x86_64,
						     &(struct code_view){code, sizeof(code), BASE});

	assert_memory_equal(table, expected, sizeof(code));
}

/* Each instruction of these graphs is a branch, and so a block, and the last one returns. */
struct branches {
	struct placed_instruction items[GRAPH_SIZE];
	struct flow_link links[GRAPH_SIZE];
};

/* The blocks that `from` leads to without passing `avoided`, as bits. */
static uint32_t reached_without(const struct branches *graph, uint32_t from, uint32_t avoided)
{
	uint32_t reached = from == avoided ? 0 : 1U << from;

	for (uint32_t before = 0; before != reached;) {
		before = reached;
		for (uint32_t i = 0; i + 1 < GRAPH_SIZE; i++) {
			if (reached >> i & 1)
				reached |=
					(2U << i | 1U << graph->links[i].target) & ~(1U << avoided);
		}
	}
	return reached;
}

/* By the definition: the blocks that it dominates, and that lead to a jump back to it. */
static uint32_t natural_loop(const struct branches *graph, uint32_t header)
{
	uint32_t dominated = ~reached_without(graph, 0, header);
	uint32_t body = 0;

	for (uint32_t latch = header; latch + 1 < GRAPH_SIZE; latch++) {
		if (graph->links[latch].target != header || !(dominated >> latch & 1))
			continue;
		body |= 1U << header;
		for (uint32_t i = 0; i < GRAPH_SIZE; i++)
			body |= (reached_without(graph, i, header) >> latch & 1) << i;
	}
	return body;
}

static uint32_t found_loop(const struct flow_graph *graph, uint32_t header)
{
	uint32_t body = 0;

	for (uint32_t i = 0; i < graph->blocks.count; i++) {
		for (uint32_t loop = graph->blocks.items[i].loop; loop != NO_INDEX;
		     loop = graph->loops.items[loop].parent)
			body |= (uint32_t)(graph->loops.items[loop].header == header) << i;
	}
	return body;
}

/* Every jump back must go to a block that dominates it. */
static bool is_reducible(const struct branches *graph)
{
	for (uint32_t i = 0; i + 1 < GRAPH_SIZE; i++) {
		uint32_t target = graph->links[i].target;

		if (target <= i && reached_without(graph, 0, target) >> i & 1)
			return false;
	}
	return true;
}

static void loops_are_the_natural_loops_of_random_graphs(void **state UNUSED)
{
	uint64_t seed = 11;
	unsigned nested = 0;

	for (int round = 0; round < 2000; round++) {
		struct branches code = {0};
		AUTO(flow_graph) struct flow_graph graph = {0};

		for (uint32_t i = 0; i < GRAPH_SIZE; i++) {
			bool is_last = i + 1 == GRAPH_SIZE;
			uint32_t target = random_below(&seed, 5)
						  ? i + 1
						  : (uint32_t)random_below(&seed, GRAPH_SIZE);

			code.items[i].flow = is_last ? FLOW_RETURN : FLOW_BRANCH;
			code.links[i] =
				(struct flow_link){is_last ? NO_INDEX : target, i == 0, i == 0};
		}
		flow_graph_init(&graph, &(struct instruction_list){code.items, GRAPH_SIZE},
				code.links);
		assert_int_equal(graph.blocks.count, GRAPH_SIZE);
		if (!is_reducible(&code))
			continue;
		for (uint32_t header = 0; header < GRAPH_SIZE; header++)
			assert_int_equal(found_loop(&graph, header), natural_loop(&code, header));
		VECTOR_EACH(loop, &graph.loops) {
			nested += loop->depth > 1;
			assert_int_equal(loop->instructions,
					 __builtin_popcount(found_loop(&graph, loop->header)));
		}
	}
	assert_true(nested > 100);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(x86_text_is_as_people_write_it),
		cmocka_unit_test(aarch64_flow_is_known_whatever_capstone_knows),
		cmocka_unit_test(the_sweep_finds_its_way_back_after_data),
		cmocka_unit_test(any_bytes_are_covered_exactly_once),
		cmocka_unit_test(skid_is_not_moved_into_padding_and_outlasts_data),
		cmocka_unit_test(loops_are_the_natural_loops_of_random_graphs),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
