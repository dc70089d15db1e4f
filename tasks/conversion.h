/* Importing a profile, or resolving a run, in a child process with limits. Any thread may call it.
 */
#pragma once

#include <signal.h>

#include "core/base/json.h"

/* Texts are borrowed, and may be NULL unless that is said. */
struct conversion {
	int input_fd;	      /* the file to import, or uploaded symbols and source; or -1 */
	const char *name;     /* what messages call it */
	const char *run_path; /* the run to resolve. Without one, it is an import */
	const char *symbol_dir;
	const char *source_dir;
	bool has_one_column;
	bool is_sealed;		       /* no file of this machine may be opened for it */
	const char *scratch_parent;    /* not NULL: where it may make a folder for the while */
	uint64_t run_limit_bytes;      /* of memory for the resulting run; or zero */
	volatile sig_atomic_t *cancel; /* it gives up once this is set; or NULL */
};

/*
 * Writes the run to `output_path`, which it replaces only at the end. If it fails, nothing is left.
 * The caller owns *outcome.
 */
struct error *conversion_run(const struct conversion *conversion, const char *output_path,
			     json_t **outcome);

/* Makes an error about the file its sender's. Returns it; NULL passes through. */
struct error *conversion_blame_upload(struct error *error);
