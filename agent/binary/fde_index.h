/* Where functions start and end, by .eh_frame. Even a stripped binary keeps that. */
#pragma once

#include "agent/binary/elf_file.h"

struct address_range {
	uint64_t start;
	uint64_t end;
};

struct fde_index {
	VECTOR(struct address_range) ranges;
};

void fde_index_init(struct fde_index *index, const struct elf_file *file);
void fde_index_deinit(struct fde_index *index);

/* Returns NULL if no entry covers the address. */
const struct address_range *fde_index_find(const struct fde_index *index, uint64_t elf_addr);
