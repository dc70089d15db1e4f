#include "agent/binary/elf_file.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <sys/mman.h>

#include "core/base/buffer.h"
#include "core/base/file.h"
#include "core/base/memory.h"
#include "core/base/text.h"

char *build_id_format(struct cursor bytes)
{
	struct buffer text = {0};

	while (bytes.left) {
		uint8_t byte = cursor_u8(&bytes);

		buffer_append_byte(&text, "0123456789abcdef"[byte >> 4]);
		buffer_append_byte(&text, "0123456789abcdef"[byte & 15]);
	}
	return text.bytes;
}

/*
 * A debug file keeps the binary's segments, but not where they were in its file. Linkers put each
 * at the first offset after the one before that agrees with its address.
 */
static uint64_t original_offset(const GElf_Phdr *segment, uint64_t previous_end)
{
	return previous_end + (segment->p_vaddr - previous_end) % (segment->p_align ?: 1);
}

static void read_segments(struct elf_file *file)
{
	uint64_t previous_end = 0;
	size_t count = 0;
	GElf_Phdr segment;

	elf_getphdrnum(file->elf, &count);
	for (size_t i = 0; i < count && gelf_getphdr(file->elf, (int)i, &segment); i++) {
		file->has_interpreter |= segment.p_type == PT_INTERP;
		/* Code with data behind it, in one segment, is no sign of a debug file. */
		if (segment.p_type == PT_LOAD && segment.p_filesz < segment.p_memsz &&
		    !(segment.p_flags & PF_W)) {
			segment.p_offset = original_offset(&segment, previous_end);
			segment.p_filesz = 0;
		}
		if (segment.p_type == PT_LOAD)
			previous_end = segment.p_offset + segment.p_memsz;
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X))
			VECTOR_PUSH(&file->code_segments, segment);
		if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W)) {
			file->data_start = file->data_end ? file->data_start : segment.p_vaddr;
			file->data_end = segment.p_vaddr + segment.p_memsz;
		}
	}
}

struct elf_file *elf_file_open(int fd)
{
	AUTO(elf_file) struct elf_file *file = NEW(struct elf_file);
	const void *build_id = NULL;

	file->fd = fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if (file->fd >= 0)
		file->elf = elf_begin(file->fd, ELF_C_READ_MMAP, NULL);
	if (!file->elf || !gelf_getehdr(file->elf, &file->header))
		return NULL;
	if (file->header.e_ident[EI_DATA] == ELFDATA2LSB)
		file->arch = arch_find(file->header.e_machine);
	read_segments(file);

	ssize_t size = dwelf_elf_gnu_build_id(file->elf, &build_id);

	if (size > 0)
		file->build_id = build_id_format(cursor_over(build_id, (size_t)size));
	return TAKE(file);
}

struct elf_file *elf_file_open_path(const char *path)
{
	AUTO_FD int fd = file_open_regular(path);

	return elf_file_open(fd);
}

struct elf_file *elf_file_open_bytes(const void *bytes, size_t size)
{
	AUTO_FD int fd = memfd_create("elf", MFD_CLOEXEC);

	return file_write_all(fd, bytes, size) ? elf_file_open(fd) : NULL;
}

void elf_file_destroy(struct elf_file *file)
{
	if (!file)
		return;
	elf_end(file->elf);
	fd_close(&file->fd);
	VECTOR_EACH(bytes, &file->inflated)
		free(*bytes);
	vector_deinit(&file->inflated);
	free(file->build_id);
	vector_deinit(&file->code_segments);
	vector_deinit(&file->lent_code);
	free(file);
}

bool elf_file_has_code(const struct elf_file *file)
{
	return file->code_segments.count && file->code_segments.items[0].p_filesz;
}

bool elf_file_equals(const struct elf_file *left, const struct elf_file *right)
{
	size_t left_size = 0;
	size_t right_size = 0;

	if (!left || !right || file_is_same(left->fd, right->fd))
		return !left == !right;

	const char *left_image = elf_rawfile(left->elf, &left_size);
	const char *right_image = elf_rawfile(right->elf, &right_size);

	return left_image && right_image && left_size == right_size &&
	       memcmp(left_image, right_image, left_size) == 0;
}

Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header)
{
	size_t names = 0;
	GElf_Shdr ignored;

	if (!header)
		header = &ignored;
	elf_getshdrstrndx(file->elf, &names);
	for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
		if (gelf_getshdr(section, header) && header->sh_type != SHT_NOBITS &&
		    text_equals(elf_strptr(file->elf, names, header->sh_name), name))
			return section;
	}
	return NULL;
}

struct cursor elf_file_section_bytes(const struct elf_file *file, const char *name)
{
	const Elf_Data *data = elf_rawdata(elf_file_section(file, name, NULL), NULL);

	return data && data->d_buf ? cursor_over(data->d_buf, data->d_size) : (struct cursor){0};
}

bool elf_file_has_debug_section(const struct elf_file *file, const char *name)
{
	AUTO_FREE char *plain = text_format(".debug_%s", name);
	AUTO_FREE char *compressed = text_format(".zdebug_%s", name);

	return elf_file_section(file, plain, NULL) || elf_file_section(file, compressed, NULL);
}

uint64_t elf_file_offset_to_address(const struct elf_file *file, uint64_t file_offset,
				    uint64_t size)
{
	uint64_t best_overlap = 0;
	uint64_t difference = 0;

	/* A mapping starts on a page, and with lld that page also holds the segment before. */
	VECTOR_EACH(segment, &file->code_segments) {
		uint64_t segment_end = segment->p_offset + segment->p_memsz;
		uint64_t start = file_offset > segment->p_offset ? file_offset : segment->p_offset;
		uint64_t end = file_offset + size < segment_end ? file_offset + size : segment_end;

		if (end > start && end - start > best_overlap) {
			best_overlap = end - start;
			difference = segment->p_vaddr - segment->p_offset;
		}
	}
	return difference;
}

struct code_view elf_file_code(const struct elf_file *file, uint64_t elf_addr, uint64_t size)
{
	size_t image_size = 0;
	const char *image = elf_rawfile(file->elf, &image_size);

	VECTOR_EACH(segment, &file->code_segments) {
		uint64_t inside = elf_addr - segment->p_vaddr;
		struct cursor bytes = cursor_over(image, image ? image_size : 0);

		if (inside >= segment->p_filesz)
			continue;
		if (size > segment->p_filesz - inside)
			size = segment->p_filesz - inside;
		cursor_bytes(&bytes, segment->p_offset + inside);

		const void *code = cursor_bytes(&bytes, size);

		if (!bytes.failed)
			return (struct code_view){.bytes = code, .size = size, .address = elf_addr};
	}
	return (struct code_view){.address = elf_addr};
}

struct code_view elf_file_code_around(const struct elf_file *file, uint64_t elf_addr)
{
	VECTOR_EACH(segment, &file->code_segments) {
		if (elf_addr - segment->p_vaddr < segment->p_filesz)
			return elf_file_code(file, segment->p_vaddr, segment->p_filesz);
	}
	return (struct code_view){0};
}

static uint8_t *copy_lent_code(const struct elf_file *file, uint64_t elf_addr, uint64_t size)
{
	VECTOR_EACH(code, &file->lent_code) {
		uint64_t inside = elf_addr - code->address;

		if (inside < code->size && size <= code->size - inside)
			return memory_copy(code->bytes + inside, size);
	}
	return NULL;
}

uint8_t *elf_file_copy_code(const struct elf_file *file, uint64_t elf_addr, uint64_t size)
{
	struct code_view code = elf_file_code(file, elf_addr, size);

	if (size == 0 || code.size != size)
		return size ? copy_lent_code(file, elf_addr, size) : NULL;

	AUTO_FREE uint8_t *copy = NEW_ARRAY(uint8_t, size + 1);
	off_t offset = (const char *)code.bytes - elf_rawfile(file->elf, NULL);

	return pread(file->fd, copy, size, offset) == (ssize_t)size ? TAKE(copy) : NULL;
}
