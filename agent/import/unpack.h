/* A gzip or zstd stream, unpacked piece by piece. Several members or frames may follow each other.
 */
#pragma once

#include "agent/import/formats.h"

#define UNPACK_PIECE_BYTES (128U << 10)

struct unpacker;

struct unpacker *unpacker_create(enum file_format format);
void unpacker_destroy(struct unpacker *unpacker);
DEFINE_AUTO_DESTROY(unpacker)

/* Takes from `packed`. The piece is valid until the next call, and empty if it needs more. */
struct cursor unpacker_next(struct unpacker *unpacker, struct cursor *packed);

bool unpacker_has_failed(const struct unpacker *unpacker);

/* Whether it stands at the end of a member or a frame. */
bool unpacker_is_whole(const struct unpacker *unpacker);
