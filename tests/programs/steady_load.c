/* Loads the CPU, memory, a disk and loopback at an even pace, until its input ends: steady_load
 * FILE */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "burn.h"

enum {
	BLOCK_BYTES = 64 * 1024,
	FAULTED_BYTES = 1024 * 1024,
	PACKET_BYTES = 8192
};

static void must(int has_worked, const char *what)
{
	if (has_worked)
		return;
	perror(what);
	exit(1);
}

static void *compute(void *unused)
{
	pthread_setname_np(pthread_self(), "compute");
	for (;;) {
		char *pages = mmap(NULL, FAULTED_BYTES, PROT_READ | PROT_WRITE,
				   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

		must(pages != MAP_FAILED, "mmap");
		memset(pages, 1, FAULTED_BYTES);
		munmap(pages, FAULTED_BYTES);
		BURN_MS(4);
		usleep(6000);
	}
	return unused;
}

static int open_loop(void)
{
	struct sockaddr_in address = {AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
	socklen_t size = sizeof(address);
	int fd = socket(AF_INET, SOCK_DGRAM, 0);

	must(bind(fd, (struct sockaddr *)&address, size) == 0, "bind");
	must(getsockname(fd, (struct sockaddr *)&address, &size) == 0, "getsockname");
	must(connect(fd, (struct sockaddr *)&address, size) == 0, "connect");
	return fd;
}

int main(int argc, char **argv)
{
	static _Alignas(4096) char block[BLOCK_BYTES];
	int file = open(argv[argc - 1], O_RDWR | O_CREAT | O_DIRECT | O_DSYNC, 0600);
	int loop = open_loop();
	pthread_t thread;

	must(file >= 0, "open");
	pthread_create(&thread, NULL, compute, NULL);
	while (poll(&(struct pollfd){STDIN_FILENO, POLLIN, 0}, 1, 5) == 0) {
		must(pwrite(file, block, BLOCK_BYTES, 0) == BLOCK_BYTES, "write");
		must(pread(file, block, BLOCK_BYTES / 2, 0) == BLOCK_BYTES / 2, "read");
		must(send(loop, block, PACKET_BYTES, 0) == PACKET_BYTES, "send");
		must(recv(loop, block, PACKET_BYTES, 0) == PACKET_BYTES, "recv");
	}
	return 0;
}
