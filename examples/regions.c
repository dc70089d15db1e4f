/*
 * Sorts batches of numbers after a slow start, and saves each batch. Its regions keep the start
 * out of the measurement, and show that sorting runs while saving waits for the disk.
 *
 *   gcc -O2 -g regions.c -o regions && perfboard record -o regions.perfboard -- ./regions
 *   perfboard report --region sort regions.perfboard
 *
 * Where Perfboard is not installed, add -I../include.
 */
#include <perfboard.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define BATCHES 20
#define BATCH_SIZE 100000

static long numbers[BATCHES][BATCH_SIZE];

static void start_up(void)
{
	/* As if it waited for a database. */
	usleep(500000);
	for (int batch = 0; batch < BATCHES; batch++) {
		for (int i = 0; i < BATCH_SIZE; i++)
			numbers[batch][i] = random();
	}
}

static int compare(const void *left, const void *right)
{
	return (*(const long *)left > *(const long *)right) -
	       (*(const long *)left < *(const long *)right);
}

static int save(int fd, const long *batch)
{
	PERFBOARD_SCOPE("save");

	if (write(fd, batch, sizeof(numbers[0])) != sizeof(numbers[0]))
		return -1;
	return fsync(fd);
}

static int handle(int fd, long *batch)
{
	PERFBOARD_SCOPE("batch");

	perfboard_begin("sort");
	qsort(batch, BATCH_SIZE, sizeof(*batch), compare);
	perfboard_end();
	return save(fd, batch);
}

int main(void)
{
	/* /tmp is often in memory, where a sync costs nothing. */
	char path[] = "/var/tmp/sorted-XXXXXX";
	int fd = mkstemp(path);
	int failed = fd < 0 || unlink(path) != 0;

	start_up();
	for (int batch = 0; batch < BATCHES && !failed; batch++)
		failed = handle(fd, numbers[batch]) != 0;
	if (failed)
		perror(path);
	return failed;
}
