#include "agent/node/questions.h"

#include "agent/analyses/counters/count_plan.h"
#include "agent/analyses/counters/countable.h"
#include "agent/analyses/simulate/simulation.h"
#include "agent/node/doctor.h"
#include "agent/node/errand.h"
#include "agent/node/examples.h"
#include "agent/perf/plan.h"
#include "agent/process/child.h"
#include "agent/process/descriptors.h"
#include "agent/process/process_list.h"
#include "agent/process/target_search.h"
#include "agent/supervisor/system_target.h"
#include "core/profile/node_protocol.h"

enum {
	CPU_SHARE_INTERVAL_MS = 200,
	PROCESS_LIST_LIMIT_BYTES = MESSAGE_HEADER_LIMIT_BYTES / 4 * 3
};

struct answerer {
	const char *type;

	/* Starts with the node's own rights, which are those that open events. */
	struct error *(*answer)(const struct question *question, struct errand *errand,
				json_t *result);

	bool serves_any_account; /* also one that the node does not act as */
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

static struct error *answer_check(const struct question *question, struct errand *errand,
				  json_t *result)
{
	AUTO(launch_plan) struct launch_plan launch = {0};
	AUTO_JSON json_t *warnings = json_array();
	AUTO(count_plan) struct count_plan counting = {0};
	AUTO(sampling_plan) struct sampling_plan sampling = {0};

	(void)result;
	TRY(errand_read_task(errand, question->message->header));
	TRY(simulation_check(&errand->job));
	if (task_spec_only_counts(&errand->spec))
		TRY(count_plan_create(&counting, &errand->job, warnings));
	if (task_spec_takes_samples(&errand->spec))
		TRY(sampling_plan_for_job(&errand->job, warnings, &sampling));
	if (errand->spec.analysis != ANALYSIS_SYSTEM)
		TRY(check_target(&errand->job));
	TRY(account_assume(&errand->account));
	return launch_plan_init(&launch, &errand->job);
}

static bool can_sample_system(void)
{
	AUTO(error) struct error *error = perf_check_seccomp();

	if (!error)
		error = system_target_check(&(struct task_spec){.system = true});
	return !error;
}

static struct error *answer_processes(const struct question *question, struct errand *errand,
				      json_t *result)
{
	AUTO(process_list) struct process_list list = {0};

	(void)question;
	process_list_read(&list, &errand->access);
	process_list_measure(&list, CPU_SHARE_INTERVAL_MS);

	json_t *processes = process_list_to_json(&list, PROCESS_LIST_LIMIT_BYTES);

	json_object_set_new(result, "processes", processes);
	json_set_integer(result, "left_out",
			 (int64_t)(list.processes.count - json_array_size(processes)));
	json_set_bool(result, "can_sample_system",
		      errand->access.is_everything && can_sample_system());
	return NULL;
}

static struct error *answer_doctor(const struct question *question, struct errand *errand,
				   json_t *result)
{
	AUTO(error) struct error *refusal =
		node_limits_check_account(question->limits, &errand->account);

	doctor_examine(&errand->account, &errand->access, result);
	doctor_add_limits(&errand->job, refusal, result);
	json_object_set_new(result, "limits", node_limits_to_json(question->limits));
	return NULL;
}

static struct error *answer_examples(const struct question *question, struct errand *errand,
				     json_t *result)
{
	(void)question;
	TRY(account_assume(&errand->account));
	return examples_unpack(&errand->account, errand->job.program_dirs, result);
}

static struct error *answer_events(const struct question *question, struct errand *errand,
				   json_t *result)
{
	(void)question;
	return countable_list(&errand->job, result);
}

static const struct answerer answerers[] = {
	{NODE_CHECK, answer_check},
	{NODE_DOCTOR, answer_doctor, .serves_any_account = true},
	{NODE_PROCESSES, answer_processes},
	{NODE_EXAMPLES, answer_examples},
	{NODE_EVENTS, answer_events},
};

static const struct answerer *find_answerer(const struct message *message)
{
	for (size_t i = 0; i < ARRAY_LENGTH(answerers); i++) {
		if (message_is(message, answerers[i].type))
			return &answerers[i];
	}
	return NULL;
}

bool question_is_known(const struct message *message)
{
	return find_answerer(message);
}

static struct error *answer(const struct question *question, json_t *result)
{
	const struct answerer *answerer = find_answerer(question->message);
	AUTO(errand) struct errand errand = {0};

	TRY(errand_init(&errand, question->message->header, question->limits));
	if (!answerer->serves_any_account)
		TRY(node_limits_check_account(question->limits, &errand.account));
	return answerer->answer(question, &errand, result);
}

void question_answer(int channel_fd, const void *argument)
{
	AUTO(channel) struct channel *channel = channel_create(channel_fd);
	AUTO_JSON json_t *result = json_object();
	json_t *header = message_header(NODE_REPLY);

	descriptors_close_except(&(struct descriptor_list){&channel_fd, 1});

	struct error *error = answer(argument, result);

	if (!error)
		json_object_set(header, "result", result);
	child_send_last(channel, header, error);
}
