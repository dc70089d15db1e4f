/* One reader for each format. See docs/importing.md. */
#pragma once

#include "agent/import/imported_run.h"

struct error *perf_data_read(struct input *input, struct imported_run *run);
struct error *pprof_read(struct input *input, struct imported_run *run);

/* These take UTF-8. */
bool perf_script_recognise(struct input *input);
struct error *perf_script_read(struct input *input, struct imported_run *run);

/* With `has_one_column`, a file is never taken for a differential one. */
struct error *folded_read(struct input *input, bool has_one_column, struct imported_run *run);
