/* Modules, locations and stacks for the formats that bring their own names. Each is added once. */
#pragma once

#include "agent/recorder/frame_table.h"

/* Set `frames.profile`, and leave the rest zero. */
struct named_code {
	struct frame_table frames;
	struct map module_by_path;
	struct string_pool location_keys;
	struct map stacks;
};

/* The kind follows from the path. An empty one is for code whose module is not known. */
uint32_t named_code_module(struct named_code *code, const char *path, const char *build_id);

/* A name that is NULL or empty gives "module+0xaddress". */
struct function named_code_function(struct named_code *code, uint32_t module, const char *name,
				    uint64_t address);

uint32_t named_code_location(struct named_code *code, uint32_t module, uint32_t frame,
			     uint64_t address);

/* A location that is only a name. */
uint32_t named_code_plain(struct named_code *code, const char *name);

uint32_t named_code_stack(struct named_code *code, uint32_t parent, uint32_t location);

/* Notes what the frames have told of each module. Call it after the last. */
void named_code_grade_modules(struct named_code *code);

void named_code_deinit(struct named_code *code);
DEFINE_AUTO_DEINIT(named_code)

/* "[ext4]" for a kernel module's file, and "[kernel]" for the kernel; else NULL. Free it. */
char *kernel_module_name(const char *path);
