/* The running kernel's function names. The list is slow to produce, so it is read as needed. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct kernel_symbols;

/*
 * Takes over a descriptor of /proc/kallsyms, or -1. Whether that shows addresses depends on who
 * opened it, not on who reads it.
 */
struct kernel_symbols *kernel_symbols_create(int fd);
void kernel_symbols_destroy(struct kernel_symbols *symbols);

/* False if the addresses are hidden. Call it before the first search. */
bool kernel_symbols_are_visible(struct kernel_symbols *symbols);

/* So that no search has to read. */
void kernel_symbols_read_all(struct kernel_symbols *symbols);

/* The function around an address and where it starts, or NULL. Valid until the next call. */
const char *kernel_symbols_find(struct kernel_symbols *symbols, uint64_t address, uint64_t *start);
