/*
 * Appends small records to a log, and waits for the disk after each one. sync_batch.c writes the
 * same log, and waits once for each batch.
 *
 *   gcc -O2 -g sync_each.c -o sync_each && ./sync_each [RECORDS [FOLDER]]
 */
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define SECONDS_LIMIT 4 /* for a slow disk */

static long write_log(int fd, long records)
{
	time_t deadline = time(NULL) + SECONDS_LIMIT;
	long count = 0;

	while (count < records && time(NULL) < deadline) {
		char record[64];
		int size = snprintf(record, sizeof(record), "order %ld is paid\n", count++);

		if (write(fd, record, size) != size)
			return -1;
		if (fsync(fd) != 0)
			return -1;
	}
	return count;
}

int main(int argc, char **argv)
{
	long records = argc > 1 ? strtol(argv[1], NULL, 10) : 2000;
	char path[4096];

	/* /tmp is often in memory, where a sync costs nothing. */
	snprintf(path, sizeof(path), "%s/orders-XXXXXX", argc > 2 ? argv[2] : "/var/tmp");

	/* Without its name, the file is gone however the program ends. */
	int fd = mkstemp(path);
	long count = fd >= 0 && unlink(path) == 0 ? write_log(fd, records) : -1;

	if (count < 0) {
		perror(path);
		return 1;
	}
	printf("records: %ld\n", count);
	return 0;
}
