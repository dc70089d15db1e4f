/* One shared line in detail: which threads use which of its bytes, and from where in the code. */
#pragma once

#include "core/query/memory/shared_lines.h"

/* The schema SharedLine of docs/openapi/memory.yaml. `cpu_ns` is what its share is of. */
json_t *shared_line_to_json(const struct profile *profile, const struct shared_line *line,
			    double cpu_ns);

/* The access that stands for the instruction with most of the line's cost. */
const struct data_access *shared_line_main_access(const struct shared_line *line);
