/* A run file as it is uploaded, or a batch with unpacked chunks as an agent might send it. */
#include "store/run_file.h"
#include "tests/fuzz/fuzz.h"

#define MAGIC "SQLite format 3"

static struct error *store_batch(const char *path, const uint8_t *bytes, size_t size)
{
	AUTO(buffer) struct buffer unpacked = {0};
	AUTO(buffer) struct buffer packed = {0};
	AUTO(run_writer) struct run_writer *writer = NULL;

	buffer_append(&unpacked, bytes, size);
	TRY(batch_convert(&unpacked, CHUNKS_PACKED, &packed));
	must_succeed(run_writer_create(path, RUN_SURVIVES_KILL, &writer));
	return run_writer_append(writer, &packed);
}

static struct error *open_and_ask(const uint8_t *bytes, size_t size)
{
	AUTO_FREE char *path = fuzz_fresh_path("run");
	AUTO(profile) struct profile *profile = NULL;

	if (size >= strlen(MAGIC) && memcmp(bytes, MAGIC, strlen(MAGIC)) == 0)
		fuzz_write_file(path, bytes, size);
	else
		TRY(store_batch(path, bytes, size));
	TRY(run_file_load_within(path, FUZZ_RUN_MEMORY_BYTES, &profile));
	ask_everything(profile);
	return NULL;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
	error_destroy(open_and_ask(bytes, size));
	return 0;
}
