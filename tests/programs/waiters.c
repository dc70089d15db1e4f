/*
 * Blocks one thread in each way that there is, each in a function of its own, and then ends.
 * With "stay" it says when they have all started, and goes on until its input ends. With "closed"
 * it lets no other process look into it.
 */
#define _GNU_SOURCE
#include <arpa/inet.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <pty.h>
#include <semaphore.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <unistd.h>

#define WAITER(name) __attribute__((noinline)) static void name(void)
#define LONG_MS 600000

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_rwlock_t table_lock = PTHREAD_RWLOCK_INITIALIZER;
static pthread_rwlock_t index_lock = PTHREAD_RWLOCK_INITIALIZER;
static struct {
	long size;
	pthread_mutex_t mutex;
} pool = {.mutex = PTHREAD_MUTEX_INITIALIZER};
static struct {
	long count;
	pthread_mutex_t lock;
} shards[2][4];
static pthread_mutex_t inheriting_lock;
static pthread_mutex_t *heap_lock;
static pthread_mutex_t *stack_lock;
static pthread_t first_thread;
static pid_t child_pid;
static sem_t started;
static char lock_path[] = "/tmp/perfboard-waiters-XXXXXX";
static int ofd_fd;
static int flock_fd;
static char bytes[1 << 20];
static volatile long sink;

static int empty_pipe(void)
{
	int ends[2];

	return pipe(ends) == 0 ? ends[0] : -1;
}

static int quiet_socket(int type)
{
	int ends[2];

	return socketpair(AF_UNIX, type, 0, ends) == 0 ? ends[0] : -1;
}

static int listener(struct sockaddr_in *address)
{
	int fd = socket(AF_INET, SOCK_STREAM, 0);
	socklen_t size = sizeof(*address);

	*address = (struct sockaddr_in){AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
	sink = bind(fd, (struct sockaddr *)address, size) + listen(fd, 1) +
	       getsockname(fd, (struct sockaddr *)address, &size);
	return fd;
}

static int epoll_of(int fd)
{
	int set = epoll_create1(0);

	epoll_ctl(set, EPOLL_CTL_ADD, fd, &(struct epoll_event){.events = EPOLLIN});
	return set;
}

static pid_t lasting_child(void)
{
	pid_t child = fork();

	if (child == 0) {
		prctl(PR_SET_PDEATHSIG, SIGKILL);
		_exit(pause());
	}
	return child;
}

WAITER(read_pipe)
{
	sink = read(empty_pipe(), bytes, 1);
}
WAITER(read_unix)
{
	sink = read(quiet_socket(SOCK_STREAM), bytes, 1);
}
WAITER(write_unix)
{
	sink = write(quiet_socket(SOCK_STREAM), bytes, sizeof(bytes));
}
WAITER(receive_datagram)
{
	sink = recv(quiet_socket(SOCK_DGRAM), bytes, 1, 0);
}
WAITER(read_eventfd)
{
	sink = read(eventfd(0, 0), bytes, 8);
}
WAITER(read_timerfd)
{
	sink = read(timerfd_create(CLOCK_MONOTONIC, 0), bytes, 8);
}
WAITER(read_by_number)
{
	sink = syscall(SYS_read, empty_pipe(), bytes, 1);
}
WAITER(accept_tcp)
{
	sink = accept(listener(&(struct sockaddr_in){0}), NULL, NULL);
}
WAITER(poll_pipe)
{
	sink = poll(&(struct pollfd){empty_pipe(), POLLIN}, 1, LONG_MS);
}
WAITER(poll_socket)
{
	sink = poll(&(struct pollfd){quiet_socket(SOCK_STREAM), POLLIN}, 1, -1);
}
WAITER(poll_nothing)
{
	sink = poll(NULL, 0, LONG_MS);
}
WAITER(select_nothing)
{
	sink = select(0, NULL, NULL, NULL, &(struct timeval){600});
}
WAITER(epoll_pipe)
{
	sink = epoll_wait(epoll_of(empty_pipe()), (void *)bytes, 1, LONG_MS);
}
WAITER(epoll_socket)
{
	sink = epoll_wait(epoll_of(quiet_socket(SOCK_STREAM)), (void *)bytes, 1, -1);
}
WAITER(epoll_eventfd)
{
	sink = epoll_wait(epoll_of(eventfd(0, 0)), (void *)bytes, 1, -1);
}
WAITER(sleep_long)
{
	sink = sleep(600);
}
WAITER(wait_for_child)
{
	sink = waitpid(child_pid, NULL, 0);
}
WAITER(join_thread)
{
	sink = pthread_join(first_thread, NULL);
}
WAITER(lock_static)
{
	sink = pthread_mutex_lock(&queue_lock);
}
WAITER(lock_member)
{
	sink = pthread_mutex_lock(&pool.mutex);
}
WAITER(lock_element)
{
	sink = pthread_mutex_lock(&shards[1][3].lock);
}
WAITER(lock_heap)
{
	sink = pthread_mutex_lock(heap_lock);
}
WAITER(lock_stack)
{
	sink = pthread_mutex_lock(stack_lock);
}
WAITER(lock_inheriting)
{
	sink = pthread_mutex_lock(&inheriting_lock);
}
WAITER(lock_to_read)
{
	sink = pthread_rwlock_rdlock(&table_lock);
}
WAITER(lock_to_write)
{
	sink = pthread_rwlock_wrlock(&table_lock);
}
WAITER(lock_after_readers)
{
	sink = pthread_rwlock_wrlock(&index_lock);
}
WAITER(lock_with_deadline)
{
	sink = pthread_mutex_timedlock(&queue_lock,
				       &(struct timespec){time(NULL) + LONG_MS / 1000});
}
WAITER(lock_whole_file)
{
	sink = flock(flock_fd, LOCK_EX);
}
WAITER(lock_file_range)
{
	sink = fcntl(ofd_fd, F_OFD_SETLKW, &(struct flock){.l_type = F_WRLCK});
}
WAITER(wait_on_bare_futex)
{
	sink = syscall(SYS_futex, &(uint32_t){0}, FUTEX_WAIT_PRIVATE, 0, NULL);
}

WAITER(write_pipe)
{
	int ends[2];

	sink = pipe(ends) + write(ends[1], bytes, sizeof(bytes));
}

WAITER(read_terminal)
{
	int ends[2] = {-1, -1};

	openpty(&ends[0], &ends[1], NULL, NULL, NULL);
	sink = read(ends[1], bytes, 1);
}

WAITER(read_tcp)
{
	struct sockaddr_in address;
	int fd = socket(AF_INET, SOCK_STREAM, 0);

	listener(&address);
	sink = connect(fd, (struct sockaddr *)&address, sizeof(address));
	sink = read(fd, bytes, 1);
}

WAITER(select_socket)
{
	int fd = quiet_socket(SOCK_STREAM);
	fd_set set;

	FD_ZERO(&set);
	FD_SET(fd, &set);
	sink = select(fd + 1, &set, NULL, NULL, NULL);
}

WAITER(wait_for_signal)
{
	sigset_t set;

	sigemptyset(&set);
	sigaddset(&set, SIGUSR1);
	sink = sigtimedwait(&set, NULL, &(struct timespec){600});
}

WAITER(wait_on_condition)
{
	pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
	pthread_cond_t condition = PTHREAD_COND_INITIALIZER;

	pthread_mutex_lock(&mutex);
	sink = pthread_cond_wait(&condition, &mutex);
}

WAITER(wait_on_semaphore)
{
	sem_t semaphore;

	sem_init(&semaphore, 0, 0);
	sink = sem_wait(&semaphore);
}

WAITER(wait_at_barrier)
{
	pthread_barrier_t barrier;

	pthread_barrier_init(&barrier, NULL, 2);
	sink = pthread_barrier_wait(&barrier);
}

/* Its frame has no fixed size, so from outside its caller cannot be found. */
WAITER(sleep_under_alloca)
{
	volatile char *room = alloca((size_t)getpid() % 64 + 100);

	room[0] = 0;
	sink = poll(NULL, 0, LONG_MS) + room[0];
}

static void (*const waiters[])(void) = {
	read_pipe,	    write_pipe,		read_terminal,	    read_unix,
	write_unix,	    receive_datagram,	read_tcp,	    accept_tcp,
	read_eventfd,	    read_timerfd,	read_by_number,	    poll_pipe,
	poll_socket,	    poll_nothing,	select_socket,	    select_nothing,
	epoll_pipe,	    epoll_socket,	epoll_eventfd,	    sleep_long,
	wait_for_signal,    wait_for_child,	join_thread,	    lock_static,
	lock_member,	    lock_element,	lock_heap,	    lock_stack,
	lock_inheriting,    lock_to_read,	lock_to_write,	    lock_whole_file,
	lock_file_range,    wait_on_condition,	wait_on_semaphore,  wait_at_barrier,
	wait_on_bare_futex, sleep_under_alloca, lock_after_readers, lock_with_deadline,
};

static void *run_waiter(void *waiter)
{
	sem_post(&started);
	(*(void (**)(void))waiter)();
	sink++;
	return NULL;
}

static void hold_locks(void)
{
	pthread_mutexattr_t inheriting;
	int holder = mkstemp(lock_path);

	pthread_mutexattr_init(&inheriting);
	pthread_mutexattr_setprotocol(&inheriting, PTHREAD_PRIO_INHERIT);
	pthread_mutex_init(&inheriting_lock, &inheriting);
	heap_lock = calloc(1, sizeof(pthread_mutex_t));
	pthread_mutex_lock(&queue_lock);
	pthread_mutex_lock(&pool.mutex);
	pthread_mutex_lock(&shards[1][3].lock);
	pthread_mutex_lock(&inheriting_lock);
	pthread_mutex_lock(heap_lock);
	pthread_mutex_lock(stack_lock);
	pthread_rwlock_wrlock(&table_lock);
	pthread_rwlock_rdlock(&index_lock);
	flock(holder, LOCK_EX);
	fcntl(holder, F_OFD_SETLK, &(struct flock){.l_type = F_WRLCK});
	flock_fd = open(lock_path, O_RDWR);
	ofd_fd = open(lock_path, O_RDWR);
}

int main(int argc, char **argv)
{
	pthread_mutex_t local = PTHREAD_MUTEX_INITIALIZER;
	pthread_t thread;

	if (argc > 1 && strcmp(argv[1], "closed") == 0)
		prctl(PR_SET_DUMPABLE, 0);
	stack_lock = &local;
	child_pid = lasting_child();
	hold_locks();
	sem_init(&started, 0, 0);
	for (size_t i = 0; i < sizeof(waiters) / sizeof(*waiters); i++) {
		pthread_create(i ? &thread : &first_thread, NULL, run_waiter, (void *)&waiters[i]);
		sem_wait(&started);
	}
	usleep(300000);
	if (argc > 1 && strcmp(argv[1], "stay") == 0) {
		puts("ready");
		fflush(stdout);
		getchar();
	}
	unlink(lock_path);
	_exit(0);
}
