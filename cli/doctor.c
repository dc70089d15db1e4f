#include "agent/node/doctor.h"

#include <inttypes.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/results.h"

enum {
	STATUS_WIDTH = 11
};

static const char *text_or_unknown(const json_t *object, const char *key)
{
	return json_get_text(object, key) ? json_get_text(object, key) : "unknown";
}

static void print_machine(const json_t *result)
{
	const json_t *machine = json_object_get(result, "machine");
	AUTO_FREE char *memory = results_value(machine, "memory_bytes", "bytes");

	results_print_field("Machine", "%s: %s, %s", text_or_unknown(machine, "hostname"),
			    text_or_unknown(machine, "os"), text_or_unknown(machine, "arch"));
	results_print_field("CPUs", "%" PRId64 " of %s%s", json_get_integer(machine, "cpus"),
			    text_or_unknown(machine, "cpu_model"),
			    json_get_bool(machine, "virtual") ? ", virtual" : "");
	results_print_field("Memory", "%s", memory);
	results_print_field("Account", "%s", text_or_unknown(result, "account"));
}

static void print_check(const json_t *check)
{
	const char *remedy = json_get_text(check, "remedy");
	const char *command = json_get_text(check, "command");
	AUTO_FREE char *line = text_format("%s: %s.", json_get_text(check, "name"),
					   json_get_text(check, "detail"));

	results_print_paragraph(printf("%-*s ", STATUS_WIDTH, json_get_text(check, "status")),
				line);
	if (remedy)
		results_print_paragraph(printf("%*s   ", STATUS_WIDTH, ""), remedy);
	/* Never wrapped, so that it can be copied. */
	if (command)
		printf("%*s     %s\n", STATUS_WIDTH, "", command);
}

static void print_result(const json_t *result)
{
	const json_t *checks = json_object_get(result, "checks");

	print_machine(result);
	putchar('\n');
	for (size_t i = 0; i < json_array_size(checks); i++)
		print_check(json_array_get(checks, i));
	puts(json_get_bool(result, "can_sample")
		     ? "\nThis account can record."
		     : "\nThis account cannot record: mend user-mode sampling first.");
}

static struct error *run_doctor(int argc, char **argv, int *status)
{
	const char *json = NULL;
	const struct flag flags[] = {results_json_flag(&json), {0}};
	const struct usage usage = {
		.synopsis = "doctor [--json]",
		.description =
			"Tries what this machine and account can measure, and gives the command "
			"for\n"
			"each thing that they cannot. It exits with 1 if nothing can be sampled.",
		.examples = "  perfboard doctor\n  sudo perfboard doctor",
		.flags = flags,
	};
	AUTO(text_list) struct text_list operands = {0};
	AUTO(account) struct account account = {0};
	AUTO_JSON json_t *result = json_object();

	TRY(flags_parse(&usage, argc, argv, &operands));
	if (operands.count)
		return usage_error(&usage, "doctor takes only --json");
	account_current(&account);
	doctor_examine(&account, &(struct process_access){.is_everything = true}, result);
	if (json)
		results_print_json(result);
	else
		print_result(result);
	if (!json_get_bool(result, "can_sample"))
		*status = EXIT_STATUS_FAILURE;
	return NULL;
}

const struct command doctor_command = {
	"doctor", "Show what can be measured here, and how to get more", run_doctor};
