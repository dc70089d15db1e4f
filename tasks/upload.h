/* Taking in a file that was recorded elsewhere. Nothing that it names is opened or run. */
#pragma once

#include "store/catalog_uploads.h"

struct upload {
	const char *path;      /* of its bytes, which are untrusted; the caller removes it */
	const char *file_name; /* as its sender knows it; any bytes, or NULL */
	const char *name;      /* of a task of its own, or NULL */
	const char *series;    /* or NULL */
	bool has_one_column;   /* as in struct conversion */
	const struct text_list *labels;
	const struct user *user;
	const char *data_folder;
	uint64_t memory_limit_bytes;
};

/*
 * Reads and validates a run, or imports another tool's profile. It writes it afresh as a run file,
 * and lists that. If it fails, nothing is left. Any thread may call it.
 */
struct error *upload_store(struct catalog *catalog, const struct upload *upload, int64_t *run_id);
