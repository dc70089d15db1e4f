/* Any file that is dropped on the dashboard: pprof, `perf script` text, folded stacks, gzip, zstd.
 */
#include "tests/fuzz/fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	import_and_ask(bytes, size);
	return 0;
}
