#pragma once

#include <stddef.h>
#include <stdint.h>

/*
 * Reads another process's memory with the caller's rights, up to the first page that cannot be
 * read. Returns how many bytes that gave; with 0, errno says why.
 */
size_t process_memory_read(uint32_t tid, uint64_t runtime_addr, void *out, size_t size);
