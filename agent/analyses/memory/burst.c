#include "agent/analyses/memory/burst.h"

#include <errno.h>
#include <linux/perf_event.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/param.h>

#include "agent/process/mapped_file.h"

/* A header, the registers' ABI, and the registers. */
static size_t hit_bytes(void)
{
	return sizeof(uint64_t) *
	       (2 + (size_t)__builtin_popcountll(arch_native()->sampled_register_mask));
}

/* Halves the ring until the account may lock that much. */
static bool map_ring(struct ring *ring, size_t wanted_bytes)
{
	size_t page_bytes = (size_t)getpagesize();

	ring->data_bytes = page_bytes;
	while (ring->data_bytes <= wanted_bytes)
		ring->data_bytes *= 2;
	for (; ring->data_bytes >= page_bytes; ring->data_bytes /= 2) {
		void *pages = mmap(NULL, page_bytes + ring->data_bytes, PROT_READ | PROT_WRITE,
				   MAP_SHARED, ring->fd, 0);

		if (pages != MAP_FAILED) {
			ring->page = pages;
			return true;
		}
	}
	return false;
}

bool burst_start(struct burst *burst, int opener, uint32_t tid, uint64_t runtime_addr,
		 uint32_t hits)
{
	*burst = (struct burst){.ring.fd = mapped_file_open_breakpoint(opener, tid, runtime_addr)};
	if (burst->ring.fd >= 0 && map_ring(&burst->ring, hits * hit_bytes())) {
		burst->wanted_hits =
			(uint32_t)MIN(hits, (burst->ring.data_bytes - 1) / hit_bytes());
		if (ioctl(burst->ring.fd, PERF_EVENT_IOC_REFRESH, burst->wanted_hits) == 0)
			return true;
	}

	int code = errno;

	burst_deinit(burst);
	errno = code;
	return false;
}

uint32_t burst_count_hits(const struct burst *burst)
{
	uint64_t head = __atomic_load_n(&burst->ring.page->data_head, __ATOMIC_ACQUIRE);

	return (uint32_t)MIN(head / hit_bytes(), burst->wanted_hits);
}

/* Nothing is ever released, so the ring does not wrap. */
bool burst_read_registers(const struct burst *burst, uint32_t hit, struct registers *out)
{
	const uint8_t *data = (const uint8_t *)burst->ring.page + getpagesize();
	struct cursor record = cursor_over(data + hit * hit_bytes(), hit_bytes());
	struct perf_event_header header = CURSOR_READ(&record, struct perf_event_header);

	if (header.type != PERF_RECORD_SAMPLE || header.size != hit_bytes() ||
	    cursor_u64(&record) != PERF_SAMPLE_REGS_ABI_64)
		return false;
	arch_native()->read_registers(record, out);
	return true;
}

void burst_deinit(struct burst *burst)
{
	if (burst->ring.page)
		munmap(burst->ring.page, (size_t)getpagesize() + burst->ring.data_bytes);
	burst->ring.page = NULL;
	fd_close(&burst->ring.fd);
}
