#include "agent/analyses/counters/lineage.h"

#include <sys/epoll.h>
#include <sys/ioctl.h>

#include "core/base/clock.h"

void lineage_init(struct lineage *lineage)
{
	*lineage = (struct lineage){.wake_fd = -1};

	AUTO(error) struct error *error = sampling_plan_open_rings(&lineage->plan, &lineage->rings);

	if (error)
		return;
	lineage->reader = ring_reader_create(&lineage->rings, &lineage->plan);
	lineage->wake_fd = epoll_create1(EPOLL_CLOEXEC);
	VECTOR_EACH(cpu, &lineage->rings.cpus)
		epoll_ctl(lineage->wake_fd, EPOLL_CTL_ADD, cpu->of[RING_CHANGES].fd,
			  &(struct epoll_event){EPOLLIN});
}

static void close_from(struct lineage *lineage, size_t count)
{
	while (lineage->events.count > count)
		close(lineage->events.items[--lineage->events.count]);
}

void lineage_deinit(struct lineage *lineage)
{
	close_from(lineage, 0);
	vector_deinit(&lineage->events);
	fd_close(&lineage->wake_fd);
	ring_reader_destroy(lineage->reader);
	ring_set_deinit(&lineage->rings);
}

bool lineage_watch(struct lineage *lineage, pid_t tid)
{
	struct perf_event_attr attr = perf_attr_create(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
	size_t count_before = lineage->events.count;

	attr.disabled = 0;
	attr.inherit = 1;
	attr.task = 1;
	attr.comm = 1;
	attr.sample_id_all = 1;
	attr.sample_type = PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
	/* An inherited event can write only to a ring of one CPU. */
	VECTOR_EACH(cpu, &lineage->rings.cpus) {
		AUTO_FD int fd = perf_open(&attr, tid, cpu->cpu.number);

		if (fd < 0 || ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, cpu->of[RING_CHANGES].fd) != 0) {
			close_from(lineage, count_before);
			return false;
		}
		VECTOR_PUSH(&lineage->events, fd_take(&fd));
	}
	return lineage->reader != NULL;
}

struct record_source *lineage_notices(struct lineage *lineage)
{
	return lineage->reader ? ring_reader_start_round(lineage->reader, clock_monotonic_ns())
			       : NULL;
}

void lineage_clear(struct lineage *lineage)
{
	struct perf_record notice;

	close_from(lineage, 0);
	for (struct record_source *left = lineage_notices(lineage);
	     left && left->next(left, &notice);)
		continue;
}
