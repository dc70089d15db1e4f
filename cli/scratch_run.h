/* A private place for a server's run that a command needs only for a moment. */
#pragma once

#include <stdint.h>

#include "core/base/error.h"
#include "core/base/scope.h"

struct scratch_run {
	char *folder;
	char *path; /* in the folder; the caller makes the file */
};

struct error *scratch_run_init(struct scratch_run *scratch, int64_t run_id);

/* Removes the file and its folder. */
void scratch_run_deinit(struct scratch_run *scratch);
DEFINE_AUTO_DEINIT(scratch_run)
