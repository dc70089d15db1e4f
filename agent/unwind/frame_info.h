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

/* For code without such information: works a rule out from the instructions, if they allow it. */
bool frame_info_derive(struct frame_info *info, uint64_t elf_addr, bool is_return_address,
		       struct unwind_rule *out);
