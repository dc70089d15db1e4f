/* What kind of CPU this is, for the choice of a metric set. */
#pragma once

#include "core/base/text.h"

#define CPU_INFO_PATH "/proc/cpuinfo"

/*
 * Appends its id: VENDOR-FAMILY-MODEL as in "GenuineIntel-6-8F", or arm-IMPLEMENTER-PART as in
 * "arm-41-D49", and then the same with its revision, "arm-41-D49-r0p0". Cores of several kinds have
 * none, as one's event numbers need not hold for another. `path` is CPU_INFO_PATH, except in tests.
 */
void cpu_identity_read(const char *path, struct text_list *identity);
