/* Writes a run file to standard output as a seed for run_files_fuzz.c. */
#include <stdio.h>
#include <sys/param.h>

#include "core/profile/batch.h"
#include "store/run_file.h"
#include "tests/fuzz/fuzz.h"

/* Small seeds are mutated faster. */
enum {
	KEPT_BULK_ROWS = 40
};

int main(int argc, char **argv)
{
	AUTO(profile) struct profile *profile = NULL;
	AUTO(batch_encoder) struct batch_encoder encoder = {0};
	AUTO(buffer) struct buffer packed = {0};
	AUTO(buffer) struct buffer unpacked = {0};

	if (argc != 2) {
		fputs("Usage: unpack_run FILE\n", stderr);
		return 2;
	}
	must_succeed(run_file_load(argv[1], &profile));
	for (const struct table *table = profile_tables; table < profile_tables + TABLE_COUNT;
	     table++) {
		if (table->is_bulk)
			table_truncate(table, profile,
				       MIN(table_rows(table, profile)->count, KEPT_BULK_ROWS));
	}
	batch_encode(&encoder, profile, &packed);
	must_succeed(batch_convert(&packed, CHUNKS_UNPACKED, &unpacked));
	return fwrite(unpacked.bytes, 1, unpacked.size, stdout) != unpacked.size;
}
