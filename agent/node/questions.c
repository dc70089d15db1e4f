#include "agent/node/questions.h"

#include "agent/node/doctor.h"
#include "agent/node/examples.h"
#include "agent/perf/plan.h"
#include "agent/process/child.h"
#include "agent/process/descriptors.h"
#include "agent/process/launch_plan.h"
#include "agent/process/process_list.h"
#include "agent/process/target_search.h"
#include "agent/supervisor/system_target.h"
#include "core/profile/node_protocol.h"

enum {
	CPU_SHARE_INTERVAL_MS = 200,
	PROCESS_LIST_LIMIT_BYTES = MESSAGE_HEADER_LIMIT_BYTES / 4 * 3
};

struct question {
	const char *type;

	/* Starts with the node's own rights, which are those that open events. */
	struct error *(*answer)(const json_t *asked, const struct account *account, json_t *result);
};

static struct error *check_target(const struct job *job)
{
	AUTO_VECTOR struct number_list pids = {0};

	if (task_spec_target(job->spec) == TARGET_ATTACH)
		return target_search_find(job->spec, job->access, &pids);
	if (task_spec_target(job->spec) == TARGET_SYSTEM)
		return system_target_check(job->spec);
	return NULL;
}

static struct error *answer_check(const json_t *asked, const struct account *account,
				  json_t *result)
{
	AUTO(task_spec) struct task_spec spec = {0};
	AUTO(launch_plan) struct launch_plan launch = {0};
	AUTO(process_access) struct process_access access = {0};
	const struct job job = {&spec, account, &access};
	AUTO_JSON json_t *warnings = json_array();
	struct sampling_plan sampling;

	(void)result;
	TRY(task_spec_from_json(json_object_get(asked, "task"), &spec));
	process_access_init(&access, json_object_get(asked, "access"), account);
	TRY(task_spec_check_reach(&spec, access.is_everything));
	TRY(sampling_plan_create(&spec, warnings, &sampling));
	TRY(check_target(&job));
	TRY(account_assume(account));
	return launch_plan_init(&launch, &job);
}

static bool can_sample_system(void)
{
	AUTO(error) struct error *error = perf_check_seccomp();

	if (!error)
		error = system_target_check(&(struct task_spec){.system = true});
	return !error;
}

static struct error *answer_processes(const json_t *asked, const struct account *account,
				      json_t *result)
{
	AUTO(process_access) struct process_access access = {0};
	AUTO(process_list) struct process_list list = {0};

	process_access_init(&access, json_object_get(asked, "access"), account);
	process_list_read(&list, &access);
	process_list_measure(&list, CPU_SHARE_INTERVAL_MS);

	json_t *processes = process_list_to_json(&list, PROCESS_LIST_LIMIT_BYTES);

	json_object_set_new(result, "processes", processes);
	json_set_integer(result, "left_out",
			 (int64_t)(list.processes.count - json_array_size(processes)));
	json_set_bool(result, "can_sample_system", access.is_everything && can_sample_system());
	return NULL;
}

static struct error *answer_doctor(const json_t *asked, const struct account *account,
				   json_t *result)
{
	AUTO(process_access) struct process_access access = {0};

	process_access_init(&access, json_object_get(asked, "access"), account);
	doctor_examine(account, &access, result);
	return NULL;
}

static struct error *answer_examples(const json_t *asked, const struct account *account,
				     json_t *result)
{
	(void)asked;
	TRY(account_assume(account));
	return examples_unpack(account, result);
}

static const struct question questions[] = {
	{NODE_CHECK, answer_check},
	{NODE_DOCTOR, answer_doctor},
	{NODE_PROCESSES, answer_processes},
	{NODE_EXAMPLES, answer_examples},
};

static const struct question *find_question(const struct message *message)
{
	for (size_t i = 0; i < ARRAY_LENGTH(questions); i++) {
		if (message_is(message, questions[i].type))
			return &questions[i];
	}
	return NULL;
}

bool question_is_known(const struct message *message)
{
	return find_question(message);
}

void question_answer(int channel_fd, const void *argument)
{
	const struct message *message = argument;
	AUTO(channel) struct channel *channel = channel_create(channel_fd);
	AUTO(account) struct account account = {0};
	AUTO_JSON json_t *result = json_object();
	json_t *header = message_header(NODE_REPLY);

	descriptors_close_except(&(struct descriptor_list){&channel_fd, 1});

	struct error *error = account_lookup(json_get_text(message->header, "account"), &account);

	if (!error)
		error = find_question(message)->answer(message->header, &account, result);
	if (!error)
		json_object_set(header, "result", result);
	child_send_last(channel, header, error);
}
