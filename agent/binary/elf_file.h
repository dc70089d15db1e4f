/*
 * An ELF file, mapped for reading. libelf is not thread-safe, so each thread opens its own, and
 * the process calls elf_version() before it starts threads.
 */
#pragma once

#include <gelf.h>

#include "agent/arch/arch.h"
#include "core/base/cursor.h"
#include "core/base/vector.h"
#include "core/disasm/instruction.h"

/* Names the file that dwz moved shared debug info to: a path, a NUL and a build id. */
#define SHARED_DEBUG_LINK_SECTION ".gnu_debugaltlink"

struct elf_file {
	int fd;
	Elf *elf;
	GElf_Ehdr header;
	const struct arch *arch;	    /* NULL if its code cannot be read */
	char *build_id;			    /* hexadecimal; NULL if it has none */
	VECTOR(GElf_Phdr) code_segments;    /* the executable PT_LOAD entries */
	VECTOR(struct code_view) lent_code; /* borrowed: what is known of a debug file's code */
	uint64_t data_start;		    /* the bounds of the writable ones */
	uint64_t data_end;
	bool has_interpreter;
	VECTOR(void *) inflated; /* the contents of compressed sections, which libelf borrows */
};

/* Opens its own copy of `fd`. Returns NULL for anything but an ELF file. */
struct elf_file *elf_file_open(int fd);
struct elf_file *elf_file_open_path(const char *path);
struct elf_file *elf_file_open_bytes(const void *bytes, size_t size);
void elf_file_destroy(struct elf_file *file);
DEFINE_AUTO_DESTROY(elf_file)

/* False for a debug file. */
bool elf_file_has_code(const struct elf_file *file);

/* Whether they are one file, or have the same bytes. NULL equals only NULL. */
bool elf_file_equals(const struct elf_file *left, const struct elf_file *right);

/* A section that has contents in this file, or NULL. `header` may be NULL. */
Elf_Scn *elf_file_section(const struct elf_file *file, const char *name, GElf_Shdr *header);

/* Its bytes as stored; none if it is absent. */
struct cursor elf_file_section_bytes(const struct elf_file *file, const char *name);

/* The same as elf_file_section, for .debug_NAME or its older compressed form. */
bool elf_file_has_debug_section(const struct elf_file *file, const char *name);

/* What to add to a file offset within an executable mapping to get its ELF address. */
uint64_t elf_file_offset_to_address(const struct elf_file *file, uint64_t file_offset,
				    uint64_t size);

/* The code from `elf_addr` on, cut to `size` and to its segment. It lives as long as the file. */
struct code_view elf_file_code(const struct elf_file *file, uint64_t elf_addr, uint64_t size);

/* A copy of exactly that code, or NULL. Unlike the mapping, it leaves no pages resident. Free it.
 */
uint8_t *elf_file_copy_code(const struct elf_file *file, uint64_t elf_addr, uint64_t size);

/* The whole executable segment that holds an address. */
struct code_view elf_file_code_around(const struct elf_file *file, uint64_t elf_addr);

/* Bytes as lower-case hexadecimal, or NULL if there are none. The caller frees it. */
char *build_id_format(struct cursor bytes);
