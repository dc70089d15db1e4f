#include <signal.h>
#include <stdio.h>

#include "cli/commands.h"
#include "cli/data_flag.h"
#include "cli/limit_flags.h"
#include "cli/quota_flags.h"
#include "cli/service_manager.h"
#include "cli/serving.h"
#include "cli/site_flags.h"
#include "cli/welcome.h"

static const char description[] =
	"Serves the dashboard and the API, and prints the link to open. Until\n"
	"there is an admin, that link creates one.";

static const char examples[] =
	"  perfboard serve --listen 0.0.0.0:7373 --tls\n"
	"  perfboard serve --behind-proxy --public-url https://tools.example.com/perfboard/";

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
	fputs(settings->lacks_local_node
		      ? "Stopping. Agents go on with their runs.\n"
		      : "Stopping. The built-in node's runs are ended, and their data is kept.\n",
	      stderr);
	return NULL;
}

static struct error *run_serve(int argc, char **argv, int *status)
{
	struct server_settings settings = {0};
	struct quota_flags quotas = {0};
	AUTO(limit_flags) struct limit_flags limits = {0};
	AUTO(text_list) struct text_list node_arguments = {0};
	AUTO(site_flags) struct site_flags site = {0};
	AUTO(text_list) struct text_list config_texts = {0};
	const char *config_path = NULL;
	const char *data = NULL;
	const char *no_local_node = NULL;
	const struct flag flags[] = {
		data_flag(&data),
		{"max-running", 0, "N",
		 "How many tasks may run at once on each node. They disturb each other's figures, "
		 "so the default is 1.",
		 &quotas.max_running},
		{"max-queued", 0, "N", "How many may wait for their turn. Default: 1000.",
		 &quotas.max_queued},
		{"max-request-rate", 0, "N",
		 "How many requests each user may make in a second, over 10 s. Default: 2000.",
		 &quotas.max_request_rate},
		{"idle-timeout", 0, "TIME",
		 "A login ends after this long without a click or a key, such as 30m; or never. "
		 "Default: 12h.",
		 &quotas.idle_timeout},
		{"no-local-node", 0, NULL,
		 "Run no tasks in the server itself, only on nodes that have joined.",
		 &no_local_node},
		{"admin-os-account", 0, "NAME",
		 "The OS account on joined nodes of the admin whom the one-time link creates. "
		 "Default: none.",
		 &settings.admin_os_account},
		{"max-upload", 0, "SIZE", "The largest file to take, as in 200MB. Default: 1GB.",
		 &quotas.max_upload},
		{"max-run-memory", 0, "SIZE",
		 "The memory that one run may take when it is opened. Default: 2GB, or about 44 "
		 "million samples.",
		 &quotas.max_run_memory},
		limit_flag_program_dirs(&limits),
		{0},
	};
	const struct usage usage = {
		.synopsis = "serve [--data DIR] [--listen HOST:PORT] [OPTIONS]",
		.description = description,
		.examples = examples,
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
	TRY(quota_flags_read(&quotas, &usage, &settings));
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
