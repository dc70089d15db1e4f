/* What keeps the child that reads untrusted files within bounds. */
#pragma once

#include <stdint.h>

/* Memory and CPU time. It also dies with its parent, and leaves no core file. */
void confine_resources(uint64_t memory_bytes);

/* From now on, nothing that a file names is opened unless it is below `folder`. */
void confine_to_folder(const char *folder);
