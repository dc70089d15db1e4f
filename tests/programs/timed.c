/* timed FILE COMMAND...: runs the command, and writes its start, end and CPU time to FILE as JSON.
 */
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static double now_s(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static double seconds(struct timeval time)
{
	return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

int main(int argc, char **argv)
{
	double start_s = now_s();
	struct rusage usage;
	int status = 0;

	if (argc < 3)
		return 2;
	if (fork() == 0) {
		execvp(argv[2], argv + 2);
		return 127;
	}
	wait4(-1, &status, 0, &usage);

	double end_s = now_s();
	FILE *out = fopen(argv[1], "w");

	fprintf(out, "{\"start\": %.6f, \"end\": %.6f, \"cpu\": %.6f}\n", start_s, end_s,
		seconds(usage.ru_utime) + seconds(usage.ru_stime));
	return fclose(out) != 0 || status != 0;
}
