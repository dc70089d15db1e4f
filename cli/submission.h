/* The two things that `perfboard submit` does. Both append the API's runs to `runs`. */
#pragma once

#include "cli/remote.h"

struct submission {
	struct text_list labels;
	struct text_list nodes;
	const char *project;
	const char *series;
	const char *template;
	const char *output;
	const char *json;
	const char *no_wait;
	json_t *fields; /* of the task: only those that were given, so that a template has its say
			 */
};

/* Prints a new run's link, unless JSON is asked for. */
void submission_print_link(const struct submission *submission, const json_t *run);

struct error *submission_start_task(const struct submission *submission, struct remote *remote,
				    json_t *runs, int *status);

/* The size of the largest upload. It fails if the caller may not add to the series. */
struct error *submission_ask_limit(const struct submission *submission, struct remote *remote,
				   int64_t *limit_bytes);

struct error *submission_upload(const struct submission *submission, struct remote *remote,
				const struct text_list *files, json_t *runs);
