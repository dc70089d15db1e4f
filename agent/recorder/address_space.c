#include "agent/recorder/address_space.h"

/* Replaces the mappings [first, last) with `count` others. */
static void splice_in(struct address_space *space, size_t first, size_t last,
		      const struct mapping *replacements, size_t count)
{
	size_t after = space->mappings.count - last;

	VECTOR_RESERVE(&space->mappings, first + count + after);

	struct mapping *items = space->mappings.items;

	memmove(items + first + count, items + last, after * sizeof(*items));
	memcpy(items + first, replacements, count * sizeof(*items));
	space->mappings.count = first + count + after;
}

static uint64_t bias_of(const struct mapping_record *record, const struct binary *binary)
{
	uint64_t file_base = record->start - record->file_offset;

	if (binary->kind == MODULE_JIT)
		return 0;
	if (!binary->file)
		return file_base;
	return file_base -
	       elf_file_offset_to_address(binary->file, record->file_offset, record->size);
}

void address_space_map(struct address_space *space, const struct mapping_record *record,
		       struct binary *binary)
{
	const struct mapping added = {record->start, record->start + record->size,
				      bias_of(record, binary), binary};
	const struct mapping *items = space->mappings.items;
	struct mapping pieces[3];
	size_t count = 0;

	if (added.end <= added.start)
		return;

	size_t first = VECTOR_UPPER_BOUND(&space->mappings, end, added.start);
	size_t last = VECTOR_UPPER_BOUND(&space->mappings, start, added.end - 1);

	if (first < last && items[first].start < added.start) {
		pieces[count] = items[first];
		pieces[count++].end = added.start;
	}
	pieces[count++] = added;
	if (first < last && items[last - 1].end > added.end) {
		pieces[count] = items[last - 1];
		pieces[count++].start = added.end;
	}
	splice_in(space, first, last, pieces, count);
}

const struct mapping *address_space_find(const struct address_space *space, uint64_t runtime_addr)
{
	size_t before = VECTOR_UPPER_BOUND(&space->mappings, start, runtime_addr);
	const struct mapping *mapping = before ? &space->mappings.items[before - 1] : NULL;

	return mapping && runtime_addr < mapping->end ? mapping : NULL;
}

void address_space_copy(struct address_space *space, const struct address_space *original)
{
	space->mappings.count = 0;
	VECTOR_EACH(mapping, &original->mappings)
		VECTOR_PUSH(&space->mappings, *mapping);
}

void address_space_deinit(struct address_space *space)
{
	vector_deinit(&space->mappings);
}
