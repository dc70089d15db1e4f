/* Prints every chunk of a run file, decompressed, so that a test can search all that it holds. */
#include <sqlite3.h>
#include <stdio.h>
#include <stdlib.h>
#include <zstd.h>

static int print_chunk(const void *packed, size_t packed_size)
{
	size_t size = ZSTD_getFrameContentSize(packed, packed_size);
	char *bytes = ZSTD_isError(size) ? NULL : malloc(size + 1);
	int is_whole = bytes && ZSTD_decompress(bytes, size, packed, packed_size) == size &&
		       fwrite(bytes, 1, size, stdout) == size;

	free(bytes);
	return is_whole;
}

int main(int argc, char **argv)
{
	sqlite3 *file = NULL;
	sqlite3_stmt *rows = NULL;
	int code = 0;

	if (argc != 2 || sqlite3_open_v2(argv[1], &file, SQLITE_OPEN_READONLY, NULL) != SQLITE_OK ||
	    sqlite3_prepare_v2(file, "SELECT data FROM chunks", -1, &rows, NULL) != SQLITE_OK)
		return 1;
	while ((code = sqlite3_step(rows)) == SQLITE_ROW) {
		const void *packed = sqlite3_column_blob(rows, 0);

		if (!print_chunk(packed, (size_t)sqlite3_column_bytes(rows, 0)))
			return 1;
	}
	return code != SQLITE_DONE;
}
