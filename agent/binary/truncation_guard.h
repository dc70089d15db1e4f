/* Reading a mapped file that was cut short raises SIGBUS. With the guard, it reads zeros. */
#pragma once

#include <stdbool.h>

void truncation_guard_install(void);
bool truncation_guard_has_tripped(void);
