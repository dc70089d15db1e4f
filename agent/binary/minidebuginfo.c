#include "agent/binary/minidebuginfo.h"

#include <lzma.h>

#include "core/base/buffer.h"

enum {
	STEP_BYTES = 256 * 1024,
	LIMIT_BYTES = 256 * 1024 * 1024
};

struct elf_file *minidebuginfo_open(const struct elf_file *binary)
{
	struct cursor packed = elf_file_section_bytes(binary, ".gnu_debugdata");
	AUTO(buffer) struct buffer image = {0};
	lzma_stream stream = LZMA_STREAM_INIT;

	if (packed.left == 0)
		return NULL;

	lzma_ret result = lzma_stream_decoder(&stream, LIMIT_BYTES, 0);

	stream.next_in = packed.next;
	stream.avail_in = packed.left;
	while (result == LZMA_OK && image.size < LIMIT_BYTES) {
		stream.next_out = (uint8_t *)buffer_reserve(&image, STEP_BYTES);
		stream.avail_out = STEP_BYTES;
		result = lzma_code(&stream, LZMA_FINISH);
		buffer_set_size(&image, stream.total_out);
	}
	lzma_end(&stream);
	return result == LZMA_STREAM_END ? elf_file_open_bytes(image.bytes, image.size) : NULL;
}
