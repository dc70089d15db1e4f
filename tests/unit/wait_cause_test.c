#include <asm/unistd.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include "agent/arch/arch.h"
#include "agent/waiting/blocked_thread.h"
#include "agent/waiting/denial.h"
#include "agent/waiting/stack_reading.h"
#include "tests/unit/unit.h"

#define WORD 0x555500001000ULL
#define STACK_POINTER 0x7ffc00000000ULL

/* For a call that this very thread might have made. */
static const char *reason_of(struct system_call call, const char *kernel_function)
{
	const struct blocked_call blocked = {
		.owner = {(uint32_t)getpid(), (uint32_t)getpid()},
		.call = call,
		.stack_pointer = STACK_POINTER,
	};

	return wait_reason_names[wait_cause_of(call.number, call_facts_gather(&blocked),
					       kernel_hint_of(kernel_function))
					 .reason];
}

static const char *reason_of_futex(uint64_t address, uint64_t operation, uint64_t value)
{
	return reason_of((struct system_call){__NR_futex, {address, operation, value}}, "");
}

static void calls_have_the_kernels_names(void **state UNUSED)
{
	assert_string_equal(system_call_name(__NR_clock_nanosleep), "clock_nanosleep");
	assert_int_equal(system_call_number("fsync"), __NR_fsync);
	assert_int_equal(system_call_number("main"), SYSCALL_UNKNOWN);
	assert_null(system_call_name(SYSCALL_NONE));
	assert_null(system_call_name(INT32_MAX));
}

static void lines_of_proc(void **state UNUSED)
{
	struct blocked_thread thread;

	assert_true(blocked_thread_parse("7 0x1 0x2 0x3 0x4 0x5 0x6 0x7ffc00000000 0x401000\n",
					 &thread));
	assert_int_equal(thread.call.number, 7);
	assert_int_equal(thread.call.arguments[5], 6);
	assert_int_equal(thread.stack_pointer, STACK_POINTER);
	assert_int_equal(thread.pc, 0x401000);
	assert_true(blocked_thread_parse("-1 0x7ffc00000000 0x401000\n", &thread));
	assert_int_equal(thread.call.number, SYSCALL_NONE);
	assert_int_equal(thread.pc, 0x401000);
	assert_true(
		blocked_thread_parse("3 0x1 0x2 0x3 0x4 0x5 0x6 0xffd00000 0xf7f00549\n", &thread));
	assert_int_equal(thread.call.number, SYSCALL_UNKNOWN);
	assert_false(blocked_thread_parse("running\n", &thread));
	assert_false(blocked_thread_parse("-1 0x0 0x0\n", &thread));
	assert_false(blocked_thread_parse("", &thread));
}

static void futexes_by_operation_and_value(void **state UNUSED)
{
	assert_string_equal(reason_of_futex(WORD, FUTEX_WAIT_PRIVATE, 2), "lock");
	assert_string_equal(reason_of_futex(WORD, FUTEX_WAIT_BITSET_PRIVATE, 3), "lock");
	assert_string_equal(reason_of_futex(WORD, FUTEX_LOCK_PI_PRIVATE, 0), "lock");
	assert_string_equal(reason_of_futex(WORD, FUTEX_WAIT, FUTEX_WAITERS | 4711), "lock");
	assert_string_equal(reason_of_futex(WORD, FUTEX_WAIT_BITSET, 4711), "child");
	assert_string_equal(reason_of_futex(WORD, FUTEX_WAIT_BITSET_PRIVATE, 0), "condition");
	assert_string_equal(reason_of_futex(WORD, FUTEX_WAIT_BITSET_PRIVATE, 4711), "condition");
	assert_string_equal(reason_of_futex(WORD, FUTEX_WAIT_BITSET_PRIVATE, UINT32_MAX),
			    "condition");
	/* musl: a mutex, and a condition variable. */
	assert_string_equal(reason_of_futex(WORD, FUTEX_WAIT_PRIVATE, FUTEX_WAITERS | EBUSY),
			    "lock");
	assert_string_equal(reason_of_futex(STACK_POINTER + 180, FUTEX_WAIT_PRIVATE, 2),
			    "condition");
}

static void the_kernels_word_outranks_a_reused_descriptor(void **state UNUSED)
{
	AUTO_FD int fd = open("/proc/self/exe", O_RDONLY);
	const struct system_call call = {__NR_read, {(uint64_t)fd}};

	assert_string_equal(reason_of(call, ""), "disk");
	assert_string_equal(reason_of(call, "anon_pipe_read"), "pipe");
	assert_string_equal(reason_of(call, "sk_wait_data"), "network");
	assert_string_equal(reason_of(call, "do_swap_page"), "memory");
	assert_string_equal(reason_of(call, "do_signal_stop"), "other");
	fd_close(&fd);
	assert_string_equal(reason_of(call, ""), "unknown");
}

static void waits_outside_calls_and_restarted_ones(void **state UNUSED)
{
	const struct system_call none = {SYSCALL_NONE};
	const struct system_call restart = {__NR_restart_syscall, {WORD, FUTEX_WAIT_PRIVATE, 2}};

	assert_string_equal(reason_of(none, "folio_wait_bit_common"), "disk");
	assert_string_equal(reason_of(none, "rwsem_down_read_slowpath"), "lock");
	assert_string_equal(reason_of(none, "[kernel]"), "unknown");
	assert_string_equal(reason_of(restart, "hrtimer_nanosleep_restart"), "sleep");
	assert_string_equal(reason_of(restart, "futex_wait_queue"), "lock");
	assert_string_equal(reason_of((struct system_call){__NR_fsync}, "__mutex_lock"), "disk");
	assert_int_equal(kernel_hint_of("poll_schedule_timeout.constprop.0"), HINT_POLL);
	assert_int_equal(kernel_hint_of("do_wait_intr"), HINT_NONE);
}

static void sets_by_what_they_watch(void **state UNUSED)
{
	int ends[2];
	int sockets[2];
	AUTO_FD int set = epoll_create1(0);
	AUTO_FD int event = eventfd(0, 0);
	const struct system_call timed = {__NR_epoll_pwait, {(uint64_t)set, 0, 1, 100}};
	const struct system_call endless = {__NR_epoll_pwait, {(uint64_t)set, 0, 1, UINT32_MAX}};
	struct epoll_event wanted = {.events = EPOLLIN};

	assert_int_equal(pipe2(ends, O_NONBLOCK | O_CLOEXEC), 0);
	assert_int_equal(socketpair(AF_UNIX, SOCK_STREAM, 0, sockets), 0);
	assert_string_equal(reason_of(timed, ""), "sleep");
	epoll_ctl(set, EPOLL_CTL_ADD, event, &wanted);
	epoll_ctl(set, EPOLL_CTL_ADD, ends[0], &wanted);
	assert_string_equal(reason_of(timed, ""), "sleep");
	assert_string_equal(reason_of(endless, ""), "condition");
	fd_close(&ends[1]);
	assert_string_equal(reason_of(timed, ""), "pipe");
	epoll_ctl(set, EPOLL_CTL_ADD, sockets[0], &wanted);
	assert_string_equal(reason_of(timed, ""), "network");

	const struct pollfd entries[] = {{-1}, {ends[0]}, {sockets[0]}};
	const char *const reasons[] = {"sleep", "sleep", "pipe", "network"};

	for (uint64_t count = 0; count <= ARRAY_LENGTH(entries); count++)
		assert_string_equal(
			reason_of((struct system_call){__NR_ppoll, {(uintptr_t)entries, count}},
				  ""),
			reasons[count]);
	close(ends[0]);
	close(sockets[0]);
	close(sockets[1]);
}

/* Frames are "function" or "function|module", leaf first. */
static struct futex_purpose purpose_of(const char *const *names)
{
	AUTO(text_list) struct text_list copies = {0};
	struct named_frame frames[8];

	for (; *names; names++) {
		text_list_add(&copies, *names);

		char *bar = strchr(VECTOR_LAST(&copies), '|');

		if (bar)
			*bar = '\0';
		frames[copies.count - 1] = (struct named_frame){
			VECTOR_LAST(&copies), bar ? bar + 1 : "libc.so.6", bar && bar[1] == '['};
	}
	return futex_purpose_of(frames, copies.count);
}

#define PURPOSE(...) purpose_of((const char *const[]){__VA_ARGS__, NULL})

static void a_pair_of_sockets_may_straddle_a_batch_of_inodes(void **state UNUSED)
{
	assert_true(socket_inode_follows(5000, 5001));
	assert_true(socket_inode_follows(5120, 5121));
	assert_true(socket_inode_follows(5120, 7169));
	assert_false(socket_inode_follows(5000, 5002));
	assert_false(socket_inode_follows(5000, 7169));
	assert_false(socket_inode_follows(5120, 7170));
	assert_false(socket_inode_follows(5120, 1025));
}

static void an_epoll_set_is_not_the_file_that_had_its_number(void **state UNUSED)
{
	struct descriptor_cache cache = {0};
	const struct descriptor_owner self = {(uint32_t)getpid(), (uint32_t)gettid(), &cache};
	AUTO_FD int number = open("/proc/self/exe", O_RDONLY);
	AUTO_FD int set = epoll_create1(0);

	assert_int_equal(descriptor_kind_of(&self, number), DESCRIPTOR_FILE);
	assert_int_equal(descriptor_kind_of_epoll(&self, number), DESCRIPTOR_UNKNOWN);
	descriptor_cache_deinit(&cache);
	descriptor_kind_of(&self, number);
	dup2(set, number);
	assert_int_equal(descriptor_kind_of_epoll(&self, number), DESCRIPTOR_NOTHING);
	descriptor_cache_deinit(&cache);
}

static void futexes_by_their_stacks(void **state UNUSED)
{
	assert_int_equal(PURPOSE("libc.so.6+0x85e50", "pthread_barrier_wait").reason,
			 REASON_CONDITION);
	assert_int_equal(PURPOSE("__pthread_mutex_cond_lock", "pthread_cond_wait").reason,
			 REASON_LOCK);
	assert_int_equal(PURPOSE("__timedwait_cp", "__pthread_timedjoin_np").reason, REASON_CHILD);
	assert_int_equal(PURPOSE("syscall", "main|app").reason, REASON_UNKNOWN);
	assert_int_equal(PURPOSE("syscall", "<std::sys::sync::Mutex>::lock_contended|app").reason,
			 REASON_LOCK);
	assert_int_equal(PURPOSE("runtime.futex|app", "runtime.notesleep|app").reason,
			 REASON_CONDITION);
	assert_int_equal(PURPOSE("pthread_cond_timedwait", "JVM_Sleep|libjvm.so").reason,
			 REASON_SLEEP);
	assert_string_equal(PURPOSE("pthread_cond_wait", "ObjectMonitor::EnterI|libjvm.so").title,
			    "Java monitors");
	assert_int_equal(PURPOSE("pthread_cond_wait", "ObjectMonitor::wait|libjvm.so").reason,
			 REASON_CONDITION);
	assert_string_equal(PURPOSE("pthread_cond_timedwait", "python3.11+0x1a40|python3.11").title,
			    "GIL");
	assert_int_equal(PURPOSE("sem_wait", "PyThread_acquire_lock_timed|python3",
				 "_PyEval_EvalFrameDefault|python3", "Thread.join|[python]")
				 .reason,
			 REASON_CHILD);
}

static struct call_site site_of(const char *bytes, size_t size)
{
	return arch_x86_64.call_site(&(struct code_view){(const uint8_t *)bytes, size, 0x1000},
				     0x1000 + size);
}

#define SITE(bytes) site_of(bytes "\x0f\x05", sizeof(bytes) + 1)

static void the_number_of_a_call_by_its_code(void **state UNUSED)
{
	/* mov $202, %eax; xor %r10d, %r10d */
	assert_int_equal(SITE("\xb8\xca\x00\x00\x00\x45\x31\xd2").number, 202);
	/* xor %eax, %eax */
	assert_int_equal(SITE("\x31\xc0").number, 0);
	/* mov %r9d, %eax */
	assert_int_equal(SITE("\x44\x89\xc8").in_register, 9);
	/* mov %rdi, %rax; mov %rsi, %rdi */
	assert_int_equal(SITE("\x48\x89\xf8\x48\x89\xf7").in_register, -1);
	/* mov $202, %eax; call *%rbx */
	assert_int_equal(SITE("\xb8\xca\x00\x00\x00\xff\xd3").number, SYSCALL_UNKNOWN);
}

static void assert_remedy(struct denial_facts facts, const char *part)
{
	AUTO(error) struct error *error = denial_error(facts);

	assert_non_null(strstr(error->remedy, part));
}

static void each_denial_has_its_remedy(void **state UNUSED)
{
	assert_remedy((struct denial_facts){EPERM, .yama_scope = 1},
		      "`sudo sysctl kernel.yama.ptrace_scope=0`");
	assert_remedy((struct denial_facts){EPERM, .yama_scope = 3}, "restart");
	assert_remedy((struct denial_facts){EACCES, .yama_scope = 1, .is_non_dumpable = true},
		      "root");
	assert_remedy((struct denial_facts){EPERM, .is_of_memory = true}, "seccomp");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(calls_have_the_kernels_names),
		cmocka_unit_test(lines_of_proc),
		cmocka_unit_test(futexes_by_operation_and_value),
		cmocka_unit_test(the_kernels_word_outranks_a_reused_descriptor),
		cmocka_unit_test(waits_outside_calls_and_restarted_ones),
		cmocka_unit_test(sets_by_what_they_watch),
		cmocka_unit_test(a_pair_of_sockets_may_straddle_a_batch_of_inodes),
		cmocka_unit_test(an_epoll_set_is_not_the_file_that_had_its_number),
		cmocka_unit_test(futexes_by_their_stacks),
		cmocka_unit_test(the_number_of_a_call_by_its_code),
		cmocka_unit_test(each_denial_has_its_remedy),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
