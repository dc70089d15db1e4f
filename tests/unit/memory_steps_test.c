/* Which memory instructions use, and the patterns in the addresses of a burst. */
#include "agent/analyses/memory/trace.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/disasm/skid.h"
#include "tests/unit/unit.h"

enum {
	RAX = 0,
	RDX = 1,
	RDI = 5,
	CODE_ADDRESS = 0x1000,
	HITS = 2048,
};

static const struct cache_shape cache = {32768, 8, 64};

/* As "rw! 4 at 1+2*8+16", with ! for atomic; or "none". */
static char *describe(struct memory_step step)
{
	struct linear_sum at = step.address;

	if (!step.size)
		return text_copy("none");
	return text_format("%s%s%s %d at %d+%d*%d%+d", step.reads ? "r" : "",
			   step.writes ? "w" : "", step.is_atomic ? "!" : "", step.size, at.base,
			   at.index, at.index == NO_REGISTER ? 0 : (int)at.scale,
			   (int)at.displacement);
}

static void x86_64_accesses_are_read(void **state UNUSED)
{
	static const struct {
		uint8_t bytes[8];
		const char *expected;
	} cases[] = {
		{{0x8b, 0x47, 0x08}, "r 4 at 5+-1*0+8"},	      /* mov eax,[rdi+8] */
		{{0x48, 0x89, 0x04, 0xd7}, "w 8 at 5+1*8+0"},	      /* mov [rdi+rdx*8],rax */
		{{0xf0, 0x83, 0x07, 0x01}, "rw! 4 at 5+-1*0+0"},      /* lock add [rdi],1 */
		{{0x87, 0x07}, "rw! 4 at 5+-1*0+0"},		      /* xchg [rdi],eax */
		{{0xc5, 0xfe, 0x6f, 0x07}, "r 32 at 5+-1*0+0"},	      /* vmovdqu ymm0,[rdi] */
		{{0x8b, 0x05, 0x10, 0, 0, 0}, "r 4 at -2+-1*0+4118"}, /* mov eax,[rip+16] */
		{{0x48, 0x8d, 0x47, 0x08}, "none"},		      /* lea */
		{{0x0f, 0x1f, 0x40, 0x00}, "none"},		      /* a long nop */
		{{0x0f, 0x18, 0x0f}, "none"},			      /* prefetch */
		{{0x64, 0x8b, 0x07}, "none"},			      /* thread-local */
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		const struct code_view code = {cases[i].bytes, 8, CODE_ADDRESS};

		assert_owned_text(describe(x86_64_memory_step(&code, CODE_ADDRESS)),
				  cases[i].expected);
	}
}

static void aarch64_accesses_are_read(void **state UNUSED)
{
	static const struct {
		uint32_t word;
		const char *expected;
	} cases[] = {
		{0xb9400820, "r 4 at 1+-1*0+8"},   /* ldr w0,[x1,#8] */
		{0xf8247862, "w 8 at 3+4*8+0"},	   /* str x2,[x3,x4,lsl #3] */
		{0xa9410440, "r 16 at 2+-1*0+16"}, /* ldp x0,x1,[x2,#16] */
		{0xb8404420, "r 4 at 1+-1*0+0"},   /* ldr w0,[x1],#4 */
		{0xb8404c20, "r 4 at 1+-1*0+4"},   /* ldr w0,[x1,#4]! */
		{0xb8e00041, "rw! 4 at 2+-1*0+0"}, /* ldaddal w0,w1,[x2] */
		{0xc8e0fc41, "rw! 8 at 2+-1*0+0"}, /* casal x0,x1,[x2] */
		{0x8802fc20, "w! 4 at 1+-1*0+0"},  /* stlxr w2,w0,[x1] */
		{0x3ce2d820, "r 16 at 1+2*16+0"},  /* ldr q0,[x1,w2,sxtw #4] */
		{0x385ff020, "r 1 at 1+-1*0-1"},   /* ldurb w0,[x1,#-1] */
		{0x4cdfa800, "r 32 at 0+-1*0+0"},  /* ld1 {v0.4s,v1.4s},[x0],#32 */
		{0x91010021, "none"},		   /* add */
		{0xf9800020, "none"},		   /* prfm */
	};

	for (size_t i = 0; i < ARRAY_LENGTH(cases); i++) {
		const struct code_view code = {(const uint8_t *)&cases[i].word, 4, CODE_ADDRESS};

		assert_owned_text(describe(aarch64_memory_step(&code, CODE_ADDRESS)),
				  cases[i].expected);
	}
}

static void addresses_follow_the_arithmetic_of_a_block(void **state UNUSED)
{
	static const uint8_t bytes[] = {
		0x48, 0x8b, 0x00,	/* mov rax,[rax]: its address is gone afterwards */
		0x8b, 0x17,		/* mov edx,[rdi] */
		0x48, 0x83, 0xc7, 0x40, /* add rdi,64 */
		0x89, 0x57, 0x04,	/* mov [rdi+4],edx: the sample is here */
		0x48, 0x8b, 0x3f,	/* mov rdi,[rdi] */
		0x8b, 0x07,		/* mov eax,[rdi]: not known yet */
	};
	const struct code_view code = {bytes, sizeof(bytes), CODE_ADDRESS};
	const uint64_t registers[BLOCK_REGISTER_COUNT] = {[RAX] = 7, [RDX] = 1, [RDI] = 0x5040};
	const uint64_t expected[] = {0, 0x5000, 0, 0x5044, 0x5040, 0};
	AUTO_FREE uint8_t *skids = skid_table_create(&architecture_x86_64, &code);
	AUTO(access_block) struct access_block block = {0};
	uint64_t addresses[BLOCK_STEP_LIMIT];

	access_block_init(&block, &architecture_x86_64, &code, skids, CODE_ADDRESS + 9);
	assert_int_equal(block.steps.count, ARRAY_LENGTH(expected));
	access_block_find_addresses(&block, 3, registers, 0, addresses);
	assert_memory_equal(addresses, expected, sizeof(expected));
}

/* Of 4-byte loads, `copies` in a block, that move by `stride` and start over after `period`. */
static struct access_pattern pattern_of(int64_t stride, size_t copies, size_t period)
{
	AUTO(access_block) struct access_block block = {0};
	AUTO_FREE uint64_t *addresses = NEW_ARRAY(uint64_t, HITS * copies);
	bool is_copy[BLOCK_STEP_LIMIT] = {0};
	uint64_t seed = 1;

	for (size_t i = 0; i < copies; i++)
		VECTOR_PUSH(&block.steps, (struct block_step){i, {.size = 4, .reads = true}});
	for (size_t i = 0; i < HITS * copies; i++)
		addresses[i] = (1ULL << 40) + (stride ? (uint64_t)stride * (i % period)
						      : 4 * random_below(&seed, 1 << 24));
	return trace_find_pattern(&(struct trace){&block, HITS, addresses}, 0, &cache, is_copy);
}

static void a_stride_is_that_of_the_source_however_it_is_unrolled(void **state UNUSED)
{
	for (size_t copies = 1; copies <= 8; copies *= 2) {
		struct access_pattern down = pattern_of(16384, copies, 4096);

		assert_int_equal(down.kind, PATTERN_STRIDED);
		assert_int_equal(down.stride_bytes, 16384);
		assert_int_equal(down.copies, copies);
		assert_true(down.used_bytes == 4 && down.miss_share == 1);
		assert_int_equal(pattern_of(-128, copies, 4096).stride_bytes, -128);
		assert_int_equal(pattern_of(4, copies, 4096).kind, PATTERN_SEQUENTIAL);
	}
}

static void what_fits_the_cache_or_has_no_order_is_not_wasteful(void **state UNUSED)
{
	struct access_pattern tile = pattern_of(4160, 1, 32);

	assert_false(access_pattern_is_suspect(&tile, 64));
	assert_true(pattern_of(64, 1, 400).miss_share < 0.25);
	assert_int_equal(pattern_of(0, 1, 1).kind, PATTERN_IRREGULAR);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(x86_64_accesses_are_read),
		cmocka_unit_test(aarch64_accesses_are_read),
		cmocka_unit_test(addresses_follow_the_arithmetic_of_a_block),
		cmocka_unit_test(a_stride_is_that_of_the_source_however_it_is_unrolled),
		cmocka_unit_test(what_fits_the_cache_or_has_no_order_is_not_wasteful),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
