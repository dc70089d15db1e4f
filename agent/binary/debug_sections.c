#include "agent/binary/debug_sections.h"

#include <libdeflate.h>
#include <zstd.h>

#include "core/base/text.h"

enum {
	COMPRESSED_WITH_ZSTD = 2, /* ELFCOMPRESS_ZSTD, which older headers and libdw do not know */
	RATIO_LIMIT = 1032	  /* the best that deflate can do */
};

static bool is_unused(const char *name, enum debug_use use)
{
	static const char *const names[] = {
		".debug_loc",	   ".debug_loclists", ".debug_macro",	".debug_macinfo",
		".debug_pubnames", ".debug_pubtypes", ".debug_aranges", ".debug_frame",
	};

	if (use == DEBUG_FOR_FRAMES)
		return !text_equals(name, ".debug_frame");
	return text_index(name, names, ARRAY_LENGTH(names)) >= 0;
}

static bool inflate_into(const GElf_Chdr *packing, struct cursor packed, void *out)
{
	if (packing->ch_type == COMPRESSED_WITH_ZSTD)
		return ZSTD_decompress(out, packing->ch_size, packed.next, packed.left) ==
		       packing->ch_size;

	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	bool is_whole = inflater && packing->ch_type == ELFCOMPRESS_ZLIB &&
			libdeflate_zlib_decompress(inflater, packed.next, packed.left, out,
						   packing->ch_size, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return is_whole;
}

/* On any failure the section is left as it is, for libdw to deal with. */
static void inflate_section(struct elf_file *file, Elf_Scn *section, GElf_Shdr *header)
{
	Elf_Data *data = elf_getdata(section, NULL);
	GElf_Chdr packing;

	if (!data || !gelf_getchdr(section, &packing) ||
	    packing.ch_size / RATIO_LIMIT > data->d_size)
		return;

	struct cursor packed = cursor_over(data->d_buf, data->d_size);
	AUTO_FREE void *bytes = malloc(packing.ch_size);

	cursor_bytes(&packed, gelf_fsize(file->elf, ELF_T_CHDR, 1, EV_CURRENT));
	if (!bytes || !inflate_into(&packing, packed, bytes))
		return;
	data->d_buf = bytes;
	data->d_size = packing.ch_size;
	data->d_type = ELF_T_BYTE;
	header->sh_flags &= ~(GElf_Xword)SHF_COMPRESSED;
	VECTOR_PUSH(&file->inflated, TAKE(bytes));
}

struct hidden_section {
	Elf_Scn *section;
	GElf_Shdr header;
};

/* libdw would open whatever such a link names, with any rights and whatever its build id. */
static Dwarf *begin_without_links(struct elf_file *file, size_t names)
{
	AUTO_VECTOR VECTOR(struct hidden_section) hidden = {0};
	GElf_Shdr header;

	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(file->elf, names, header.sh_name)
					   : NULL;

		/* libdw also takes the name with some prefixes and suffixes. */
		if (!name || !strstr(name, "gnu_debugaltlink"))
			continue;
		VECTOR_PUSH(&hidden, (struct hidden_section){section, header});
		header.sh_type = SHT_NOBITS;
		gelf_update_shdr(section, &header);
	}

	Dwarf *dwarf = dwarf_begin_elf(file->elf, DWARF_C_READ, NULL);

	VECTOR_EACH(link, &hidden)
		gelf_update_shdr(link->section, &link->header);
	return dwarf;
}

Dwarf *debug_sections_open(struct elf_file *file, enum debug_use use)
{
	size_t names = 0;
	GElf_Shdr header;

	elf_getshdrstrndx(file->elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		const char *name = gelf_getshdr(section, &header)
					   ? elf_strptr(file->elf, names, header.sh_name)
					   : NULL;

		if (!name || !text_starts_with(name, ".debug_") ||
		    !(header.sh_flags & SHF_COMPRESSED))
			continue;
		if (is_unused(name, use))
			header.sh_type = SHT_NOBITS;
		else
			inflate_section(file, section, &header);
		/* libelf keeps its own copy of the headers, so the file is not touched. */
		gelf_update_shdr(section, &header);
	}
	return begin_without_links(file, names);
}
