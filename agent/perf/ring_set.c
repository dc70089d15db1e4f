#include "agent/perf/ring_set.h"

#include <errno.h>
#include <sys/mman.h>

#include "agent/perf/access.h"

enum {
	ALL_RINGS_LIMIT_BYTES = 256 * 1024 * 1024,
	SMALLEST_RING_BYTES = 64 * 1024,
	LARGEST_CHANGE_RING_BYTES = 512 * 1024,
	LARGEST_FLOOD_RING_BYTES = 32 * 1024 * 1024,
	SWITCH_SAMPLE_FACTOR = 4,
	OCCURRENCE_FACTOR = 4,
	SPARE_FACTOR = 2,
	/* Waking at a quarter leaves three quarters for the time that waking takes. */
	WAKE_FRACTION = 4,
};

static size_t mapped_bytes(const struct ring *ring)
{
	return (size_t)getpagesize() + ring->data_bytes;
}

static bool ring_map(struct ring *ring)
{
	void *page =
		mmap(NULL, mapped_bytes(ring), PROT_READ | PROT_WRITE, MAP_SHARED, ring->fd, 0);

	ring->page = page == MAP_FAILED ? NULL : page;
	return ring->page;
}

static struct error *map_error(void)
{
	return error_create(ERROR_TOO_LARGE,
			    "End other recordings of this account, or raise its limit with "
			    "`sudo sysctl kernel.perf_event_mlock_kb=8196`.",
			    "This account may not lock enough memory for the sample buffers");
}

static struct error *ring_open(struct ring *ring, int cpu, size_t data_bytes, size_t wake_bytes)
{
	struct perf_event_attr attr = perf_attr_create(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	size_t page_bytes = (size_t)getpagesize();

	attr.watermark = 1;
	attr.wakeup_watermark = (uint32_t)wake_bytes;
	ring->data_bytes = data_bytes > page_bytes ? data_bytes : page_bytes;
	ring->fd = perf_open(&attr, 0, cpu);
	if (ring->fd < 0)
		return perf_open_error(errno);
	return ring_map(ring) ? NULL : map_error();
}

static void ring_close(struct ring *ring)
{
	if (ring->page)
		munmap(TAKE(ring->page), mapped_bytes(ring));
	fd_close(&ring->fd);
}

static size_t at_most(size_t value, size_t limit)
{
	return value < limit ? value : limit;
}

static size_t bytes_for_role(const struct ring_set *set, enum ring_role role, size_t sample_bytes)
{
	if (role >= RING_SPARES)
		return at_most(sample_bytes * SPARE_FACTOR, LARGEST_FLOOD_RING_BYTES);
	if (role >= RING_EVENT && ring_set_has(set, role - RING_EVENT + RING_SPARES))
		return at_most(sample_bytes * OCCURRENCE_FACTOR, LARGEST_FLOOD_RING_BYTES);
	switch (role) {
	case RING_CHANGES:
		return at_most(sample_bytes / 8, LARGEST_CHANGE_RING_BYTES);
	case RING_SWITCHES:
		return sample_bytes / 2;
	case RING_SWITCH_SAMPLES:
		return at_most(sample_bytes * SWITCH_SAMPLE_FACTOR, LARGEST_FLOOD_RING_BYTES);
	default:
		return sample_bytes;
	}
}

static struct error *open_rings(struct ring_set *set, const struct cpu_list *cpus,
				size_t sample_bytes)
{
	VECTOR_EACH(cpu, cpus) {
		VECTOR_PUSH(&set->cpus, (struct cpu_rings){.cpu = *cpu});

		struct ring *rings = VECTOR_LAST(&set->cpus).of;

		for (enum ring_role role = 0; role < RING_ROLE_COUNT; role++)
			rings[role].fd = -1;
		for (enum ring_role role = 0; role < RING_ROLE_COUNT; role++) {
			size_t bytes = bytes_for_role(set, role, sample_bytes);

			if (ring_set_has(set, role))
				TRY(ring_open(&rings[role], cpu->number, bytes,
					      role == RING_CHANGES ? 1 : bytes / WAKE_FRACTION));
		}
	}
	return NULL;
}

size_t ring_set_largest_bytes(size_t wanted_bytes)
{
	AUTO_VECTOR struct cpu_list cpus = {0};
	size_t bytes = wanted_bytes;

	cpu_list_read(&cpus);
	while (bytes > SMALLEST_RING_BYTES && bytes * cpus.count > ALL_RINGS_LIMIT_BYTES)
		bytes /= 2;
	return bytes;
}

/* The rings with stacks, in sizes of the sample ring. */
static size_t stack_ring_factor(const struct ring_set *set)
{
	size_t bytes = SMALLEST_RING_BYTES;

	if (ring_set_has(set, RING_SWITCH_SAMPLES))
		return SWITCH_SAMPLE_FACTOR;
	for (enum ring_role role = RING_EVENT; role < RING_ROLE_COUNT; role++) {
		if (ring_set_has(set, role))
			bytes += bytes_for_role(set, role, SMALLEST_RING_BYTES);
	}
	return bytes / SMALLEST_RING_BYTES;
}

struct error *ring_set_init(struct ring_set *set, size_t wanted_bytes, uint64_t roles)
{
	AUTO_VECTOR struct cpu_list cpus = {0};

	set->roles = roles;

	size_t factor = stack_ring_factor(set);

	cpu_list_read(&cpus);
	/* What is left of the account's budget cannot be read, only tried. */
	for (size_t bytes = ring_set_largest_bytes(wanted_bytes * factor) / factor;; bytes /= 2) {
		struct error *error = open_rings(set, &cpus, bytes);

		if (!error)
			return NULL;
		ring_set_deinit(set);
		if (error->kind != ERROR_TOO_LARGE || bytes <= SMALLEST_RING_BYTES)
			return error;
		error_destroy(error);
	}
}

void ring_set_deinit(struct ring_set *set)
{
	VECTOR_EACH(rings, &set->cpus) {
		for (enum ring_role role = 0; role < RING_ROLE_COUNT; role++)
			ring_close(&rings->of[role]);
	}
	vector_deinit(&set->cpus);
}

struct error *ring_set_remap(struct ring_set *set)
{
	VECTOR_EACH(rings, &set->cpus) {
		for (enum ring_role role = 0; role < RING_ROLE_COUNT; role++) {
			if (ring_set_has(set, role) && !ring_map(&rings->of[role]))
				return map_error();
		}
	}
	return NULL;
}

size_t ring_set_bytes(const struct ring_set *set, enum ring_role role)
{
	return set->cpus.items[0].of[role].data_bytes;
}
