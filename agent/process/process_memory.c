#include "agent/process/process_memory.h"

#include <sys/uio.h>

size_t process_memory_read(uint32_t tid, uint64_t runtime_addr, void *out, size_t size)
{
	/* NOLINTNEXTLINE(performance-no-int-to-ptr): an address in the other process */
	const struct iovec remote = {(void *)runtime_addr, size};
	ssize_t count = process_vm_readv((pid_t)tid, &(struct iovec){out, size}, 1, &remote, 1, 0);

	return count > 0 ? (size_t)count : 0;
}
