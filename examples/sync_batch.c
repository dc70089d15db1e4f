/*
 * Appends small records to a log in batches, and waits for the disk once for each batch. A record
 * is safe only when its batch is. sync_each.c writes the same log, and waits after each record.
 *
 *   gcc -O2 -g sync_batch.c -o sync_batch && ./sync_batch [RECORDS [FOLDER]]
 */
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BATCH 1000

static long write_log(int fd, long records)
{
	long count = 0;

	while (count < records) {
		char batch[BATCH * 64];
		int size = 0;

		for (int i = 0; i < BATCH && count < records; i++)
			size += snprintf(batch + size, 64, "order %ld is paid\n", count++);
		if (write(fd, batch, size) != size)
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
