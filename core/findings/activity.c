#include "core/findings/activity.h"

#include <string.h>

#include "core/query/ownership.h"
#include "core/query/weighing.h"

#define WRAPPER (IN_SYSTEM_CALL | CROSSING)

/* The first that fits counts. Names have "|" between them, and lack leading underscores and glibc's
 * GI_ and libc_. */
static const struct {
	unsigned activities;
	const char *patterns;
} routines[] = {
	/* glibc and musl */
	{ALLOCATING, "malloc|calloc|realloc|reallocarray|free|cfree|memalign|posix_memalign|"
		     "aligned_alloc|valloc|int_malloc|int_free*|int_realloc|int_memalign|sysmalloc|"
		     "malloc_consolidate|unlink_chunk|tcache_get*|tcache_put*|malloc_impl|"
		     "default_malloc|alloc_slot|nontrivial_free"},
	/* jemalloc, tcmalloc and mimalloc, where they are linked in */
	{ALLOCATING, "je_*|rjem_*|mallocx|rallocx|dallocx|sdallocx|tc_malloc*|tc_calloc|tc_realloc|"
		     "tc_free*|tc_new*|tc_delete*|tcmalloc::*|mi_malloc*|mi_calloc*|mi_zalloc*|"
		     "mi_realloc*|mi_free*|mi_new*|mi_heap_*|mi_page_*"},
	/* C++, Rust and Go */
	{ALLOCATING,
	 "operator new|operator new[]|operator delete|operator delete[]|Znwm|Znam|"
	 "ZdlPv*|ZdaPv*|rust_alloc*|rust_dealloc|rust_realloc|rdl_*|rustc::__rust_alloc*|"
	 "rustc::__rust_dealloc|rustc::__rust_realloc|rustc::__rdl_*|runtime.mallocgc*|"
	 "runtime.newobject|runtime.gcBgMarkWorker*|runtime.gcDrain*|runtime.bgsweep|"
	 "runtime.scanobject"},
	{COPYING, "memcpy|memmove|mempcpy|wmemcpy|wmemmove|bcopy|strcpy|stpcpy|strncpy|stpncpy|"
		  "strcat|strncat|memcpy_fwd|runtime.memmove|runtime.duffcopy|runtime.typedmemmove|"
		  "core::intrinsics::copy*|core::ptr::copy*|std::__copy_move*"},
	{LOCKING | RELEASING, "pthread_mutex_unlock*|pthread_rwlock_unlock|mtx_unlock|"
			      "GOMP_critical_end|GOMP_critical_name_end|omp_unset_lock"},
	{LOCKING, "pthread_mutex_lock*|pthread_mutex_timedlock|pthread_mutex_clocklock*|"
		  "pthread_rwlock_*|pthread_spin_lock|mtx_lock|GOMP_critical*|omp_set_lock"},
	{LOCKING | CONTENDED,
	 "lll_lock_wait*|sync.(*Mutex).lockSlow|internal/sync.(*Mutex).lockSlow|"
	 "sync.runtime_SemacquireMutex|sync.runtime_SemacquireRWMutex*|"
	 "parking_lot::raw_mutex::RawMutex::lock_slow|ObjectMonitor::EnterI|"
	 "ObjectMonitor::TrySpin"},
	{LOCKING | CONTENDED | RELEASING,
	 "lll_lock_wake*|lll_unlock_wake*|sync.(*Mutex).unlockSlow|"
	 "internal/sync.(*Mutex).unlockSlow|parking_lot::raw_mutex::RawMutex::unlock_slow"},
	{WRAPPER | TRANSFERRING,
	 "read|write|pread|pwrite|pread64|pwrite64|readv|writev|preadv|pwritev|preadv64|pwritev64|"
	 "send|sendto|sendmsg|recv|recvfrom|recvmsg|read_nocancel|write_nocancel"},
	{IN_SYSTEM_CALL | TRANSFERRING, "syscall.read|syscall.write|syscall.pread|syscall.pwrite"},
	{WRAPPER, "syscall|syscall_cp*|syscall_cancel*|internal_syscall_cancel|open|open64|openat|"
		  "openat64|close|lseek|lseek64|stat|stat64|fstat|fstat64|lstat|lstat64|fstatat|"
		  "fstatat64|statx|access|fcntl|fcntl64|ioctl|poll|ppoll|select|epoll_wait|"
		  "epoll_pwait|epoll_ctl|getpid|getppid|gettid|getuid|geteuid|getgid|getrusage|"
		  "fsync|fdatasync|getrandom|sched_yield|sigprocmask|pthread_sigmask|"
		  "runtime/internal/syscall.Syscall6|internal/runtime/syscall.Syscall6"},
};

/* glibc has a version of these for each kind of CPU, as in __memmove_avx_unaligned_erms. */
static const char *const versioned_copies[] = {"__memcpy_", "__memmove_", "__mempcpy_", "__strcpy_",
					       "__stpcpy_", "__strncpy_", "__strcat_",	NULL};

static const char *const allocator_modules[] = {"libjemalloc",	"libtcmalloc", "libmimalloc",
						"libtbbmalloc", "libsnmalloc", NULL};

static const char *const fault_handlers[] = {
	"asm_exc_page_fault", "exc_page_fault", "page_fault",	"async_page_fault",
	"do_user_addr_fault", "do_page_fault",	"do_mem_abort", "handle_mm_fault"};

static const char *const system_call_gates[] = {"entry_SYSCALL_64",
						"do_syscall_64",
						"x64_sys_call",
						"syscall_enter_from_user",
						"syscall_exit_to_user",
						"syscall_return_via",
						"el0_svc",
						"do_el0_svc",
						"invoke_syscall",
						NULL};

void routine_index_init(struct routine_index *index)
{
	*index = (struct routine_index){0};
	for (size_t i = 0; i < ARRAY_LENGTH(routines); i++) {
		for (const char *pattern = routines[i].patterns; *pattern;) {
			typeof(*index->by_initial) *known =
				&index->by_initial[(unsigned char)*pattern];
			size_t length = strcspn(pattern, "|");

			/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it allocates. */
			VECTOR_PUSH(known, (struct known_routine){pattern, length,
								  routines[i].activities});
			pattern += length + (pattern[length] == '|');
		}
	}
}

void routine_index_deinit(struct routine_index *index)
{
	for (size_t i = 0; i < ACTIVITY_INITIALS; i++)
		vector_deinit(&index->by_initial[i]);
}

static const char *skip_prefix(const char *name, const char *prefix)
{
	name += strspn(name, "_");
	return name[0] == prefix[0] && text_starts_with(name, prefix) ? name + strlen(prefix)
								      : name;
}

static bool routine_fits(const struct known_routine *routine, const char *name)
{
	bool is_prefix = routine->pattern[routine->length - 1] == '*';
	size_t length = routine->length - is_prefix;

	if (name[1] != routine->pattern[1] || strncmp(name, routine->pattern, length) != 0)
		return false;
	/* A version, a stub, or a part that the compiler split off. */
	return is_prefix || name[length] == '\0' || name[length] == '@' ||
	       text_starts_with(name + length, ".part") ||
	       text_starts_with(name + length, ".cons") || text_starts_with(name + length, ".isra");
}

/* Rust's modules for these have moved from release to release. */
static unsigned rust_lock_activities(const char *name)
{
	if (text_ends_with(name, "_contended"))
		return LOCKING | CONTENDED;
	if (text_ends_with(name, "Mutex::wake") || text_ends_with(name, "Mutex>::wake"))
		return LOCKING | CONTENDED | RELEASING;
	return 0;
}

unsigned routine_activities(const struct routine_index *index, const char *name)
{
	if (text_starts_with_any(name, versioned_copies))
		return COPYING;
	if (text_starts_with(name + (name[0] == '<'), "std::sys"))
		return rust_lock_activities(name);
	name = skip_prefix(skip_prefix(name, "GI_"), "libc_");

	unsigned char initial = (unsigned char)name[0];

	if (initial >= ACTIVITY_INITIALS)
		return 0;
	VECTOR_EACH(routine, &index->by_initial[initial]) {
		if (routine_fits(routine, name))
			return routine->activities;
	}
	return 0;
}

static unsigned kernel_activities(const char *name)
{
	if (text_index(name, fault_handlers, ARRAY_LENGTH(fault_handlers)) >= 0)
		return IN_KERNEL | FAULTING;
	if (text_starts_with_any(name, system_call_gates))
		return IN_KERNEL | WRAPPER;
	return IN_KERNEL;
}

unsigned function_activities(const struct routine_index *index, const struct profile *profile,
			     uint32_t function)
{
	const struct function *row = &profile->functions.items[function];
	const struct module *module = function_module(profile, row);
	const char *name = profile_string(profile, row->name);

	if (module->kind == MODULE_KERNEL)
		return kernel_activities(name);
	if (text_starts_with_any(profile_string(profile, module->name), allocator_modules))
		return ALLOCATING;

	unsigned activities = routine_activities(index, name);

	/* A program may well have a poll() or a select() of its own. */
	if ((activities & IN_SYSTEM_CALL) && row->file != NO_INDEX &&
	    function_ownership(profile, function) == OWNED_BY_USER)
		return 0;
	return activities;
}
