/* Telling a file's format from its first bytes. */
#pragma once

#include "core/base/cursor.h"
#include "core/base/error.h"

/* This many are enough. */
#define FORMAT_HEAD_BYTES 4096

#define FORMATS_REMEDY                                                                             \
	"Give a perf.data file, `perf script` text, a pprof profile or folded stacks."

enum file_format {
	FORMAT_GZIP,
	FORMAT_ZSTD,
	FORMAT_PERF_DATA,
	FORMAT_PPROF,
	FORMAT_TEXT,
};

/* The errors of importers call the file "The file". This one names a foreign format if it can. */
struct error *format_sniff(struct cursor head, enum file_format *out);

struct error *format_check_size(enum file_format format, uint64_t size_bytes);

/* Fails for a decompression bomb. */
struct error *format_check_expansion(uint64_t packed_bytes, uint64_t unpacked_bytes);

struct text_encoding {
	unsigned unit_bytes; /* 1, or 2 for UTF-16, or 4 for UTF-32 */
	bool is_big_endian;
};

struct text_encoding format_text_encoding(struct cursor head);
