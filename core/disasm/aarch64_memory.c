#include "core/disasm/aarch64.h"
#include "core/disasm/memory_step.h"

enum indexing {
	BY_OFFSET,
	AFTERWARDS,
	BEFOREHAND,
};

#define BIT(word, bit) aarch64_field(word, bit, 1)
#define TARGET(word) aarch64_field(word, 0, 5)
#define BASE(word) aarch64_field(word, 5, 5)
#define SECOND_TARGET(word) aarch64_field(word, 10, 5)
#define SOURCE(word) aarch64_field(word, 16, 5)

/* Where a field cannot name the stack pointer, 31 is the zero register. */
static int8_t unless_zero(uint32_t number)
{
	return (int8_t)(number == AARCH64_SP ? NO_REGISTER : (int)number);
}

static void change(struct memory_step *step, uint32_t number)
{
	if (number < AARCH64_SP)
		step->changed_registers |= UINT64_C(1) << number;
}

static void set_result(struct memory_step *step, int8_t number, struct linear_sum value)
{
	if (number == NO_REGISTER)
		return;
	step->changed_registers |= UINT64_C(1) << number;
	step->result = number;
	step->value = value;
}

static void set_access(struct memory_step *step, uint32_t word, unsigned size, bool is_load)
{
	step->size = (uint16_t)size;
	step->reads = is_load;
	step->writes = !is_load;
	step->address = linear_offset((int)BASE(word), 0);
}

static void set_indexing(struct memory_step *step, enum indexing indexing, int64_t offset)
{
	if (indexing != AFTERWARDS)
		step->address.displacement = offset;
	if (indexing != BY_OFFSET)
		set_result(step, step->address.base, linear_offset(step->address.base, offset));
}

/* The modes of loads and stores: 1 and 3 write the base back. */
static enum indexing indexing_of(uint32_t mode)
{
	static const enum indexing indexings[] = {BY_OFFSET, AFTERWARDS, BY_OFFSET, BEFOREHAND};

	return indexings[mode];
}

/* Returns false for an extension of bytes or halves. */
static bool set_extended_index(struct linear_sum *sum, uint32_t word, unsigned shift)
{
	uint32_t option = aarch64_field(word, 13, 3);

	sum->index = unless_zero(SOURCE(word));
	sum->scale = INT64_C(1) << shift;
	if ((option & 3) == 2)
		sum->width = option & 4 ? INDEX_SIGNED_32 : INDEX_UNSIGNED_32;
	return option & 2;
}

/* Also the ordered loads and stores, and compare-and-swap. */
static void read_exclusive(uint32_t word, struct memory_step *step)
{
	bool is_pair = !BIT(word, 23) && BIT(word, 21);
	bool swaps = BIT(word, 21) && (BIT(word, 23) || !BIT(word, 31));
	bool is_load = BIT(word, 22);

	set_access(step, word, is_pair ? 8U << BIT(word, 30) : 1U << aarch64_field(word, 30, 2),
		   is_load);
	step->is_atomic = swaps || !BIT(word, 23);
	step->reads |= swaps;
	step->writes |= swaps;
	if (swaps || (!is_load && !BIT(word, 23)))
		change(step, SOURCE(word));
	else if (is_load)
		change(step, TARGET(word));
	if (is_pair && (swaps || is_load))
		change(step, swaps ? SOURCE(word) + 1 : SECOND_TARGET(word));
}

static void read_pair(uint32_t word, struct memory_step *step)
{
	bool is_vector = BIT(word, 26);
	unsigned size = 4U << (is_vector ? aarch64_field(word, 30, 2) : BIT(word, 31));

	set_access(step, word, 2 * size, BIT(word, 22));
	set_indexing(step, indexing_of(aarch64_field(word, 23, 2)),
		     aarch64_signed_field(word, 15, 7) * size);
	if (step->reads && !is_vector) {
		change(step, TARGET(word));
		change(step, SECOND_TARGET(word));
	}
}

static void read_atomic(uint32_t word, struct memory_step *step)
{
	bool only_loads = aarch64_field(word, 12, 4) == 0xc; /* ldapr */

	set_access(step, word, 1U << aarch64_field(word, 30, 2), true);
	step->writes = !only_loads;
	step->is_atomic = !only_loads;
	change(step, TARGET(word));
}

/* `is_unscaled` for the ordered forms, whose other bits read as if they had a large offset. */
static void read_single(uint32_t word, bool is_unscaled, struct memory_step *step)
{
	bool is_vector = BIT(word, 26);
	uint32_t operation = aarch64_field(word, 22, 2);
	unsigned shift = is_vector && (operation & 2) ? 4 : aarch64_field(word, 30, 2);

	if (!is_vector && shift == 3 && operation == 2)
		return; /* a prefetch */
	set_access(step, word, 1U << shift, is_vector ? operation & 1 : operation != 0);
	if (step->reads && !is_vector)
		change(step, TARGET(word));
	if (BIT(word, 24) && !is_unscaled)
		step->address.displacement = (int64_t)aarch64_field(word, 10, 12) << shift;
	else if (BIT(word, 21))
		set_extended_index(&step->address, word, BIT(word, 12) ? shift : 0);
	else
		set_indexing(step, indexing_of(aarch64_field(word, 10, 2)),
			     aarch64_signed_field(word, 12, 9));
}

static unsigned structure_bytes(uint32_t word)
{
	static const uint8_t registers[16] = {
		[0] = 4, [2] = 4, [4] = 3, [6] = 3, [7] = 1, [8] = 2, [10] = 2};
	unsigned shift = aarch64_field(word, 14, 2);

	if (!BIT(word, 24))
		return registers[aarch64_field(word, 12, 4)] * (8U << BIT(word, 30));
	if (shift == 3)
		shift = aarch64_field(word, 10, 2);
	else if (shift == 2)
		shift += BIT(word, 10);
	return ((BIT(word, 13) << 1 | BIT(word, 21)) + 1) << shift;
}

/* ld1 to ld4, and their stores. */
static void read_structures(uint32_t word, struct memory_step *step)
{
	set_access(step, word, structure_bytes(word), BIT(word, 22));
	if (!BIT(word, 23))
		return;
	set_indexing(step, AFTERWARDS, SOURCE(word) == AARCH64_SP ? step->size : 0);
	step->value.index = unless_zero(SOURCE(word));
	step->value.scale = 1;
}

static void read_transfer(uint32_t word, struct memory_step *step)
{
	if ((word & 0x3f000000) == 0x08000000)
		read_exclusive(word, step);
	else if ((word & 0x3a000000) == 0x28000000)
		read_pair(word, step);
	else if ((word & 0x3f200c00) == 0x38200000)
		read_atomic(word, step);
	else if ((word & 0x3f200c00) == 0x19000000)
		read_single(word, true, step);
	else if ((word & 0x3a000000) == 0x38000000 && (word & 0x01200400) != 0x00200400)
		read_single(word, false, step);
	else if ((word & 0xbe000000) == 0x0c000000)
		read_structures(word, step);
	else if ((word & 0x3b000000) == 0x18000000)
		change(step, TARGET(word)); /* a constant from the code */
	else
		step->changed_registers = UINT64_MAX;
}

/* Returns false for anything but an addition or a subtraction that a linear sum can hold. */
static bool read_sum(uint32_t word, struct memory_step *step)
{
	int64_t sign = BIT(word, 30) ? -1 : 1;
	struct linear_sum sum = linear_offset((int)BASE(word), 0);
	int8_t target = BIT(word, 29) ? unless_zero(TARGET(word)) : (int8_t)TARGET(word);

	if ((word & 0x1f800000) == 0x11000000) {
		sum.displacement = sign * (aarch64_field(word, 10, 12) << 12 * BIT(word, 22));
	} else if ((word & 0x1fe08000) == 0x0b000000) {
		sum = (struct linear_sum){unless_zero(BASE(word)), unless_zero(SOURCE(word)),
					  .scale = INT64_C(1) << aarch64_field(word, 10, 5)};
		target = unless_zero(TARGET(word));
	} else if ((word & 0x1fe00000) != 0x0b200000 ||
		   !set_extended_index(&sum, word, aarch64_field(word, 10, 3))) {
		return false;
	}
	sum.scale *= sign;
	set_result(step, target, sum);
	return true;
}

/* Of the floating-point and vector instructions, only conversions and moves set a general register.
 */
static bool may_set_target(uint32_t word)
{
	if ((word & 0x1c000000) == 0x14000000)
		return (word & 0xfff00000) == 0xd5300000; /* of branches and system ones, mrs */
	if ((word & 0x0e000000) != 0x0e000000)
		return true;
	return (word & 0x5f20fc00) == 0x1e200000 || (word & 0x5f200000) == 0x1e000000 ||
	       (word & 0xbfe0ec00) == 0x0e002c00;
}

static void read_computation(uint32_t word, uint64_t address, struct memory_step *step)
{
	int8_t target = unless_zero(TARGET(word));
	int64_t pages = aarch64_signed_field(word, 5, 19) * 4 + aarch64_field(word, 29, 2);

	step->is_narrow = !BIT(word, 31);
	if ((word & 0x9f000000) == 0x90000000) /* adrp */
		set_result(
			step, target,
			linear_offset(IMAGE_REGISTER, ((int64_t)(address >> 12) + pages) * 4096));
	else if ((word & 0x7fe0ffe0) == 0x2a0003e0) /* mov */
		set_result(step, target, linear_offset(unless_zero(SOURCE(word)), 0));
	else if ((word & 0xfffffc00) == 0x93407c00) /* sxtw */
		set_result(step, target,
			   (struct linear_sum){NO_REGISTER, unless_zero(BASE(word)),
					       INDEX_SIGNED_32, 1});
	else if (word == AARCH64_SVC_0)
		change(step, 0);
	else if (!read_sum(word, step) && may_set_target(word))
		change(step, TARGET(word));
}

struct memory_step aarch64_memory_step(const struct code_view *code, uint64_t address)
{
	struct memory_step step = {.result = NO_REGISTER};
	uint32_t word = aarch64_word_at(code, address);

	if ((word & 0x0a000000) == 0x08000000)
		read_transfer(word, &step);
	else
		read_computation(word, address, &step);
	return step;
}
