#include "agent/import/unpack.h"

#include <sys/param.h>
#include <zlib.h>
#include <zstd.h>

#include "core/base/memory.h"

enum {
	GZIP_WINDOW_BITS = 16 + MAX_WBITS,
	GZIP_FIRST_BYTE = 0x1f,
};

struct unpacker {
	ZSTD_DStream *zstd; /* NULL for gzip */
	z_stream gzip;
	bool has_failed;
	bool is_whole;
	uint8_t piece[UNPACK_PIECE_BYTES];
};

struct unpacker *unpacker_create(enum file_format format)
{
	struct unpacker *unpacker = NEW(struct unpacker);

	if (format == FORMAT_ZSTD)
		unpacker->zstd = ZSTD_createDStream();
	else
		inflateInit2(&unpacker->gzip, GZIP_WINDOW_BITS);
	return unpacker;
}

void unpacker_destroy(struct unpacker *unpacker)
{
	if (unpacker && unpacker->zstd)
		ZSTD_freeDStream(unpacker->zstd);
	else if (unpacker)
		inflateEnd(&unpacker->gzip);
	free(unpacker);
}

static size_t step_zstd(struct unpacker *unpacker, struct cursor *packed)
{
	ZSTD_inBuffer in = {packed->next, packed->left};
	ZSTD_outBuffer out = {unpacker->piece, sizeof(unpacker->piece)};
	size_t result = ZSTD_decompressStream(unpacker->zstd, &out, &in);

	cursor_bytes(packed, in.pos);
	unpacker->has_failed = ZSTD_isError(result);
	if (in.pos || out.pos)
		unpacker->is_whole = result == 0;
	return out.pos;
}

static size_t step_gzip(struct unpacker *unpacker, struct cursor *packed)
{
	z_stream *stream = &unpacker->gzip;

	/* Padding may follow the last member. */
	if (unpacker->is_whole && (!packed->left || *packed->next != GZIP_FIRST_BYTE)) {
		cursor_bytes(packed, packed->left);
		return 0;
	}
	stream->next_in = (Bytef *)packed->next;
	stream->avail_in = (uInt)MIN(packed->left, UNPACK_PIECE_BYTES);
	stream->next_out = unpacker->piece;
	stream->avail_out = sizeof(unpacker->piece);

	int result = inflate(stream, Z_NO_FLUSH);
	size_t size = sizeof(unpacker->piece) - stream->avail_out;

	cursor_bytes(packed, (size_t)(stream->next_in - packed->next));
	unpacker->is_whole = result == Z_STREAM_END;
	unpacker->has_failed = result != Z_OK && result != Z_STREAM_END && result != Z_BUF_ERROR;
	if (unpacker->is_whole)
		inflateReset(stream);
	return size;
}

struct cursor unpacker_next(struct unpacker *unpacker, struct cursor *packed)
{
	while (!unpacker->has_failed) {
		size_t size =
			unpacker->zstd ? step_zstd(unpacker, packed) : step_gzip(unpacker, packed);

		if (size || !packed->left)
			return cursor_over(unpacker->piece, size);
	}
	return (struct cursor){0};
}

bool unpacker_has_failed(const struct unpacker *unpacker)
{
	return unpacker->has_failed;
}

bool unpacker_is_whole(const struct unpacker *unpacker)
{
	return unpacker->is_whole;
}
