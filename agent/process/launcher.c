#include "agent/process/launcher.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

#include "agent/analyses/simulate/valgrind.h"
#include "agent/process/executable.h"
#include "core/profile/problem.h"

#define DESCRIPTOR_PREFIX "/dev/fd/"

enum {
	ANSWER_TIMEOUT_MS = 30 * 1000
};

struct launch {
	const struct job *job;
	int output_fd;
	const struct rlimit *open_files;
};

void launcher_list_named_descriptors(const struct job *job, struct descriptor_list *list)
{
	VECTOR_EACH(word, &job->spec->command) {
		const char *name = strstr(*word, DESCRIPTOR_PREFIX);

		if (name && job->is_in_terminal)
			VECTOR_PUSH(list, (int)strtol(name + strlen(DESCRIPTOR_PREFIX), NULL, 10));
	}
}

static void detach(int output_fd)
{
	AUTO_FD int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);

	setsid();
	dup2(nothing, STDIN_FILENO);
	dup2(output_fd, STDOUT_FILENO);
	dup2(output_fd, STDERR_FILENO);
	/* What a service was given so that it can sample is not for its programs. */
	prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0);
	/* A signal that the server ignores would stay ignored across exec. */
	for (int number = 1; number < NSIG; number++)
		signal(number, SIG_DFL);
}

static void post_plan(struct channel *channel, const struct launch_plan *plan)
{
	json_t *header = message_header("planned");
	json_t *warnings = json_array();

	if (executable_changes_identity(plan->program))
		problem_add(
			warnings, "setuid-program",
			"Profile a copy that is readable and has no such rights, or profile it as "
			"root.",
			"The kernel does not let %s be sampled, as it is setuid, setgid, has "
			"capabilities or is unreadable",
			plan->program);
	json_object_set_new(header, "warnings", warnings);
	channel_post(channel, header, NULL);
	channel_drain(channel);
}

/* Returns only if it does not run. The task's directory and environment apply after privilege is
 * gone. */
static struct error *become_program(const struct job *job, struct channel *channel)
{
	AUTO(launch_plan) struct launch_plan plan = {0};
	AUTO(message) struct message go = {0};
	sigset_t none;

	TRY(account_assume(job->account));
	/* After the change of account, which clears it. */
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* Under Yama the recorder, which is no ancestor, needs this to fill holes in stacks. */
	prctl(PR_SET_PTRACER, getppid());
	TRY(launch_plan_init(&plan, job));
	if (plan.working_dir && chdir(plan.working_dir) != 0)
		return error_from_errno(errno, "Choose another working directory.",
					"Cannot enter %s", plan.working_dir);
	post_plan(channel, &plan);
	if (!channel_receive(channel, -1, &go))
		return NULL;
	/* The recorder may have taken minutes to start. */
	TRY(launch_plan_check_program(&plan, job));
	if (job->simulation_folder)
		TRY(valgrind_wrap_plan(&plan, job->simulation_folder));
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	execve(plan.program, plan.argv.items, plan.environment.items);
	return error_with_field(executable_error(plan.program, errno), job_command_field(job));
}

static void run_child(int channel_fd, const void *argument)
{
	const struct launch *launch = argument;
	AUTO_VECTOR struct descriptor_list kept = {0};
	AUTO(channel) struct channel *channel = channel_create(channel_fd);

	if (!launch->job->is_in_terminal)
		detach(launch->output_fd);
	VECTOR_PUSH(&kept, channel_fd);
	launcher_list_named_descriptors(launch->job, &kept);
	descriptors_close_except(&kept);
	if (launch->open_files)
		setrlimit(RLIMIT_NOFILE, launch->open_files);
	child_send_last(channel, message_header("failed"), become_program(launch->job, channel));
}

static struct error *no_answer(void)
{
	return error_create(
		ERROR_FAILED, "Check that the file systems that the task names respond.",
		"The program could not be prepared within %d s", ANSWER_TIMEOUT_MS / 1000);
}

struct error *launcher_prepare(struct child *child, const struct job *job, int output_fd,
			       const struct rlimit *open_files, json_t *warnings)
{
	AUTO(message) struct message answer = {0};

	TRY(child_start(child, run_child, &(struct launch){job, output_fd, open_files}));
	if (!channel_receive(child->channel, ANSWER_TIMEOUT_MS, &answer))
		return no_answer();
	json_array_extend(warnings, json_object_get(answer.header, "warnings"));
	return message_error(&answer);
}

struct error *launcher_release(struct child *child)
{
	AUTO(message) struct message answer = {0};

	channel_post(child->channel, message_header("go"), NULL);
	if (channel_receive(child->channel, ANSWER_TIMEOUT_MS, &answer))
		return message_error(&answer);
	/* The child's end closes as exec succeeds. */
	return channel_is_closed(child->channel) ? NULL : no_answer();
}
