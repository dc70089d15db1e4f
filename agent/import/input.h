/* The bytes of a file that is imported. They are mapped, and little of them stays resident. */
#pragma once

#include <stdio.h>

#include "agent/import/formats.h"
#include "core/base/buffer.h"

struct input {
	const char *scratch_dir; /* borrowed */
	struct cursor bytes;
	enum file_format format;
	uint64_t given_bytes; /* its size before it was unpacked */
	int64_t modified_at;  /* in Unix seconds */
	bool is_cut;	      /* its compressed stream broke off */
	size_t read_bytes;    /* since pages were last let go */
};

/* Borrows `fd`, which may be a pipe. It unwraps gzip and zstd. Needs deinit even if it fails. */
struct error *input_open(struct input *input, int fd, const char *scratch_dir);
void input_deinit(struct input *input);
DEFINE_AUTO_DEINIT(input)

void input_note_read(struct input *input, size_t size);

/* A nameless file that takes the place of an input's bytes. */
struct spool_file {
	FILE *stream;
	uint64_t size;
	struct buffer head;
	enum file_format format; /* once it is known */
	bool knows_format;
};

struct error *spool_file_open(struct spool_file *spool, const struct input *input);

/* Fails as soon as what is written is foreign or too large. */
struct error *spool_file_write(struct spool_file *spool, const void *bytes, size_t size);
struct error *spool_file_replace(struct spool_file *spool, struct input *input);
void spool_file_deinit(struct spool_file *spool);
DEFINE_AUTO_DEINIT(spool_file)
