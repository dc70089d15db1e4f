#include "agent/supervisor/program.h"

#include <signal.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "agent/analyses/simulate/valgrind.h"
#include "agent/process/cgroup.h"
#include "core/base/clock.h"

#define TERM_GRACE_NS (2 * NS_PER_S)
#define KILL_PATIENCE_NS (10 * NS_PER_S)
#define VALGRIND_GRACE_NS (12 * NS_PER_S)

void program_init(struct program *program)
{
	*program =
		(struct program){.output.fd = -1, .input_offset = lseek(STDIN_FILENO, 0, SEEK_CUR)};
	getrlimit(RLIMIT_NOFILE, &program->open_files);
}

bool program_input_is_fleeting(const struct program *program)
{
	int waiting_bytes = 0;

	return program->input_offset < 0 && !isatty(STDIN_FILENO) &&
	       ioctl(STDIN_FILENO, FIONREAD, &waiting_bytes) == 0 && waiting_bytes > 0;
}

void program_reset(struct program *program)
{
	if (program->has_cgroup)
		cgroup_remove(getpid());
	else if (program->child.pid && program->input_offset >= 0)
		lseek(STDIN_FILENO, program->input_offset, SEEK_SET);
	output_capture_read(&program->output);
	fd_close(&program->output.fd);
	*program = (struct program){
		.output = program->output,
		.spared = program->spared,
		.open_files = program->open_files,
		.input_offset = program->input_offset,
	};
}

struct error *program_prepare(struct program *program, const struct job *job, json_t *warnings)
{
	AUTO_FD int output_fd = -1;

	if (!job->is_in_terminal)
		TRY(output_capture_open(&program->output, job->account, &output_fd));
	TRY(launcher_prepare(&program->child, job, output_fd, &program->open_files, warnings));
	/*
	 * Runtimes size themselves by the limits of their own cgroup. From a terminal, perhaps in a
	 * container, the program must find the same ones as it does without us.
	 */
	program->has_cgroup = !job->is_in_terminal;
	program->is_simulated = job->spec->simulate;
	if (program->has_cgroup)
		cgroup_enclose(getpid(), program->child.pid);
	return NULL;
}

pid_t program_find_ended(struct rusage *usage)
{
	siginfo_t ended = {0};

	/* The C library's waitid() leaves out the last argument. */
	syscall(SYS_waitid, P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT, usage);
	return ended.si_pid;
}

void program_reap(struct program *program, pid_t pid, int *spared_status)
{
	struct rusage usage = {0};
	int status = 0;

	wait4(pid, &status, 0, &usage);
	if (number_list_has(&program->spared, (uint32_t)pid)) {
		*spared_status = status;
		return;
	}
	program->reaped.user_ns += clock_timeval_ns(usage.ru_utime);
	program->reaped.system_ns += clock_timeval_ns(usage.ru_stime);
	if (pid == program->child.pid && !program->has_exited) {
		program->has_exited = true;
		program->wait_status = status;
	}
}

struct cpu_times program_times(const struct program *program, size_t *running)
{
	AUTO_VECTOR struct process_stat_list tree = {0};
	struct cpu_times times = program->reaped;

	process_tree_list(&program->spared, &tree);
	*running = 0;
	VECTOR_EACH(process, &tree) {
		times.user_ns += process->times.user_ns;
		times.system_ns += process->times.system_ns;
		*running += process->state != 'Z';
	}
	return times;
}

static void send_to_tree(struct program *program, int signal_number)
{
	program->survivors = process_tree_signal(&program->spared, signal_number);
	/* The tree is read from /proc, which a sandbox may hide. */
	if (program->survivors == 0 && program->child.pid && !program->has_exited) {
		kill(program->child.pid, signal_number);
		program->survivors = 1;
	}
}

void program_note_interrupt(struct program *program)
{
	if (!program->term_at_ns && !program->kill_at_ns)
		program->term_at_ns = clock_monotonic_ns() + TERM_GRACE_NS;
}

/* It is repeated for the processes that a program starts meanwhile. */
static void urge_valgrind(struct program *program, int64_t now_ns)
{
	static const int signals[] = VALGRIND_ENDING_SIGNALS;

	if (!program->is_simulated || now_ns < program->urge_at_ns)
		return;
	program->urge_at_ns = now_ns + TERM_GRACE_NS;
	for (size_t i = 0; i < ARRAY_LENGTH(signals); i++)
		send_to_tree(program, signals[i]);
}

bool program_end(struct program *program)
{
	int64_t now_ns = clock_monotonic_ns();

	if (now_ns < program->term_at_ns) {
		send_to_tree(program, 0);
		return program->survivors == 0;
	}
	if (!program->kill_at_ns) {
		program->kill_at_ns =
			now_ns + (program->is_simulated ? VALGRIND_GRACE_NS : TERM_GRACE_NS);
		program->urge_at_ns = now_ns + TERM_GRACE_NS;
		/* A child that was never released has TERM blocked, but exits when this closes. */
		channel_destroy(TAKE(program->child.channel));
		send_to_tree(program, SIGTERM);
		if (program->survivors)
			send_to_tree(program, SIGCONT);
	} else if (program->survivors) {
		bool is_overdue = now_ns >= program->kill_at_ns;

		urge_valgrind(program, now_ns);
		if (is_overdue && program->has_cgroup)
			cgroup_kill(getpid());
		send_to_tree(program, is_overdue ? SIGKILL : 0);
	}
	return program->survivors == 0 || now_ns > program->kill_at_ns + KILL_PATIENCE_NS;
}

void program_deinit(struct program *program)
{
	if (program->has_cgroup)
		cgroup_remove(getpid());
	channel_destroy(program->child.channel);
	output_capture_deinit(&program->output);
	vector_deinit(&program->spared);
}
