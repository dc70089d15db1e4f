#include "core/findings/kept_code.h"

#include <string.h>

#include "core/disasm/architecture.h"

enum {
	ADDRESS_BITS = 44,
	X86_CALL_BYTES = 5,
};

/* Keys of huge addresses may collide, so whatever is found is checked. */
static uint64_t key_of(uint32_t module, uint64_t address)
{
	return (uint64_t)module << ADDRESS_BITS | (address & ((1ULL << ADDRESS_BITS) - 1));
}

static void make_index(struct kept_code *code)
{
	const struct profile *profile = code->profile;

	code->is_indexed = true;
	for (uint32_t i = 0; i < profile->code.count; i++) {
		const struct code_range *range = &profile->code.items[i];

		VECTOR_PUSH(&code->ranges,
			    (struct kept_entry){key_of(range->module, range->address), i});
	}
	for (uint32_t i = 0; i < profile->code_labels.count; i++) {
		const struct code_label *label = &profile->code_labels.items[i];

		VECTOR_PUSH(&code->labels,
			    (struct kept_entry){key_of(label->module, label->address), i});
	}
	VECTOR_SORT_BY(&code->ranges, key);
	VECTOR_SORT_BY(&code->labels, key);
}

/* The `size` bytes before a location. They have no size if they were not kept. */
static struct code_view bytes_before(struct kept_code *code, const struct location *location,
				     size_t size)
{
	if (!code->is_indexed)
		make_index(code);

	uint64_t start = location->address - size;
	size_t before = VECTOR_UPPER_BOUND(&code->ranges, key, key_of(location->module, start));

	if (before == 0)
		return (struct code_view){0};

	const struct code_range *range =
		&code->profile->code.items[code->ranges.items[before - 1].row];
	uint64_t offset = start - range->address;

	if (range->module != location->module || offset >= range->bytes.size ||
	    range->bytes.size - offset < size)
		return (struct code_view){0};
	return (struct code_view){(const uint8_t *)range->bytes.bytes + offset, size, start};
}

static const struct architecture *architecture_at(const struct profile *profile,
						  const struct location *location)
{
	return architecture_find(
		profile_string(profile, profile->modules.items[location->module].arch));
}

const char *kept_code_callee(struct kept_code *code, const struct location *location)
{
	const struct architecture *architecture = architecture_at(code->profile, location);
	struct instruction call;

	if (!architecture)
		return NULL;

	size_t size =
		architecture == &architecture_x86_64 ? X86_CALL_BYTES : architecture->unit_bytes;
	struct code_view view = bytes_before(code, location, size);

	if (view.size == 0 || !architecture->decode(&view, view.address, &call) ||
	    call.flow != FLOW_CALL || call.size != size)
		return NULL;

	uint64_t key = key_of(location->module, call.target);
	size_t before = VECTOR_UPPER_BOUND(&code->labels, key, key);

	if (before == 0 || code->labels.items[before - 1].key != key)
		return NULL;
	return profile_string(
		code->profile,
		code->profile->code_labels.items[code->labels.items[before - 1].row].name);
}

bool kept_code_pauses(struct kept_code *code, const struct location *location)
{
	static const struct {
		const struct architecture *architecture;
		const char *bytes;
	} pauses[] = {
		{&architecture_x86_64, "\xf3\x90"},	     /* pause */
		{&architecture_aarch64, "\x3f\x20\x03\xd5"}, /* yield */
		{&architecture_aarch64, "\x5f\x20\x03\xd5"}, /* wfe */
	};
	const struct architecture *architecture = architecture_at(code->profile, location);

	for (size_t i = 0; i < ARRAY_LENGTH(pauses); i++) {
		if (pauses[i].architecture != architecture)
			continue;

		struct code_view view = bytes_before(code, location, strlen(pauses[i].bytes));

		if (view.size && memcmp(view.bytes, pauses[i].bytes, view.size) == 0)
			return true;
	}
	return false;
}

void kept_code_deinit(struct kept_code *code)
{
	vector_deinit(&code->ranges);
	vector_deinit(&code->labels);
}
