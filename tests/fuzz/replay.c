/* Gives each file to a fuzz target, without libFuzzer: the inputs that once made it fail. */
#include <stdio.h>

#include "core/base/file.h"
#include "tests/fuzz/fuzz.h"

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		AUTO(buffer) struct buffer input = {0};

		fprintf(stderr, "%s\n", argv[i]);
		must_succeed(file_read(argv[i], SIZE_MAX, &input));

		/* Of the exact size, so that a sanitizer sees a read past its end. */
		AUTO_FREE uint8_t *bytes = memory_allocate(input.size, 1);

		memcpy(bytes, buffer_text(&input), input.size);
		LLVMFuzzerTestOneInput(bytes, input.size);
	}
	return argc < 2;
}
