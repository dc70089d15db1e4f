/* Whether a unit of debug info was compiled without optimisation. In doubt, it was not. */
#pragma once

#include <elfutils/libdw.h>
#include <stdbool.h>

/* Not a skeleton: the unit that has the functions. It reads a bounded number of entries. */
bool unit_is_unoptimised(Dwarf_Die *unit);
