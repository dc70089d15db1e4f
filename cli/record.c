#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>

#include "agent/process/descriptors.h"
#include "agent/process/signals.h"
#include "agent/supervisor/supervisor.h"
#include "cli/commands.h"
#include "cli/counters_report.h"
#include "cli/findings.h"
#include "cli/results.h"
#include "cli/system_report.h"
#include "cli/task_flags.h"
#include "cli/terminal_modes.h"
#include "cli/triage.h"
#include "cli/wait_report.h"
#include "core/base/words.h"
#include "core/profile/node_protocol.h"
#include "store/run_file.h"

enum {
	/* Reading a run back takes memory for each sample, which recording does not. */
	READ_BACK_SAMPLE_LIMIT = 500000
};

struct recording_client {
	struct child supervisor;
	struct run_writer *writer;
	int64_t repeat;
	int64_t announced; /* the last execution, from 1 */
	json_t *finished;
	struct error *error; /* the first */
};

static void stop(struct recording_client *client)
{
	channel_post(client->supervisor.channel, message_header(NODE_STOP), NULL);
}

static void announce_execution(struct recording_client *client, const json_t *progress)
{
	int64_t number = json_get_integer(progress, "finished_executions") + 1;

	if (client->repeat == 1 || number <= client->announced || number > client->repeat)
		return;
	client->announced = number;
	fprintf(stderr, "Execution %" PRId64 " of %" PRId64 "\n", number, client->repeat);
}

static void handle_message(struct recording_client *client, const struct message *message)
{
	if (message_is(message, NODE_PROGRESS))
		announce_execution(client, message->header);
	if (message_is(message, NODE_FINISHED))
		client->finished = json_incref(message->header);
	if (client->error)
		return;
	client->error = message_is(message, NODE_BATCH)
				? run_writer_append(client->writer, &message->payload)
				: message_error(message);
	if (client->error)
		stop(client);
}

static void follow_supervisor(struct recording_client *client, int signals)
{
	struct channel *channel = client->supervisor.channel;

	while (!client->finished && !channel_is_closed(channel)) {
		struct pollfd waits[] = {channel_pollfd(channel), {signals, POLLIN, 0}};

		poll(waits, ARRAY_LENGTH(waits), -1);
		if (signals_read_stop(signals))
			stop(client);
		for (struct message message; channel_receive(channel, 0, &message);
		     message_deinit(&message))
			handle_message(client, &message);
	}
	if (!client->finished) {
		error_destroy(client->error);
		client->error =
			supervisor_clean_up_after(&client->supervisor, &(struct number_list){0});
	}
}

static int program_status(const json_t *finished)
{
	const char *ending = json_get_text(finished, "ending");
	int status = (int)json_get_integer(finished, "status");

	return text_equals(ending, ending_names[ENDING_SIGNALLED])
		       ? EXIT_STATUS_SIGNAL_BASE + status
		       : status;
}

static void print_what_was_done(const struct task_spec *spec, int64_t samples)
{
	if (task_spec_takes_samples(spec))
		fprintf(stderr, "Recorded %" PRId64 " sample%s. ", samples,
			samples == 1 ? "" : "s");
	else
		fputs(spec->simulate ? "Simulated the program. " : "Counted the events. ", stderr);
}

static struct error *print_outcome(const struct recording_client *client,
				   const struct task_spec *spec, const char *path)
{
	int64_t samples = json_get_integer(client->finished, "samples");
	AUTO(profile) struct profile *profile = NULL;
	AUTO_JSON json_t *report = NULL;
	AUTO_FREE char *quoted = words_quote(path);
	AUTO_FREE char *printable = text_printable(quoted);
	bool is_large = samples > READ_BACK_SAMPLE_LIMIT;

	if (client->repeat > 1)
		fprintf(stderr, "%" PRId64 " of %" PRId64 " executions finished. ",
			json_get_integer(client->finished, "finished_executions"), client->repeat);
	print_what_was_done(spec, samples);
	fprintf(stderr, "For the results%s: perfboard report %s\n",
		is_large ? " and any warnings" : "", printable);
	if (is_large)
		return NULL;
	TRY(run_file_load(path, &profile));
	TRY(query_report(profile, &(struct report_request){.by = "module"}, &report));
	triage_print(stderr, json_object_get(report, "triage"), true);
	findings_print(stderr, json_object_get(report, "findings"), true);
	counters_report_print_brief(stderr, json_object_get(report, "counted"));
	TRY(wait_report_print_brief(stderr, profile));
	results_print_problems(results_problems(report), "Warning");
	return NULL;
}

static struct error *record(const struct job *job, const char *path, int *status)
{
	AUTO(run_writer) struct run_writer *writer = NULL;
	AUTO_FD int signals = signals_open();
	struct recording_client client = {.repeat = (int64_t)job->spec->repeat};
	struct terminal_modes terminal;

	terminal_modes_save(&terminal);
	TRY(run_writer_create(path, RUN_SURVIVES_KILL, &writer));
	TRY(supervisor_start(&client.supervisor, job));
	client.writer = writer;
	/* Past a file size limit, a write must fail with an error that can be reported. */
	signal(SIGXFSZ, SIG_IGN);
	follow_supervisor(&client, signals);
	if (!text_equals(json_get_text(client.finished, "ending"), ending_names[ENDING_EXITED]))
		terminal_modes_restore(&terminal);
	if (!client.error)
		client.error = job->spec->analysis == ANALYSIS_SYSTEM
				       ? system_report_print_outcome(path)
				       : print_outcome(&client, job->spec, path);
	*status = program_status(client.finished);
	json_decref(client.finished);
	channel_destroy(client.supervisor.channel);
	waitpid(client.supervisor.pid, NULL, 0);
	/* By now the flags are known to be well formed, so nothing is a usage error. */
	if (client.error && client.error->kind == ERROR_INVALID)
		client.error->kind = ERROR_FAILED;
	return client.error;
}

static struct error *run_record(int argc, char **argv, int *status)
{
	const char *output = NULL;
	const struct flag own_flags[] = {
		{"output", 'o', "FILE", "The run file to write. An older run there is replaced.",
		 &output},
		{0},
	};
	AUTO(task_flags) struct task_flags flags = {0};
	AUTO(task_spec) struct task_spec spec = {0};
	AUTO(account) struct account account = {0};

	task_flags_init(&flags, own_flags);
	task_spec_init(&spec);

	const struct usage usage = {
		.synopsis = "record -o FILE [OPTIONS] (-- COMMAND... | --pid PID | --system)",
		.description = "Samples a program that it starts, running processes, or the whole "
			       "system,\n"
			       "until that ends, the duration is up, or Ctrl-C. It exits as a "
			       "program or a\n"
			       "while-command that ended by itself did.",
		.examples =
			"  perfboard record -o app.perfboard -- ./app --input data.txt\n"
			"  perfboard record -o app.perfboard --repeat 5 -- ./app\n"
			"  perfboard record -o web.perfboard --unit nginx --while 'wrk "
			"http://localhost'\n"
			"  perfboard record -o all.perfboard --system --duration 10\n"
			"  perfboard record -o machine.perfboard --analysis system --duration 30",
		.flags = flags.flags.items,
		.operands_end_flags = true,
	};

	TRY(flags_parse(&usage, argc, argv, &spec.command));
	TRY(task_flags_apply(&flags, &spec));
	task_flags_give_command_to_while(&spec);
	task_spec_fit_analysis(&spec);
	if (!output || !output[0])
		return usage_error(&usage, "Name the run file with -o");
	if (task_spec_target(&spec) == TARGET_LAUNCH && spec.command.count == 0)
		return usage_error(&usage, "Give the command to profile, or another target");
	TRY(task_spec_check(&spec));

	AUTO_FREE char *path = flag_path(output);

	/* The kernel alone decides what the caller may sample. */
	const struct process_access access = {.is_everything = true};

	descriptors_fill_standard_streams();
	account_current(&account);
	return record(&(struct job){&spec, &account, &access, .is_in_terminal = true}, path,
		      status);
}

const struct command record_command = {"record", "Profile a program into a run file", run_record};
