/*
 * Naming work that any program needs, done before the program starts. Afterwards it would compete
 * with the program for the CPU.
 */
#pragma once

#include "agent/binary/kernel_symbols.h"
#include "agent/recorder/naming_context.h"

/* Reads the kernel's symbols, and leaves this machine's C library in `context`, ready to use. */
void warm_up_naming(struct naming_context *context, struct kernel_symbols *kernel_symbols);
