/* perf.data files: their headers and features, and each record through the recorder's pipeline. */
#include "tests/fuzz/fuzz.h"

#define MAGIC "PERFILE2"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	if (size >= strlen(MAGIC) && memcmp(bytes, MAGIC, strlen(MAGIC)) == 0)
		import_and_ask(bytes, size);
	return 0;
}
