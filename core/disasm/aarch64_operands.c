/* What AArch64 instructions do with fixed addresses and with the stack. */
#include "core/base/cursor.h"
#include "core/disasm/aarch64.h"

enum {
	/* The unit of `adrp`, whatever size the kernel's pages have. */
	ADRP_BYTES = 4096,
	LOOK_BACK_WORDS = 32,
	/* In a stub, an `add` and perhaps an `autia1716` lie between the load and the jump. */
	STUB_LOOK_BACK_WORDS = 3,
	REGISTER_BYTES = 8,
};

uint32_t aarch64_word_at(const struct code_view *code, uint64_t address)
{
	struct cursor cursor = cursor_over(code->bytes, code->size);

	cursor_bytes(&cursor, address - code->address);
	return cursor_u32(&cursor);
}

static int target_of(uint32_t word)
{
	return (int)aarch64_field(word, 0, 5);
}

static int base_of(uint32_t word)
{
	return (int)aarch64_field(word, 5, 5);
}

/* Of `adr` and `adrp`. */
static uint64_t distance_of(uint32_t word)
{
	return (uint64_t)(aarch64_signed_field(word, 5, 19) * 4 + aarch64_field(word, 29, 2));
}

/* Adds what the latest `adrp` before `address` has put into a register. 0 if there is none. */
static uint64_t add_page(const struct code_view *code, uint64_t address, int number,
			 uint32_t offset)
{
	for (int i = 0; i < LOOK_BACK_WORDS; i++) {
		address -= AARCH64_WORD_BYTES;

		uint32_t word = aarch64_word_at(code, address);

		if ((word & 0x9f000000) == 0x90000000 && target_of(word) == number)
			return (address / ADRP_BYTES + distance_of(word)) * ADRP_BYTES + offset;
	}
	return 0;
}

uint64_t aarch64_computed_address(const struct code_view *code, uint64_t address)
{
	uint32_t word = aarch64_word_at(code, address);

	if ((word & 0x9f000000) == 0x10000000) /* adr */
		return address + distance_of(word);
	if ((word & 0xffc00000) == 0x91000000) /* add xd, xn, #offset */
		return add_page(code, address, base_of(word), aarch64_field(word, 10, 12));
	return 0;
}

uint64_t aarch64_jump_slot(const struct code_view *code, uint64_t address)
{
	if (aarch64_word_at(code, address) != 0xd61f0220) /* br x17 */
		return 0;
	for (int i = 0; i < STUB_LOOK_BACK_WORDS; i++) {
		address -= AARCH64_WORD_BYTES;

		uint32_t word = aarch64_word_at(code, address);

		if ((word & 0xffc003ff) == 0xf9400211) /* ldr x17, [x16, #offset] */
			return add_page(code, address, base_of(word),
					aarch64_field(word, 10, 12) * REGISTER_BYTES);
	}
	return 0;
}

/* `add` and `sub` of a constant, which `mov` to or from sp is too. */
static struct stack_effect effect_of_addition(uint32_t word)
{
	int64_t size = (int64_t)aarch64_field(word, 10, 12) << 12 * aarch64_field(word, 22, 1);
	int64_t amount = aarch64_field(word, 30, 1) ? -size : size;

	if (target_of(word) == AARCH64_FP && base_of(word) == AARCH64_SP)
		return (struct stack_effect){STACK_SET_FRAME, .offset = amount};
	if (target_of(word) != AARCH64_SP)
		return (struct stack_effect){STACK_UNTOUCHED};
	if (base_of(word) == AARCH64_SP)
		return (struct stack_effect){STACK_MOVE, .move = amount};
	if (base_of(word) == AARCH64_FP)
		return (struct stack_effect){STACK_FROM_FRAME, .offset = amount};
	return (struct stack_effect){STACK_UNPREDICTABLE};
}

/* `mode` is 1 to move the base after the access, 3 to move it before, and else not at all. */
static struct stack_effect effect_of_access(uint32_t word, int64_t offset, uint32_t mode)
{
	return (struct stack_effect){
		.action = aarch64_field(word, 22, 1) ? STACK_LOAD : STACK_STORE,
		.move = mode & 1 ? offset : 0,
		.offset = mode == 1 ? 0 : offset,
		.numbers = {-1, -1},
	};
}

static struct stack_effect effect_of_pair(uint32_t word)
{
	uint32_t width = aarch64_field(word, 30, 2);
	bool is_vector = aarch64_field(word, 26, 1);
	int64_t unit = 4 << (is_vector ? width : width / 2);
	struct stack_effect effect = effect_of_access(
		word, aarch64_signed_field(word, 15, 7) * unit, aarch64_field(word, 23, 2));

	if (!is_vector && unit == REGISTER_BYTES) {
		effect.numbers[0] = target_of(word);
		effect.numbers[1] = (int)aarch64_field(word, 10, 5);
	}
	return effect;
}

static struct stack_effect effect_of_single(uint32_t word, int64_t offset, uint32_t mode)
{
	struct stack_effect effect = effect_of_access(word, offset, mode);

	if ((word & 0xc4800000) == 0xc0000000) /* a whole general register */
		effect.numbers[0] = target_of(word);
	return effect;
}

/* By a register, by a mask, or by the length of a vector. */
static bool moves_stack_pointer_otherwise(uint32_t word)
{
	bool is_extended_add = (word & 0xbfe00000) == 0x8b200000;
	bool is_and = (word & 0xff800000) == 0x92000000;
	bool is_addvl = (word & 0xffa0f000) == 0x04205000;

	return target_of(word) == AARCH64_SP && (is_extended_add || is_and || is_addvl);
}

struct stack_effect aarch64_stack_effect(const struct code_view *code, uint64_t address)
{
	uint32_t word = aarch64_word_at(code, address);

	if (word == AARCH64_NOP)
		return (struct stack_effect){STACK_PADDING};
	if ((word & 0xbf800000) == 0x91000000)
		return effect_of_addition(word);
	if (moves_stack_pointer_otherwise(word))
		return (struct stack_effect){STACK_UNPREDICTABLE};
	if (base_of(word) != AARCH64_SP)
		return (struct stack_effect){STACK_UNTOUCHED};
	if ((word & 0x3a000000) == 0x28000000) /* ldp, stp */
		return effect_of_pair(word);
	if ((word & 0x3b200000) == 0x38000000) /* ldr, str, ldur, stur: an offset in bytes */
		return effect_of_single(word, aarch64_signed_field(word, 12, 9),
					aarch64_field(word, 10, 2));
	if ((word & 0xff800000) == 0xf9000000) /* ldr, str: an offset in registers */
		return effect_of_single(word, (int64_t)aarch64_field(word, 10, 12) * REGISTER_BYTES,
					0);
	return (struct stack_effect){STACK_UNTOUCHED};
}
