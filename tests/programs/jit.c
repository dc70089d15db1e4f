/* Runs code that it generates, and lists that in a perf map in the way that its argument names. */
#define _GNU_SOURCE // NOLINT
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "burn.h"

#ifdef __aarch64__
/* stp x29, x30, [sp, #-32]!; mov x29, sp; 1: subs x0, x0, #1; b.ne 1b; ldp x29, x30, [sp], #32; ret
 */
static const unsigned countdown[] = {0xa9be7bfd, 0x910003fd, 0xf1000400,
				     0x54ffffe1, 0xa8c27bfd, 0xd65f03c0};
#else
/* push %rbp; mov %rsp,%rbp; 1: dec %rdi; jnz 1b; pop %rbp; ret */
static const unsigned char countdown[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0xff,
					  0xcf, 0x75, 0xfb, 0x5d, 0xc3};
#endif

static const char *mode;
static void *code;

static int is(const char *name)
{
	return strcmp(mode, name) == 0;
}

/* In anonymous memory if the path is empty. */
static void generate(const char *backing_path)
{
	int fd = open(backing_path, O_RDWR | O_CREAT, 0600);
	int flags = fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;

	if (fd >= 0 && ftruncate(fd, 4096) != 0)
		exit(1);
	code = mmap(NULL, 4096, PROT_READ | PROT_WRITE, flags, fd, 0);
	if (code == MAP_FAILED)
		exit(1);
	memcpy(code, countdown, sizeof(countdown));
	__builtin___clear_cache(code, (char *)code + sizeof(countdown));
}

static int open_map(void)
{
	char path[64];

	snprintf(path, sizeof(path), "/tmp/perf-%d.map", getpid());
	puts(path);
	fflush(stdout);
	return open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);
}

static void list(int map, const char *text)
{
	dprintf(map, "%lx %zx %s", (unsigned long)code, sizeof(countdown), text);
}

/* From here on a recorder may read the map, so one that is to be refused is spoilt before. */
static void make_executable(void)
{
	if (mprotect(code, 4096, PROT_READ | PROT_EXEC) != 0)
		exit(1);
}

static NOINLINE void run(long milliseconds)
{
	clock_t end = clock() + milliseconds * (CLOCKS_PER_SEC / 1000);

	make_executable();
	while (clock() < end)
		((void (*)(long))code)(1000000);
}

static void spoil(int map)
{
	const struct timespec long_ago[] = {{1000000000, 0}, {1000000000, 0}};

	if ((is("stale") && futimens(map, long_ago) != 0) ||
	    (is("foreign") && fchown(map, 12345, 12345) != 0))
		exit(1);
}

int main(int count, char **arguments)
{
	int map = open_map();
	char memfd_path[32] = "";

	mode = arguments[1];
	if (is("memfd"))
		snprintf(memfd_path, sizeof(memfd_path), "/proc/self/fd/%d",
			 memfd_create("code", 0));
	generate(count > 2 ? arguments[2] : memfd_path);
	if (is("late")) {
		run(1300);
		list(map, "generated code");
	} else if (is("pieces")) {
		dprintf(map, "no entry\r\n\r\n");
		list(map, "gener");
		run(200);
		dprintf(map, "ated code\r\n");
	} else if (is("reused")) {
		list(map, "first\n");
		run(800);
		list(map, "second\n");
		run(800);
	} else if (is("reused-late")) {
		run(300);
		list(map, "first\n");
		list(map, "second\n");
	} else if (is("fork")) {
		list(map, "generated code\n");
		make_executable();
		if (fork() == 0)
			run(200);
		wait(NULL);
	} else if (is("twins")) {
		make_executable();

		int is_child = fork() == 0;

		list(is_child ? open_map() : map, is_child ? "in child\n" : "in parent\n");
		run(200);
		wait(NULL);
	} else {
		list(map, "generated code\n");
		spoil(map);
		run(300);
	}
	return 0;
}
