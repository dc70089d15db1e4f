#include <string.h>

#include "agent/waiting/wait_cause.h"
#include "core/base/text.h"

/* How the names start, past any underscores, from Linux 4.18 on. A space ends a whole name. */
static const char *const prefixes[][24] = {
	[HINT_WORKER] = {"kthread ", "worker_thread ", "io_wq_worker ", "io_sq_thread "},
	[HINT_FAULT] = {"handle_mm_fault ", "do_user_addr_fault ", "handle_userfault ",
			"migration_entry_wait"},
	[HINT_KERNEL_LOCK] = {"rwsem_down_", "call_rwsem_down_", "mutex_lock", "vma_start_write ",
			      "lock_mm_and_find_vma ", "percpu_rwsem_wait "},
	[HINT_DISK] = {"io_schedule",
		       "folio_wait_",
		       "folio_lock",
		       "wait_on_page_",
		       "lock_page",
		       "wait_on_buffer ",
		       "lock_buffer ",
		       "filemap_",
		       "submit_bio_wait ",
		       "blk_",
		       "rq_qos_wait ",
		       "balance_dirty_pages",
		       "wb_wait_for_completion ",
		       "iomap_",
		       "jbd2_",
		       "ext4_",
		       "xfs_",
		       "xlog_",
		       "btrfs_",
		       "f2fs_",
		       "nfs_",
		       "rpc_wait_bit_killable ",
		       "request_wait_answer "},
	[HINT_SLEEP] = {"do_nanosleep ", "hrtimer_nanosleep", "timerfd_read", "do_cpu_nanosleep ",
			"alarmtimer_do_nsleep "},
	[HINT_POLL] = {"do_sys_poll ", "do_select ", "poll_schedule_timeout ", "do_restart_poll "},
	[HINT_FUTEX] = {"futex_wait", "futex_do_wait ", "futex_lock_pi ", "do_futex "},
	[HINT_EVENT] = {"eventfd_read ", "eventfd_write ", "signalfd_read", "inotify_read "},
	[HINT_CHILD] = {"do_wait ", "kernel_wait", "wait_for_vfork_done "},
	[HINT_PIPE] = {"pipe_read ", "pipe_write ", "pipe_wait", "anon_pipe_", "fifo_",
		       "wait_for_partner ", "n_tty_", "tty_read ", "tty_write",
		       "tty_wait_until_sent "},
	[HINT_NETWORK] = {"sk_wait_data ", "sk_stream_wait_", "skb_wait_for_more_packets ",
			  "sock_alloc_send_", "sock_recvmsg ", "sock_sendmsg ", "sock_read_iter ",
			  "sock_write_iter ", "tcp_", "udp_", "unix_", "inet_", "lock_sock"},
	[HINT_ACCEPT] = {"inet_csk_accept ", "unix_accept ", "do_accept "},
	[HINT_FILE_LOCK] = {"locks_lock_inode_wait ", "flock_lock_inode_wait ", "fcntl_setlk",
			    "do_lock_file_wait "},
	[HINT_MEMORY] = {"do_swap_page ", "swap_read", "shmem_swapin", "try_to_free_pages ",
			 "try_to_free_mem_cgroup_pages ", "mem_cgroup_handle_over_high ",
			 "mem_cgroup_oom_synchronize ", "reclaim_throttle ",
			 "throttle_direct_reclaim ", "alloc_pages_slowpath ", "shrink_node ",
			 "try_to_compact_pages "},
	[HINT_STOPPED] = {"do_signal_stop ", "ptrace_stop ", "do_freezer_trap ", "refrigerator "},
};

static bool matches(const char *function, const char *prefix)
{
	size_t length = strcspn(prefix, " ");

	/* Compilers add endings such as ".constprop.0". */
	return strncmp(function, prefix, length) == 0 &&
	       (!prefix[length] || !function[length] || function[length] == '.');
}

enum kernel_hint kernel_hint_of(const char *function)
{
	function += strspn(function, "_");
	for (size_t hint = ARRAY_LENGTH(prefixes) - 1; hint > HINT_NONE; hint--) {
		for (size_t i = 0; i < ARRAY_LENGTH(prefixes[hint]) && prefixes[hint][i]; i++) {
			if (matches(function, prefixes[hint][i]))
				return (enum kernel_hint)hint;
		}
	}
	return HINT_NONE;
}
