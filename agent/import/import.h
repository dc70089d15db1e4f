/* The two jobs of the child in conversion.h. Each sends the whole run, and gives its outcome. */
#pragma once

#include "agent/import/imported_run.h"

struct error *import_file(struct input *input, bool has_one_column, struct imported_run *run,
			  json_t *outcome);

/* Fails, and sends nothing, if the run would gain nothing. */
struct error *resolve_run(struct imported_run *run, json_t *outcome);
