/* The call frame information of one binary, wherever it is kept. */
#pragma once

#include "agent/binary/debug_search.h"
#include "agent/unwind/rule.h"

struct frame_info;

/* Borrows everything. Nothing is read until a rule is asked for. */
struct frame_info *frame_info_create(const struct elf_file *binary, struct binary_place place,
				     const struct debug_search *search);
void frame_info_destroy(struct frame_info *info);

/* Returns false if the binary does not say how to unwind from this address. */
bool frame_info_find(struct frame_info *info, uint64_t elf_addr, struct unwind_rule *out);
