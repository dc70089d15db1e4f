#include "agent/binary/fde_index.h"

#include <dwarf.h>
#include <elfutils/libdw.h>

#include "core/base/map.h"

enum {
	FORMAT_MASK = 0x0f,
	BASE_MASK = 0x70
};

/* The pointer encodings of the Linux Standard Base, "DWARF Exception Header Encoding". */
static uint64_t read_encoded(struct cursor *cursor, uint8_t encoding, bool is_64_bit)
{
	switch (encoding & FORMAT_MASK) {
	case DW_EH_PE_absptr:
		return is_64_bit ? cursor_u64(cursor) : cursor_u32(cursor);
	case DW_EH_PE_uleb128:
		return cursor_uleb(cursor);
	case DW_EH_PE_sleb128:
		return (uint64_t)cursor_sleb(cursor);
	case DW_EH_PE_udata2:
		return cursor_u16(cursor);
	case DW_EH_PE_sdata2:
		return (uint64_t)(int16_t)cursor_u16(cursor);
	case DW_EH_PE_udata4:
		return cursor_u32(cursor);
	case DW_EH_PE_sdata4:
		return (uint64_t)(int32_t)cursor_u32(cursor);
	default:
		return cursor_u64(cursor);
	}
}

static uint8_t address_encoding(const Dwarf_CIE *cie, bool is_64_bit)
{
	struct cursor data = cursor_over(cie->augmentation_data, cie->augmentation_data_size);

	for (const char *letter = cie->augmentation; *letter; letter++) {
		if (*letter == 'R')
			return cursor_u8(&data);
		if (*letter == 'L')
			cursor_u8(&data);
		if (*letter == 'P')
			read_encoded(&data, cursor_u8(&data), is_64_bit);
	}
	return DW_EH_PE_absptr;
}

static struct address_range read_range(const Dwarf_FDE *fde, uint64_t field_address,
				       uint8_t encoding, bool is_64_bit)
{
	struct cursor cursor = cursor_over(fde->start, (size_t)(fde->end - fde->start));
	uint64_t start = read_encoded(&cursor, encoding, is_64_bit);
	uint64_t size = read_encoded(&cursor, encoding, is_64_bit);

	if ((encoding & BASE_MASK) == DW_EH_PE_pcrel)
		start += field_address;
	return (struct address_range){start, cursor.failed ? start : start + size};
}

void fde_index_init(struct fde_index *index, const struct elf_file *file)
{
	AUTO(map) struct map encodings = {0}; /* by the offset of their CIE */
	bool is_64_bit = file->header.e_ident[EI_CLASS] == ELFCLASS64;
	GElf_Shdr header;
	Elf_Data *data = elf_rawdata(elf_file_section(file, ".eh_frame", &header), NULL);
	Dwarf_CFI_Entry entry;
	Dwarf_Off next = 0;

	for (Dwarf_Off offset = 0;
	     data && dwarf_next_cfi(file->header.e_ident, data, true, offset, &next, &entry) == 0;
	     offset = next) {
		if (dwarf_cfi_cie_p(&entry)) {
			map_put(&encodings, offset, address_encoding(&entry.cie, is_64_bit));
			continue;
		}

		uint32_t encoding = map_get(&encodings, entry.fde.CIE_pointer);
		uint64_t field_address =
			header.sh_addr + (uint64_t)(entry.fde.start - (const uint8_t *)data->d_buf);
		struct address_range range =
			read_range(&entry.fde, field_address, (uint8_t)encoding, is_64_bit);

		if (encoding != NO_INDEX && range.end > range.start)
			VECTOR_PUSH(&index->ranges, range);
	}
	VECTOR_SORT_BY(&index->ranges, start);
}

void fde_index_deinit(struct fde_index *index)
{
	vector_deinit(&index->ranges);
}

const struct address_range *fde_index_find(const struct fde_index *index, uint64_t elf_addr)
{
	size_t before = VECTOR_UPPER_BOUND(&index->ranges, start, elf_addr);
	const struct address_range *range = before ? &index->ranges.items[before - 1] : NULL;

	return range && elf_addr < range->end ? range : NULL;
}
