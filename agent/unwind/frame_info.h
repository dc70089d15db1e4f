/* The call frame information of one binary, wherever it is kept. */
#pragma once

#include "agent/binary/debug_search.h"
#include "agent/unwind/rule.h"

struct frame_info;

/* Borrows everything. Nothing is read until a rule is asked for. */
struct frame_info *frame_info_create(struct elf_file *binary, struct binary_place place,
				     const struct debug_search *search);
void frame_info_destroy(struct frame_info *info);

/*
 * The rule that unwinds from an address, which lasts as long as `info`. Where the binary states
 * none it is worked out from the instructions. NULL if that fails too.
 */
const struct unwind_rule *frame_info_find(struct frame_info *info, uint64_t elf_addr,
					  bool is_return_address);

/* The code of the function around an address, by .eh_frame. It has no bytes if there is none. */
struct code_view frame_info_function(struct frame_info *info, uint64_t elf_addr);

/* As frame_size_at(), for an address that a call or a system call returns to. */
bool frame_info_frame_size(struct frame_info *info, uint64_t elf_addr, uint32_t *out);
