#include <math.h>
#include <signal.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/data_flag.h"
#include "cli/limit_flags.h"
#include "cli/service_manager.h"
#include "cli/serving.h"
#include "cli/site_flags.h"
#include "cli/welcome.h"
#include "core/base/quantity.h"
#include "web/credentials.h"

enum {
	DEFAULT_MAX_RUNNING = 1,
	DEFAULT_MAX_QUEUED = 1000,
	DEFAULT_MAX_UPLOAD_MB = 1024,
	DEFAULT_MAX_RUN_MEMORY_MB = 2048,
	SIZE_LIMIT_MB = 1 << 20,
	COUNT_LIMIT = 100000
};

/* Leaves *count alone if the flag was not given. */
static struct error *parse_count(const struct usage *usage, const char *flag, const char *text,
				 int64_t *count)
{
	static const struct quantity_unit bare[] = {{"", 1}, {NULL, 0}};
	double number = 0;

	if (!text)
		return NULL;
	if (!quantity_parse(text, bare, &number) || number < 1 || number > COUNT_LIMIT ||
	    number != floor(number))
		return usage_error(usage, "%s takes a whole number from 1 to %d, not \"%s\"", flag,
				   COUNT_LIMIT, text);
	*count = (int64_t)number;
	return NULL;
}

static struct error *parse_idle_timeout(const struct usage *usage, const char *text, int64_t *ms)
{
	if (text_equals(text, "never") || lifetime_parse(text, ms))
		return NULL;
	return usage_error(usage,
			   "--idle-timeout takes a time such as 30m or 12h, or never, not \"%s\"",
			   text);
}

/* Leaves *bytes alone if the flag was not given. */
static struct error *parse_size(const struct usage *usage, const char *flag, const char *text,
				uint64_t *bytes)
{
	static const struct quantity_unit units[] = {{"", 1},	    {"M", 1},	 {"MB", 1},
						     {"MiB", 1},    {"G", 1024}, {"GB", 1024},
						     {"GiB", 1024}, {NULL, 0}};
	double megabytes = 0;

	if (!text)
		return NULL;
	if (!quantity_parse(text, units, &megabytes) || megabytes < 1 || megabytes > SIZE_LIMIT_MB)
		return usage_error(usage, "%s takes a size from 1 MB to 1024 GB, not \"%s\"", flag,
				   text);
	*bytes = (uint64_t)megabytes << 20;
	return NULL;
}

static struct error *serve(const struct server_settings *settings)
{
	AUTO(server) struct server *server = NULL;
	AUTO_FREE char *manager = service_manager_take_socket();
	sigset_t endings;
	int received = 0;

	serving_take_over_signals(&endings);
	TRY(server_start(settings, &server));
	welcome_print(server);
	service_manager_notify(manager, "READY=1");
	sigwait(&endings, &received);
	service_manager_notify(manager, "STOPPING=1");
	fputs("Stopping. Running tasks are ended, and their data is kept.\n", stderr);
	return NULL;
}

static struct error *run_serve(int argc, char **argv, int *status)
{
	struct server_settings settings = {
		.max_running = DEFAULT_MAX_RUNNING,
		.max_queued = DEFAULT_MAX_QUEUED,
		.max_upload_bytes = (uint64_t)DEFAULT_MAX_UPLOAD_MB << 20,
		.max_run_memory_bytes = (uint64_t)DEFAULT_MAX_RUN_MEMORY_MB << 20,
	};
	AUTO(limit_flags) struct limit_flags limits = {0};
	AUTO(text_list) struct text_list node_arguments = {0};
	AUTO(site_flags) struct site_flags site = {0};
	AUTO(text_list) struct text_list config_texts = {0};
	const char *config_path = NULL;
	const char *data = NULL;
	const char *max_running = NULL;
	const char *max_queued = NULL;
	const char *idle_timeout = "12h";
	const char *no_local_node = NULL;
	const char *max_upload = NULL;
	const char *max_run_memory = NULL;
	const struct flag flags[] = {
		data_flag(&data),
		{"max-running", 0, "N",
		 "How many tasks may run at once on each node. They disturb each other's figures, "
		 "so the default is 1.",
		 &max_running},
		{"max-queued", 0, "N", "How many may wait for their turn. Default: 1000.",
		 &max_queued},
		{"idle-timeout", 0, "TIME",
		 "A login ends after this long without a click or a key, such as 30m; or never. "
		 "Default: 12h.",
		 &idle_timeout},
		{"no-local-node", 0, NULL,
		 "Run no tasks in the server itself, only on nodes that have joined.",
		 &no_local_node},
		{"admin-os-account", 0, "NAME",
		 "The OS account on joined nodes of the admin whom the one-time link creates. "
		 "Default: none.",
		 &settings.admin_os_account},
		{"max-upload", 0, "SIZE", "The largest file to take, as in 200MB. Default: 1GB.",
		 &max_upload},
		{"max-run-memory", 0, "SIZE",
		 "The memory that one run may take when it is opened. Default: 2GB, or about 50 "
		 "million samples.",
		 &max_run_memory},
		limit_flag_program_dirs(&limits),
		{0},
	};
	const struct usage usage = {
		.synopsis = "serve [--data DIR] [--listen HOST:PORT] [OPTIONS]",
		.description =
			"Serves the dashboard and the API, and prints the link to open. Until\n"
			"there is an admin, that link creates one.",
		.examples = "  perfboard serve --listen 0.0.0.0:7373 --tls\n"
			    "  perfboard serve --behind-proxy --public-url "
			    "https://tools.example.com/perfboard/",
		.flags = site.table,
		.more_flags = flags,
		.config_texts = &config_texts,
		.config_path = &config_path,
	};
	AUTO(text_list) struct text_list operands = {0};
	AUTO_FREE char *folder = NULL;

	(void)status;
	site_flags_init(&site);
	TRY(flags_parse(&usage, argc, argv, &operands));
	if (operands.count)
		return usage_error(&usage, "serve takes only options, not \"%s\"",
				   operands.items[0]);
	TRY(parse_count(&usage, "--max-running", max_running, &settings.max_running));
	TRY(parse_count(&usage, "--max-queued", max_queued, &settings.max_queued));
	TRY(parse_idle_timeout(&usage, idle_timeout, &settings.idle_timeout_ms));
	TRY(parse_size(&usage, "--max-upload", max_upload, &settings.max_upload_bytes));
	TRY(parse_size(&usage, "--max-run-memory", max_run_memory, &settings.max_run_memory_bytes));
	TRY(site_flags_finish(&site, &usage));
	TRY(data_flag_folder(data, &folder));
	TRY(limit_flags_for_local_node(&limits, config_path, &node_arguments));
	settings.node_arguments = &node_arguments;
	settings.site = site.settings;
	settings.lacks_local_node = no_local_node != NULL;
	settings.data_folder = folder;
	return serve(&settings);
}

const struct command serve_command = {"serve", "Serve the dashboard and the API", run_serve};
