/* What the fuzz targets share. A target fails by aborting. */
#pragma once

#include <string.h>

#include "core/base/buffer.h"
#include "core/base/memory.h"
#include "core/profile/profile.h"

/* Each target defines this. libFuzzer or replay.c calls it. */
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* Far less than a server allows, so that an input which claims much is quickly refused. */
#define FUZZ_RUN_MEMORY_BYTES (16U << 20)

/* Aborts with the error's message, if there is one. */
void must_succeed(struct error *error);

/* A folder that is removed when the process exits. */
const char *fuzz_folder(void);

/* A path in that folder where nothing is. The caller frees it. */
char *fuzz_fresh_path(const char *name);

void fuzz_write_file(const char *path, const void *bytes, size_t size);

/* Puts every query to a valid profile, and exports it in every format. */
void ask_everything(const struct profile *profile);

/* Imports a file as a server does, and asks everything of the result. */
void import_and_ask(const uint8_t *bytes, size_t size);

/*
 * Mutations of compressed bytes only ever break the compression. So the run file's target takes
 * batches whose chunks are unpacked, and this turns one form into the other.
 */
enum chunk_form {
	CHUNKS_PACKED,
	CHUNKS_UNPACKED
};

struct error *batch_convert(const struct buffer *batch, enum chunk_form wanted, struct buffer *out);
