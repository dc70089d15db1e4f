#include "agent/binary/truncation_guard.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

/* A signal handler has nowhere else to leave word. */
static atomic_bool has_tripped;

static void replace_page(int signal_number, siginfo_t *info, void *context)
{
	size_t page_bytes = (size_t)getpagesize();
	char *page = (char *)info->si_addr - (uintptr_t)info->si_addr % page_bytes;

	(void)context;
	has_tripped = true;
	if (info->si_code != BUS_ADRERR ||
	    mmap(page, page_bytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) ==
		    MAP_FAILED)
		signal(signal_number, SIG_DFL);
}

void truncation_guard_install(void)
{
	struct sigaction action = {.sa_sigaction = replace_page, .sa_flags = SA_SIGINFO};

	sigaction(SIGBUS, &action, NULL);
}

bool truncation_guard_has_tripped(void)
{
	return has_tripped;
}
