#include "agent/waiting/system_call.h"

#include <asm/unistd.h>

#include "core/base/text.h"

static const char *const names[] = {
#define SYSTEM_CALL(name) [__NR_##name] = #name,
#include "agent/waiting/system_calls.inc"
#undef SYSTEM_CALL
};

static const uint8_t kinds[] = {
	[__NR_read] = CALL_DESCRIPTOR,
	[__NR_write] = CALL_DESCRIPTOR,
	[__NR_readv] = CALL_DESCRIPTOR,
	[__NR_writev] = CALL_DESCRIPTOR,
	[__NR_pread64] = CALL_DESCRIPTOR,
	[__NR_pwrite64] = CALL_DESCRIPTOR,
	[__NR_preadv] = CALL_DESCRIPTOR,
	[__NR_pwritev] = CALL_DESCRIPTOR,
	[__NR_preadv2] = CALL_DESCRIPTOR,
	[__NR_pwritev2] = CALL_DESCRIPTOR,
	[__NR_ioctl] = CALL_DESCRIPTOR,
	[__NR_close] = CALL_DESCRIPTOR,
	[__NR_vmsplice] = CALL_DESCRIPTOR,
	[__NR_sendfile] = CALL_TRANSFER,
	[__NR_splice] = CALL_TRANSFER,
	[__NR_tee] = CALL_TRANSFER,
	[__NR_ppoll] = CALL_POLL,
	[__NR_pselect6] = CALL_SELECT,
	[__NR_epoll_pwait] = CALL_EPOLL,
	[__NR_futex] = CALL_FUTEX,
	[__NR_fcntl] = CALL_FCNTL,
	[__NR_flock] = CALL_FLOCK,
	[__NR_restart_syscall] = CALL_RESTART,
	[__NR_openat] = CALL_OPEN,
	[__NR_fsync] = CALL_SYNC,
	[__NR_fdatasync] = CALL_SYNC,
	[__NR_sync] = CALL_SYNC,
	[__NR_syncfs] = CALL_SYNC,
	[__NR_sync_file_range] = CALL_SYNC,
	[__NR_msync] = CALL_SYNC,
	[__NR_io_getevents] = CALL_SYNC,
	[__NR_io_pgetevents] = CALL_SYNC,
	[__NR_io_submit] = CALL_SYNC,
	[__NR_copy_file_range] = CALL_FILE,
	[__NR_fallocate] = CALL_FILE,
	[__NR_ftruncate] = CALL_FILE,
	[__NR_truncate] = CALL_FILE,
	[__NR_getdents64] = CALL_FILE,
	[__NR_newfstatat] = CALL_FILE,
	[__NR_fstat] = CALL_FILE,
	[__NR_statx] = CALL_FILE,
	[__NR_unlinkat] = CALL_FILE,
	[__NR_mkdirat] = CALL_FILE,
	[__NR_renameat2] = CALL_FILE,
	[__NR_linkat] = CALL_FILE,
	[__NR_symlinkat] = CALL_FILE,
	[__NR_readlinkat] = CALL_FILE,
	[__NR_faccessat] = CALL_FILE,
	[__NR_readahead] = CALL_FILE,
	[__NR_fadvise64] = CALL_FILE,
	[__NR_utimensat] = CALL_FILE,
	[__NR_connect] = CALL_SOCKET,
	[__NR_sendto] = CALL_SOCKET,
	[__NR_recvfrom] = CALL_SOCKET,
	[__NR_sendmsg] = CALL_SOCKET,
	[__NR_recvmsg] = CALL_SOCKET,
	[__NR_sendmmsg] = CALL_SOCKET,
	[__NR_recvmmsg] = CALL_SOCKET,
	[__NR_shutdown] = CALL_SOCKET,
	[__NR_accept] = CALL_ACCEPT,
	[__NR_accept4] = CALL_ACCEPT,
	[__NR_nanosleep] = CALL_SLEEP,
	[__NR_clock_nanosleep] = CALL_SLEEP,
	[__NR_wait4] = CALL_CHILD,
	[__NR_waitid] = CALL_CHILD,
	[__NR_clone] = CALL_CHILD,
	[__NR_rt_sigtimedwait] = CALL_SIGNAL,
	[__NR_rt_sigsuspend] = CALL_SIGNAL,
	[__NR_msgrcv] = CALL_MESSAGE,
	[__NR_msgsnd] = CALL_MESSAGE,
	[__NR_mq_timedreceive] = CALL_MESSAGE,
	[__NR_mq_timedsend] = CALL_MESSAGE,
	[__NR_semop] = CALL_SEMAPHORE,
	[__NR_semtimedop] = CALL_SEMAPHORE,
#ifdef __NR_poll /* newer architectures have none of these */
	[__NR_poll] = CALL_POLL,
	[__NR_select] = CALL_SELECT,
	[__NR_epoll_wait] = CALL_EPOLL,
	[__NR_open] = CALL_OPEN,
	[__NR_creat] = CALL_OPEN,
	[__NR_pause] = CALL_SIGNAL,
	[__NR_vfork] = CALL_CHILD,
	[__NR_stat] = CALL_FILE,
	[__NR_lstat] = CALL_FILE,
	[__NR_unlink] = CALL_FILE,
	[__NR_rename] = CALL_FILE,
	[__NR_mkdir] = CALL_FILE,
	[__NR_rmdir] = CALL_FILE,
#endif
#ifdef __NR_io_uring_enter
	[__NR_io_uring_enter] = CALL_RING,
#endif
#ifdef __NR_clone3
	[__NR_clone3] = CALL_CHILD,
#endif
#ifdef __NR_openat2
	[__NR_openat2] = CALL_OPEN,
#endif
#ifdef __NR_epoll_pwait2
	[__NR_epoll_pwait2] = CALL_EPOLL,
#endif
#ifdef __NR_futex_waitv
	[__NR_futex_waitv] = CALL_SEMAPHORE,
#endif
};

const char *system_call_name(int32_t number)
{
	return (uint32_t)number < ARRAY_LENGTH(names) ? names[number] : NULL;
}

int32_t system_call_number(const char *name)
{
	int number = text_index(name, names, ARRAY_LENGTH(names));

	return number < 0 ? SYSCALL_UNKNOWN : number;
}

enum call_kind system_call_kind(int32_t number)
{
	return (uint32_t)number < ARRAY_LENGTH(kinds) ? kinds[number] : CALL_OTHER;
}
