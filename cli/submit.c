#include <stdio.h>

#include "cli/commands.h"
#include "cli/results.h"
#include "cli/submission.h"
#include "cli/task_flags.h"
#include "core/profile/run_labels.h"
#include "core/profile/task_options.h"

static void submission_deinit(struct submission *submission)
{
	text_list_deinit(&submission->labels);
	text_list_deinit(&submission->nodes);
	json_decref(submission->fields);
}
DEFINE_AUTO_DEINIT(submission)

void submission_print_link(const struct submission *submission, const json_t *run)
{
	const char *url = json_get_text(run, "url");
	AUTO_FREE char *printable = text_printable(url ? url : "");

	if (submission->json)
		return;
	puts(printable);
	fflush(stdout);
}

/* In a script, a blank value is a variable that was not set, and the default would be wrong. */
static struct error *check_not_blank(const struct usage *usage, const char *flag, const char *value)
{
	AUTO_FREE char *trimmed = value ? text_trim(value) : NULL;

	return text_equals(trimmed, "") ? usage_error(usage, "%s needs a value", flag) : NULL;
}

static struct error *check_values(const struct usage *usage, struct submission *submission)
{
	AUTO(text_list) struct text_list labels = {0};

	TRY(check_not_blank(usage, "--series", submission->series));
	TRY(check_not_blank(usage, "--template", submission->template));
	TRY(check_not_blank(usage, "-o", submission->output));
	VECTOR_EACH(node, &submission->nodes)
		TRY(check_not_blank(usage, "--node", *node));
	VECTOR_EACH(label, &submission->labels) {
		TRY(check_not_blank(usage, "--label", *label));
		/* As `compare` reads them, or it would never find this run. */
		run_labels_split_at_commas(*label);
		TRY(run_labels_add(&labels, *label));
	}
	return NULL;
}

static struct error *check_task(const struct usage *usage, const struct submission *submission,
				const struct task_spec *spec)
{
	if (submission->no_wait && submission->series)
		return usage_error(usage, "Choose --no-wait or --series, not both");
	if (submission->no_wait && submission->output)
		return usage_error(usage, "Choose --no-wait or -o, not both");
	if (submission->template)
		return NULL;
	if (task_spec_target(spec) == TARGET_LAUNCH && !spec->command.count)
		return usage_error(usage, "Give a run file, a command after --, or another target");
	return task_spec_check(spec);
}

static struct error *check_upload(const struct usage *usage, const struct submission *submission)
{
	const char *flag = NULL;
	const char *field;
	json_t *value;

	json_object_foreach(submission->fields, field, value) {
		if (!text_equals(field, "name"))
			flag = task_option_by_field(field)->flag;
	}
	if (submission->nodes.count)
		flag = "node";
	if (submission->template)
		flag = "template";
	if (submission->output)
		flag = "output";
	if (!flag)
		return NULL;
	return usage_error(usage, "--%s is for a task, whose command goes after --", flag);
}

static json_t *given_fields(const struct task_flags *flags, const struct task_spec *spec)
{
	json_t *fields = json_object();

	for (size_t i = 0; i < task_option_count; i++) {
		const struct task_option *option = &task_options[i];

		if (option->kind == OPTION_COMMAND ? spec->command.count : flags->values[i].count)
			json_object_set_new(fields, option->field,
					    task_option_get_json(option, spec));
	}
	return fields;
}

/* With --json, the runs that there are get printed even if something failed. */
static struct error *submit(const struct submission *submission, const struct remote_flags *flags,
			    const struct text_list *files, int *status)
{
	AUTO(remote) struct remote *remote = NULL;
	AUTO_JSON json_t *runs = json_array();
	AUTO_JSON json_t *result = json_pack("{s:O}", "runs", runs);

	TRY(remote_create(flags, remote_flags_server(flags), &remote));

	struct error *error = files->count
				      ? submission_upload(submission, remote, files, runs)
				      : submission_start_task(submission, remote, runs, status);

	if (submission->json && json_array_size(runs))
		results_print_json(result);
	return error;
}

static struct error *read_and_submit(const struct usage *usage, const struct task_flags *flags,
				     struct submission *submission,
				     const struct remote_flags *remote_flags,
				     struct text_list *operands, int *status)
{
	AUTO(task_spec) struct task_spec spec = {0};

	task_spec_init(&spec);
	TRY(task_flags_apply(flags, &spec));
	if (usage->operands_end_flags || spec.while_command) {
		spec.command = *operands;
		*operands = (struct text_list){0};
	}
	task_flags_give_command_to_while(&spec);
	task_spec_fit_analysis(&spec);
	submission->fields = given_fields(flags, &spec);
	TRY(check_values(usage, submission));
	TRY(operands->count ? check_upload(usage, submission)
			    : check_task(usage, submission, &spec));
	return submit(submission, remote_flags, operands, status);
}

static struct error *run_submit(int argc, char **argv, int *status)
{
	AUTO(submission) struct submission submission = {0};
	const struct flag own_flags[] = {
		{"label", 0, "KEY=VALUE", "A label for the run, such as branch=main. Repeatable.",
		 .values = &submission.labels},
		{"series", 0, "NAME", "The series whose trend the run joins.", &submission.series},
		{"project", 0, "NAME", "The project to file it under.", &submission.project},
		{"node", 0, "NAME", "Where the task runs. Repeat it for a run on each of several.",
		 .values = &submission.nodes},
		{"template", 0, "NAME", "Start from this template's settings.",
		 &submission.template},
		{"no-wait", 0, NULL, "Print the link and exit, while the task goes on.",
		 &submission.no_wait},
		{"output", 'o', "FILE",
		 "Download the run when it ends. With several nodes, each adds its name.",
		 &submission.output},
		{"json", 0, NULL, "Print the runs as JSON at the end, in place of their links.",
		 &submission.json},
		{0},
	};
	AUTO(task_flags) struct task_flags flags = {0};
	AUTO(text_list) struct text_list operands = {0};
	struct remote_flags remote_flags;

	remote_flags_init(&remote_flags);
	task_flags_init(&flags, own_flags);

	const struct usage usage = {
		.synopsis = "submit [OPTIONS] (FILE... | -- COMMAND... | --pid PID | --system)",
		.description = "Uploads recorded files to a server, or starts a task there and "
			       "waits for it.\n"
			       "It prints each run's link. A task's paths are the node's, and "
			       "Ctrl-C stops\n"
			       "it. It exits as the program did, or with 1 if a run failed or was "
			       "stopped.",
		.examples =
			"  export PERFBOARD_SERVER=https://perf.example.com PERFBOARD_TOKEN=...\n"
			"  perfboard submit --series nightly --label branch=main app.perfboard\n"
			"  perfboard submit --node db1 --duration 30 -o db.perfboard --unit "
			"postgresql\n"
			"  perfboard submit --repeat 5 -- /opt/app --input data.txt",
		.flags = remote_flags.table,
		.more_flags = flags.flags.items,
		/* Flags may follow files, but not a command. */
		.operands_end_flags =
			text_index("--", (const char *const *)argv, (size_t)argc) >= 0,
	};

	TRY(flags_parse(&usage, argc, argv, &operands));
	return read_and_submit(&usage, &flags, &submission, &remote_flags, &operands, status);
}

const struct command submit_command = {"submit", "Upload a run to a server, or start a task there",
				       run_submit};
