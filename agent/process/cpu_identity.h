/* What kind of CPU this is, for the choice of a metric set. */
#pragma once

#include "core/base/text.h"

/*
 * Appends its id, then the features that it has: "slots". An id is VENDOR-FAMILY-MODEL as in
 * "GenuineIntel-6-8F", or arm-IMPLEMENTER-PART as in "arm-41-D0C". Arm cores of several kinds have
 * none, as one's event numbers need not hold for another. /proc and /sys are read under `root`.
 */
void cpu_identity_read(const char *root, struct text_list *identity);
